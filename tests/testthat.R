library(testthat)
library(Rllvm)

test_check("Rllvm")
