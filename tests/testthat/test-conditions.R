test_that("a message full of format directives stays text", {
  error <- expect_error(parseIR("define i32 @f() { ret i32 %s%s%s%n }"), class = "rllvm_parse_error")
  expect_match(conditionMessage(error), "%s%s%s%n", fixed = TRUE)
})
