test_that("a blank string has the length asked for", {
  expect_equal(c(string(0), string(3L)), c("", "   "))
  for (wrong in list(-1, 1.5, NA_real_, 1:2, "3", NULL)) expect_error(string(wrong), class = "rllvm_argument_error")
})
