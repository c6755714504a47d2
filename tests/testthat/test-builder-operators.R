# Builds a function of two arguments for each named constant, and runs them all on `x` and `y`.
run_each <- function(constants, create, type, result, x, y) {
  module <- Module("operators")
  functions <- lapply(constants, function(name) {
    f <- Function(name, result, list(x = type, y = type), module = module)
    ir <- IRBuilder(Block(f))
    createRet(ir, create(ir, getExportedValue("Rllvm", name), f$x, f$y))
    f
  })
  stats::setNames(sapply(functions, .llvm, x, y), constants)
}

test_that("each binary operator computes what it names", {
  integers <- c(
    Add = -5L, Sub = -9L, Mul = -14L, SDiv = -3L, SRem = -1L, UDiv = 2147483644L, URem = 1L,
    Shl = -28L, LShr = 1073741822L, AShr = -2L, And = 0L, Or = -5L, Xor = -5L
  )
  expect_identical(run_each(names(integers), binOp, Int32Type, Int32Type, -7L, 2L), integers)
  doubles <- c(FAdd = 9.5, FSub = 5.5, FMul = 15, FDiv = 3.75, FRem = 1.5)
  expect_identical(run_each(names(doubles), binOp, DoubleType, DoubleType, 7.5, 2), doubles)
})

test_that("each predicate holds when it should", {
  holding <- function(constants, create, type, x, y) {
    constants[as.logical(run_each(constants, create, type, Int1Type, x, y))]
  }
  icmp <- paste0("ICMP_", c("EQ", "NE", "SGT", "SGE", "SLT", "SLE", "UGT", "UGE", "ULT", "ULE"))
  expect_identical(holding(icmp, createICmp, Int32Type, -1L, 1L), paste0("ICMP_", c("NE", "SLT", "SLE", "UGT", "UGE")))
  expect_identical(holding(icmp, createICmp, Int32Type, 1L, 1L), paste0("ICMP_", c("EQ", "SGE", "SLE", "UGE", "ULE")))

  ordered <- c("OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "ORD")
  unordered <- c("UEQ", "UGT", "UGE", "ULT", "ULE", "UNE", "UNO")
  fcmp <- paste0("FCMP_", c("FALSE", ordered, unordered, "TRUE"))
  holds_for <- function(x, y) sub("FCMP_", "", holding(fcmp, createFCmp, DoubleType, x, y))
  expect_identical(holds_for(1, 2), c("OLT", "OLE", "ONE", "ORD", "ULT", "ULE", "UNE", "TRUE"))
  expect_identical(holds_for(2, 2), c("OEQ", "OGE", "OLE", "ORD", "UEQ", "UGE", "ULE", "TRUE"))
  expect_identical(holds_for(NaN, 2), c(unordered, "TRUE"))
})

test_that("the original's other spellings build the same code", {
  InitializeNativeTarget()
  InitializeNVPTXTarget()
  f <- Function("widen", Int64Type, list(x = Int32Type), module = Module("m", LLVMContext()))
  entry <- Block(f, "entry")
  done <- Block(f, "done")
  ir <- IRBuilder(entry)
  store <- createStore(ir, getFunctionArgs(f)$x, createAlloc(ir, Int32Type, "kept"))
  cast <- createSExt(ir, f$x, Int64Type)
  createBr(ir, done)
  setInsertBlock(ir, done)
  phi <- createPHI(ir, Int64Type, 1L)
  addIncoming(phi, cast, entry)
  createRet(ir, phi)
  expect_equal(.llvm(f, -3L), -3)
  expect_identical(getNumSuccessors(getTerminator(entry)), 1L)
  traits <- function(x) c(isCast(x), mayHaveSideEffects(x), mayWriteToMemory(x))
  expect_identical(list(traits(store), traits(cast)), list(c(FALSE, TRUE, TRUE), c(TRUE, FALSE, FALSE)))
})

test_that("each kind of SEXP passes an object of that kind", {
  cases <- list(list(LGLSXPType, TRUE), list(STRSXPType, "a"), list(VECSXPType, list(1)))
  for (case in cases) {
    f <- Function("same", case[[1]], list(x = case[[1]]), module = Module("m"))
    createRet(IRBuilder(Block(f)), f$x)
    expect_identical(.llvm(f, case[[2]]), case[[2]])
  }
  expect_false(sameType(CHARSXPType, STRSXPType))
})
