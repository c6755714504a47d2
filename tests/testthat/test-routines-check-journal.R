test_that("an interrupted run resumes, and a complete one leaves nothing to resume from", {
  skip_if_not_installed("future")
  skip_if(!nzchar(Sys.which("ps")))
  withr::local_envvar(R_USER_CACHE_DIR = withr::local_tempdir())
  directory <- withr::local_tempdir()
  builds <- file.path(directory, "builds")
  pids <- file.path(directory, "pids")
  logging <- function(name, ...) c("#!/bin/sh", paste("echo", name, ">>", shQuote(builds)), ...)
  code <- c("#include <Rinternals.h>", "SEXP f(SEXP x) { PROTECT(x); return x; }")
  interrupt_once <- sprintf(
    "[ -f %1$s ] || { echo $$ > %1$s; kill -INT %2$d; exec sleep 600; }", shQuote(pids), Sys.getpid()
  )
  paths <- c(
    local_source_package(configure = logging("done"), "src/f.c" = code, name = "done"),
    local_source_package(configure = logging("edited"), name = "edited"),
    local_source_package(configure = logging("failing", "exit 1"), name = "failing"),
    local_source_package(configure = logging("last", interrupt_once), name = "last")
  )
  expect_s3_class(tryCatch(checkPackages(paths), interrupt = identity), "interrupt")
  expect_ended(pids)

  unlink(builds)
  cat("export(f)\n", file = file.path(paths[2], "NAMESPACE"), append = TRUE)
  found <- checkPackages(paths)
  expect_identical(readLines(builds), c("edited", "failing", "last"))
  expect_identical(attr(found, "packages")$resumed, c(TRUE, FALSE, FALSE, FALSE))
  expect_identical(found$check, c("protect-imbalance", NA))
  expect_identical(cache_files(journal_directory()), character())
})

test_that("a report serves the same checks, and a time limit that is no longer than the one it met", {
  withr::local_envvar(R_USER_CACHE_DIR = withr::local_tempdir())
  job <- list(path = local_source_package(), home = getwd(), settings = list(Rllvm.api = character()))
  scratch <- withr::local_tempdir()
  journal <- function(...) open_journal(list(c(job, list(...))), scratch)
  report <- c(failure_report("rllvm_timeout_error", "late"), timeout = 10)
  write_journal(journal(), 1, report)
  expect_identical(journal_report(journal(), 1, 10), report)
  expect_null(journal_report(journal(), 1, 11))
  expect_null(journal_report(journal(checks = "null-return"), 1, 10))
  expect_null(withr::with_options(list(Rllvm.cache = FALSE), journal_report(journal(), 1, 10)))
  clearCache()
  expect_null(journal_report(journal(), 1, 10))
})
