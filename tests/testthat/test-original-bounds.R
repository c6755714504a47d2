test_that("with a second argument, bounds have the original's names and numbers too", {
  f <- loops_in_a_row(1)
  loop <- getLoops(f)[[1]]
  bounds <- getBounds(loop, loopAnalysis(f))
  expect_identical(sapply(bounds[c("initialValue", "stepValue", "finalValue")], getValue),
                   c(initialValue = 0L, stepValue = 1L, finalValue = 7L))
  expect_identical(bounds$stepInstruction, getHeader(loop)$j1)
  expect_true(bounds$predicate == ICMP_SLT && "slt" == bounds$predicate && bounds$predicate != ICMP_SLE)
  expect_true(bounds$direction == 0L && bounds$direction == "increasing" && 1L != bounds$direction)
  expect_output(print(bounds$direction), '^\\[1\\] "increasing"$')
  expect_identical(getBounds(loop)$direction, "increasing")
})
