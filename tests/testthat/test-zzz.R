attaching_output <- function(before) {
  code <- sprintf(".libPaths(%s); %s; library(Rllvm)", deparse1(.libPaths()), before)
  processx::run(file.path(R.home("bin"), "Rscript"), c("--vanilla", "-e", code), stderr_to_stdout = TRUE)$stdout
}

test_that("attaching prints nothing, unless another name than base R's isa is masked", {
  expect_identical(attaching_output("invisible()"), "")
  expect_match(attaching_output("attach(list(getName = function() 1), name = 'other')"), "getName")
  expect_match(attaching_output("parseIR <- function() 1"), "parseIR")
})
