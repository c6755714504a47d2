test_that("the type of a value is the predefined one", {
  f <- parseIR("declare double @f(i32, float, ptr, ...)")$f
  expect_identical(unname(getTypes(f)), list(Int32Type, FloatType, pointerType(NULL)))
  expect_identical(getReturnType(f), DoubleType)
  expect_identical(getFunctionReturnType(f), DoubleType)
  expect_identical(getValueType(f), functionType(DoubleType, getTypes(f), TRUE))
  expect_true(isVarArg(f))
  expect_identical(getIntegerBitWidth(f[[1]]), 32L)
  expect_identical(getElementType(getType(f[[3]])), VoidType)
})

test_that("an address says what it points to", {
  code <- instructions_of("", "%a = alloca [3 x double]", "%p = getelementptr [3 x double], ptr %a, i64 0, i64 1")
  triple <- arrayType(DoubleType, 3)
  expect_identical(getAllocatedType(code[[1]]), triple)
  expect_identical(getElementType(getType(code[[1]])), triple)
  expect_identical(getElementType(getType(code[[1]]), direct = FALSE), DoubleType)
  expect_identical(getSourceElementType(code[[2]]), triple)
  expect_identical(getType(code[[2]]), DoublePtrType)
  expect_identical(getNumElements(triple), 3L)
  expect_refusal(getAllocatedType(code[[2]]))
  expect_refusal(getSourceElementType(code[[1]]))
  expect_refusal(getReturnType(code[[1]]))
})

test_that("a module lists its structs, which outlive it", {
  types <- getTypes(as(global_of("external global %b", "%a = type { i8 }", "%b = type { %a, ptr }"), "Module"))
  gc()
  expect_setequal(names(types), c("a", "b"))
  expect_identical(getElementTypes(types$b)[[1]], structType(Int8Type, "a"))
})

test_that("a long chain of structs that share their parts is described quickly", {
  chain <- c("%s0 = type { i8 }", sprintf("%%s%d = type { %%s%d, %%s%d }", 1:900, 0:899, 0:899))
  last <- getValueType(global_of("external global %s900", chain))
  expect_identical(as.character(last), "%s900 = type { %s899, %s899 }")
})

test_that("each predicate picks out its kind", {
  types <- list(
    isArrayType = arrayType(Int32Type, 1), isDoubleType = DoubleType, isFloatType = FloatType,
    isFunctionType = functionType(VoidType), isIntegerType = Int1Type, isLabelType = LabelType,
    isPointerType = StringType, isStructType = structType(list()), isVectorType = vectorType(Int8Type, 2),
    isVoidType = VoidType, isFP128Type = getValueType(global_of("external global fp128"))
  )
  for (name in names(types)) expect_identical(names(which(vapply(types, get(name), NA))), name)
  expect_identical(getTypeID(SEXPType), c(PointerTyID = 15L))
  expect_true(isStringType(StringType) && !isStringType(DoublePtrType))
  expect_refusal(isPointerType(NULL))
})

test_that("declared pointers differ, but an opaque one matches each", {
  expect_true(sameType(pointerType(NULL), DoublePtrType))
  expect_true(StringType == pointerType(Int8Type))
  expect_true(DoublePtrType != Int32PtrType)
  expect_false(sameType(REALSXPType, SEXPType))
  expect_false(sameType(Int32Type, Int64Type))
  expect_true(sameType(structType(c(a = SEXPType)), structType(pointerType(NULL))))
})

test_that("pointees come from debug information", {
  m <- compileIR(text = "#include <Rinternals.h>
    typedef const double real;
    struct pair { void *a, *b; };
    SEXP f(SEXP x, real *restrict y, const char *s, int **rows, void *any, int n) { return x; }
    void split(struct pair p, struct empty {} e, double *x) {}
  ")
  expect_identical(inferRoutinePointerTypes(m$f), list(returnType = SEXPType, params = list(
    x = SEXPType, y = DoublePtrType, s = StringType, rows = pointerType(Int32PtrType), any = pointerType(NULL),
    n = Int32Type
  )))
  # The ABI splits the pair and drops the empty struct, so the counts agree although the positions do not.
  expect_identical(inferParamTypes(m$split)[[2]], pointerType(NULL))
})

test_that("pointees come from use, unless uses disagree", {
  source <- "
    __attribute__((noinline)) void put(float *to) { *to = 1; }
    void f(double *x, int *n, float *out, void *mixed, void *unused) {
      for (int i = 0; i < *n; i++) x[i] *= 2;
      put(out);
      *(double *) mixed = *(int *) mixed;
    }
  "
  for (level in c(0, 2)) {
    m <- compileIR(text = source, optimize = level)
    stripDebugInfo(m)
    expect_identical(inferParamTypes(m$f), list(
      x = DoublePtrType, n = Int32PtrType, out = FloatPtrType, mixed = pointerType(NULL), unused = pointerType(NULL)
    ))
  }
})

test_that("an opaque pointer's element is what the evidence shows, and else void", {
  code <- "#include <Rinternals.h>
    void unseen(void *);
    void f(SEXP object, SEXP *out, double *numbers, void *anything) {
      *out = Rf_ScalarInteger(Rf_length(object));
      numbers[1] = 2;
      unseen(anything);
    }"
  for (level in 0:1) {
    m <- compileIR(text = code, optimize = level)
    for (stripped in c(FALSE, TRUE)) {
      if (stripped) stripDebugInfo(m)
      elements <- lapply(getTypes(m$f), getElementType)
      expect_identical(names(Filter(function(type) sameType(type, SEXPType), elements)), "out")
      expect_identical(elements$object, getElementType(SEXPType))
      expect_identical(unname(elements[c("numbers", "anything")]), list(DoubleType, VoidType))
      made <- getAllUsers(m$Rf_ScalarInteger)[[1]]
      expect_identical(getElementType(getType(made)), getElementType(SEXPType))
    }
  }
  expect_identical(getElementType(pointerType(NULL)), VoidType)
})

test_that("an opaque pointer's type is still plain, and outlives its value", {
  f <- parseIR("define i8 @f(ptr %p) { %q = load ptr, ptr %p %x = load i8, ptr %q ret i8 %x }")$f
  type <- getType(getInstructions(f)[[1]])
  expect_identical(type, pointerType(NULL))
  expect_identical(getElementType(type), Int8Type)
  eraseFromParent(f)
  expect_identical(getElementType(type), VoidType)
})
