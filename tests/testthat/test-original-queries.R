test_that("each kind of tail call has its number", {
  calls <- instructions_of("", paste(c("", "tail", "notail", "musttail"), "call void @f()"))[1:4]
  expect_identical(unlist(lapply(unname(calls), getTailCallKind)), c(None = 0L, Tail = 1L, NoTail = 3L, MustTail = 2L))
})

test_that("the terminators of exception handling are told from the others", {
  code <- getInstructions(parseIR(scene_text)$guarded)
  expect_identical(unname(sapply(code, isExceptionalTerminator)), c(TRUE, FALSE, FALSE, TRUE))
})

test_that("a phi node's only value is found, and a value's uses in a block", {
  f <- parseIR("define void @f(i32 %x) {
    entry: br label %loop
    loop:
      %same = phi i32 [%x, %entry], [%same, %loop]
      %varies = phi i32 [%x, %entry], [0, %loop]
      br label %loop
  }")$f
  b <- getBlocks(f)
  expect_identical(hasConstantValue(b$loop$same), f$x)
  expect_null(hasConstantValue(b$loop$varies))
  expect_identical(c(isUsedInBasicBlock(f$x, b$entry), isUsedInBasicBlock(f$x, b$loop)), c(FALSE, TRUE))
})
