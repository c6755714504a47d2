test_that("a message full of format directives stays text", {
  error <- expect_error(parseIR("define i32 @f() { ret i32 %s%s%s%n }"), class = "rllvm_parse_error")
  expect_match(conditionMessage(error), "%s%s%s%n", fixed = TRUE)
})

test_that("an error names the user's call, also from inside a lazy argument", {
  load <- getInstructions(sample_module()$copy.part)[[1]]
  error <- expect_error(getName(getCalledFunction(load)), "must be a CallBase, not a LoadInst", class = "rllvm_error")
  expect_identical(conditionCall(error), quote(getCalledFunction(load)))
})

test_that("a condition holds no handle", {
  error <- expect_error(do.call("blocks", list(sample_module())), class = "rllvm_argument_error")
  expect_identical(conditionCall(error), quote(blocks(...)))
})
