test_that("packages are checked on the plan's workers, and one that fails loses no others", {
  skip_if_not_installed("future")
  faulty <- local_source_package(
    `src/f.c` = c("#include <Rinternals.h>", "SEXP f(SEXP x) { PROTECT(x); return x; }"), name = "faulty"
  )
  broken <- local_source_package(`src/f.c` = "int f( {", name = "broken")
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  found <- checkPackages(c(broken, example_package(), faulty))
  expect_identical(found$package, c("broken", "faulty"))
  expect_identical(found$check, c(NA, "protect-imbalance"))
  expect_identical(found$severity, c("failure", "error"))
  expect_identical(found$file[2], file.path(faulty, "src", "f.c"))
  expect_identical(unserialize(serialize(found, NULL)), found)
  expect_output(print(found), "broken could not be checked")
})
