test_that("onlyReadsMemory() answers for parameters, functions and calls", {
  m <- parseIR("
    declare void @reader(ptr readonly, ptr readnone, ptr, i32) memory(read)
    declare void @writer()
    define void @f() {
      call void @reader(ptr null, ptr null, ptr null, i32 0)
      call void @writer()
      call void @writer() memory(none)
      ret void
    }
  ")
  code <- getInstructions(m$f)
  expect_identical(unname(sapply(getParameters(m$reader), onlyReadsMemory)), c(TRUE, TRUE, FALSE, FALSE))
  expect_identical(c(onlyReadsMemory(m$reader), onlyReadsMemory(m$writer)), c(TRUE, FALSE))
  expect_identical(unname(sapply(code[1:3], onlyReadsMemory)), c(TRUE, FALSE, TRUE))
  expect_refusal(onlyReadsMemory(code[[4]]), "ReturnInst")
})

test_that("each parameter predicate reads its own attribute", {
  f <- parseIR("declare ptr @f(ptr noalias, ptr nocapture, ptr byval(i8), ptr returned, ptr nonnull, i8 zeroext)")$f
  tests <- list(noAlias, noCapture, hasByValAttr, hasReturned, hasNonNull, hasZExtAttr)
  for (i in seq_along(tests)) expect_identical(unname(which(sapply(getParameters(f), tests[[i]]))), i)
  call <- instructions_of("ptr %p", "call void %p(i32 1, ptr byval(i64) %p)")[[1]]
  expect_identical(byVal(call), c(FALSE, TRUE))
})

test_that("function attributes are set by any of their names", {
  m <- parseIR('declare void @f(ptr) "key"="value"')
  setFuncAttributes(m$f, "nounwind", LLVMAttributes[c("NoInline", "UWTable")], "ReadOnly", "ArgMemOnly")
  expect_match(as.character(m), "noinline nounwind memory(argmem: read) uwtable", fixed = TRUE, all = FALSE)
  set <- c("NoUnwind", "NoInline", "UWTable", "ReadOnly", "ArgMemOnly", "InaccessibleMemOrArgMemOnly", "Memory", "key")
  expect_setequal(names(getFuncAttributes(m$f)), set)
  expect_identical(getFuncAttributes(m$f, FALSE)[c("NoUnwind", "Cold")], c(NoUnwind = TRUE, Cold = FALSE))
  expect_true(onlyReadsMemory(m$f) && doesNotThrow(m$f) && verifyModule(m))
})

test_that("parameter attributes are set together or not at all", {
  m <- parseIR("define void @f(ptr %p, i32 %n) { load i64, ptr %p ret void }")
  expect_refusal(setParamAttributes(m$f$p, c("NoAlias", "NoUnwind")), "not an attribute of parameters")
  expect_false(noAlias(m$f$p))
  setParamAttributes(m$f$p, list(LLVMAttributes["NoCapture"], "readonly", "ByVal"))
  expect_true(noCapture(m$f$p) && onlyReadsMemory(m$f$p) && verifyModule(m))
  expect_match(as.character(m$f), "byval(i64)", fixed = TRUE)
  expect_refusal(setParamAttributes(m$f$n, "NoCapture"), "`i32` cannot have")
  setParamAttributes(m$f$n, "NoAlias", force = TRUE)
  expect_error(verifyModule(m), class = "rllvm_verify_error")
})

test_that("every attribute is either set or refused", {
  for (name in setdiff(names(LLVMAttributes), c("NoCapture", "Alignment"))) {
    f <- parseIR("declare void @f(ptr)")$f
    done <- tryCatch(is(setFuncAttributes(f, name), "Function"), rllvm_argument_error = function(e) FALSE)
    expect_identical(name %in% names(getFuncAttributes(f)), done)
  }
  for (bad in list("nonsense", NA, 0, TRUE, "Memory")) expect_refusal(setFuncAttributes(f, bad))
})

test_that("NoCapture on a function goes to its pointers, and a bare Alignment is left out", {
  m <- parseIR("declare void @f(ptr, i32, ptr)")
  expect_refusal(setFuncAttributes(m$f, "NoCapture", "nonsense"))
  expect_false(noCapture(m$f[[1]]))
  expect_warning(setFuncAttributes(m$f, NoCapture, "Alignment", FuncAttributes["Cold"]), "setAlignment")
  expect_identical(unname(sapply(getParameters(m$f), noCapture)), c(TRUE, FALSE, TRUE))
  expect_named(getFuncAttributes(m$f), "Cold")
  expect_true(verifyModule(m))
})

test_that("a parameter is made to be passed by value, and back", {
  m <- Module()
  Function("f", VoidType, list(x = DoublePtrType, n = Int32Type, any = pointerType(VoidType)), m)
  byVal(m$f$x) <- TRUE
  expect_match(as.character(m$f), "byval(double)", fixed = TRUE)
  expect_true(hasPassPointeeByValue(m$f$x) && verifyModule(m))
  byVal(m[["f"]][[1]]) <- FALSE
  expect_false(byVal(m$f$x) || hasPassPointeeByValue(m$f$x))
  expect_refusal(byVal(m$f$n) <- TRUE, "`i32` cannot have")
  expect_refusal(byVal(m$f$any) <- TRUE, "no size")
  expect_refusal(byVal(m$f$x) <- NA)
})

test_that("a call is made to pass an argument by value", {
  m <- parseIR("
    declare void @g(ptr, ptr byval(i16), i32, ptr)
    define void @f(ptr %p) {
      %a = alloca i64
      call void @g(ptr align 8 %a, ptr %p, i32 1, ptr %p)
      ret void
    }
  ")
  call <- getInstructions(m$f)[[2]]
  byVal(call, 1) <- TRUE
  setArgByVal(call, 2)
  expect_match(as.character(call), "ptr byval(i64) align 8 %a, ptr byval(i16) %p", fixed = TRUE)
  expect_true(verifyModule(m))
  byVal(call, 1) <- FALSE
  expect_identical(byVal(call), c(FALSE, TRUE, FALSE, FALSE))
  expect_refusal(byVal(call, 2) <- FALSE, "takes this argument by value")
  expect_refusal(byVal(call, 3) <- TRUE, "`i32` cannot have")
  expect_refusal(byVal(call, 4) <- TRUE, "opaque")
  expect_refusal(byVal(call) <- TRUE, "index")
  for (index in c(0, 5)) expect_error(setArgByVal(call, index), class = "rllvm_index_error")
  expect_identical(c(getParamAlignment(call, 1), getParamAlignment(call, 2)), c(8L, 0L))
})
