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

test_that("a package that crashes R or hangs costs no worker, and its failure has a class", {
  skip_if_not_installed("future")
  crashing <- local_source_package(NAMESPACE = "if (tools::pskill(Sys.getpid(), 9)) export(f)", name = "crashing")
  partial <- local_source_package(`src/a.c` = "int a;", `src/b.c` = "int f( {", name = "partial")
  hanging <- local_source_package(configure = c("#!/bin/sh", "sleep 600"), name = "hanging")
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  workers <- function() sort(unlist(future::value(lapply(1:2, function(i) future::future(Sys.getpid())))))
  before <- workers()

  stopped <- checkPackages(c(hanging, hanging), timeout = 1)
  expect_identical(attr(stopped, "packages")$error, rep("rllvm_timeout_error", 2))
  expect_match(stopped$message, "It met the time limit of 1 s while ")
  packages <- attr(checkPackages(c(crashing, partial, example_package(), "no-such-package")), "packages")
  expect_identical(packages$outcome, c("failure", "partial", "whole", "failure"))
  expect_identical(packages$error, c("rllvm_crash_error", NA, NA, "rllvm_file_error"))
  expect_match(packages$message[1], "killed by signal 9 while reading its files")
  expect_match(packages$message[2], "b.c:1:.*error: ")
  expect_identical(is.na(packages$reading), c(TRUE, FALSE, FALSE, FALSE))
  expect_identical(is.na(packages$analysis), c(TRUE, FALSE, FALSE, TRUE))
  expect_true(all(tools::pskill(before, 0L)))
})

test_that("the time limit is a positive number", {
  for (timeout in list(0, NA_real_, "1", 1:2)) {
    expect_error(checkPackages(example_package(), timeout = timeout), class = "rllvm_argument_error")
  }
})

test_that("no packages give empty tables", {
  skip_if_not_installed("future")
  found <- checkPackages(character())
  expect_identical(c(nrow(found), nrow(attr(found, "packages"))), c(0L, 0L))
})
