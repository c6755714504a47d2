test_that("handles print briefly", {
  m <- sample_module()
  expect_identical(capture.output(print(m, n = 1)), c(
    "<Module> <text>: 3 functions, 3 declarations, 3 globals", "  choose(n, callback)", "# ... and 2 more"
  ))
  expect_identical(capture.output(getBlocks(m$choose)$low), c(
    "<BasicBlock> low: 2 instructions", "  %said = call i32 @puts(ptr @.str)", "  br label %done"
  ))
  expect_identical(capture.output(getParameters(m$puts)), c("<ParameterList> of 1", "[[1]] <Argument> ptr %0"))
  expect_identical(capture.output(Module("m")), "<Module> m: 0 functions, 0 declarations, 0 globals")
})

test_that("printing fits the console", {
  withr::local_options(width = 30)
  lines <- capture.output(sample_module()$copy.part)
  expect_identical(max(nchar(lines)), 30L)
})
