attaching_output <- function(before, after = "") {
  code <- sprintf(".libPaths(%s); %s; library(Rllvm); %s", deparse1(.libPaths()), before, after)
  processx::run(file.path(R.home("bin"), "Rscript"), c("--vanilla", "-e", code), stderr_to_stdout = TRUE)$stdout
}

test_that("attaching prints nothing, unless another name than base R's isa is masked", {
  expect_identical(attaching_output("invisible()"), "")
  expect_match(attaching_output("attach(list(getName = function() 1), name = 'other')"), "getName")
  expect_match(attaching_output("parseIR <- function() 1"), "parseIR")
})

test_that("a module has a context even if Rcpp's class of that name was loaded first", {
  skip_if_not_installed("Rcpp")
  output <- attaching_output("loadNamespace('Rcpp')", "cat(class(as(Module(), 'LLVMContext')))")
  expect_match(output, "LLVMContext$")
})
