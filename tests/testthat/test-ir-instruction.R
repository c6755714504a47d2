test_that("opcodes and predicates are named numbers", {
  b <- getBlocks(sample_module()$choose)
  expect_identical(getOpcode(b$done[[2]]), c(ret = 1L))
  expect_identical(getPredicate(b$entry$small), c(slt = 40L))
  expect_error(getOperand(b$entry$small, 3), "1 to 2", class = "rllvm_index_error")
})

test_that("calls of every kind give their callee and arguments", {
  m <- sample_module()
  b <- getBlocks(m$choose)
  expect_identical(getArgs(b$low$said), list(m$.str))
  expect_identical(getCalledFunction(b$spin$again), m$choose$callback)
  invoke <- getEntryBlock(m$guarded)[[1]]
  expect_identical(getCalledFunction(invoke), m$puts)
  expect_length(getArguments(invoke), 1)
  copy <- getInstructions(m$copy.part)
  expect_identical(which(sapply(copy, isIntrinsic)), 3L)
  expect_identical(which(sapply(copy, isInlineAsm)), 4L)
  expect_identical(isIntrinsic(c("llvm.fabs.f64", "llvm.nope", "llvm", NA)), c(TRUE, FALSE, FALSE, FALSE))
})

test_that("every question gets LLVM's answer", {
  f <- parseIR("define i32 @f(ptr %p) { %v = load i32, ptr %p %h = lshr exact i32 %v, 1 ret i32 %h }")$f
  true_of <- function(x) Filter(function(test) match.fun(test)(x), instruction_tests)
  expect_identical(lapply(getInstructions(f), true_of), list(
    c("isSafeToRemove", "isSimple", "isUnordered", "mayReadFromMemory", "mayReadOrWriteMemory"),
    c("isBinaryOp", "isExact", "isLogicalShift", "isSafeToRemove", "isSafeToSpeculativelyExecute", "isShift"),
    "isTerminator"
  ))
})
