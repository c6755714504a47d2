test_that("the expectation fails on a finding or an unread file, and shows it", {
  module <- c_module("SEXP nothing(void) { return NULL; }")
  expect_failure(expect_clean_routines(module), "null-return")
  expect_success(expect_clean_routines(module, checks = "protect-imbalance"))
  root <- local_source_package(`src/good.c` = "int good;", `src/bad.c` = "int bad = ;", `tests/testthat/a.R` = "")
  withr::local_dir(file.path(root, "tests", "testthat"))
  expect_failure(expect_clean_routines(), "Incomplete")
})

test_that("under R CMD check it finds the source, and skips if there is none", {
  installed <- list(`a.Rcheck/a/DESCRIPTION` = "", `a.Rcheck/a/Meta/package.rds` = "", `a.Rcheck/a/tests/a.R` = "")
  for (source in c("a.Rcheck/00_pkg_src/a", "a")) {
    top <- local_files(c(installed, stats::setNames(list(""), file.path(source, "DESCRIPTION"))))
    expect_identical(withr::with_dir(file.path(top, "a.Rcheck/a/tests"), tested_source()), file.path(top, source))
  }
  top <- local_files(installed)
  withr::local_dir(file.path(top, "a.Rcheck/a/tests"))
  expect_s3_class(tryCatch(expect_clean_routines(), skip = identity), "skip")
})

test_that("the package's settings decide what fails", {
  code <- c("#include <Rinternals.h>", "SEXP one(SEXP x) { REAL(x)[0] = 1; return x; }")
  files <- list(`src/one.c` = code, `R/one.R` = 'one <- function(x) .Call("one", x)')
  files$NAMESPACE <- c("useDynLib(probe)", "export(one)")
  root <- do.call(local_source_package, files)
  expect_failure(expect_clean_routines(root), "mutated-argument")
  cat("Config/Rllvm/fail-on: error\n", file = file.path(root, "DESCRIPTION"), append = TRUE)
  expect_success(expect_clean_routines(root))
})
