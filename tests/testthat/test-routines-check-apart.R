job_for <- function(path) list(path = path, timeout = 600, settings = list(), home = getwd())

# The limit is met once the package has written to `log` the processes that must end, so no clock decides.
expect_clean_timeout <- function(path, log, step) {
  job <- job_for(path)
  withr::local_envvar(RLLVM_CACHE = "false")
  before <- list.files(tempdir())
  report <- check_apart(job, function(seconds) isTRUE(file.size(log) > 0) || seconds > 300)
  expect_identical(report$error, "rllvm_timeout_error")
  expect_match(report$findings$message, paste("time limit of 600 s while", step))
  expect_identical(setdiff(list.files(tempdir()), before), character())
  expect_ended(log)
  unlink(log)
  invisible(report)
}

test_that("configure and make meet the time limit, and leave nothing running", {
  skip_if(!nzchar(Sys.which("ps")))
  log <- file.path(withr::local_tempdir(), "pids")
  hang <- sprintf("trap '' INT TERM; env -i sleep 600 & echo $$ $! $PPID > %s; wait", shQuote(log))
  expect_clean_timeout(local_source_package(configure = c("#!/bin/sh", hang)), log, "running configure")
  root <- local_source_package(
    "src/a.c" = "int a;", "src/slow.sh" = hang, "src/Makevars" = c("all: $(SHLIB)", "a.o: slow", "slow: ; sh slow.sh")
  )
  expect_clean_timeout(root, log, "running make")
})

test_that("a compiler meets the time limit, and leaves nothing running", {
  skip_if(!nzchar(Sys.which("ps")))
  directory <- withr::local_tempdir()
  log <- file.path(directory, "pids")
  pipe <- file.path(directory, "pipe")
  # Opening the pipe waits for clang, which then waits for its end.
  writer <- c(
    sprintf("exec 3> %s", shQuote(pipe)),
    sprintf("echo $$ $(ps -A -ww -o pid= -o args= | awk '/-D[I]N=%s/ { print $1 }') > %s", basename(directory), log),
    "exec sleep 600"
  )
  root <- local_source_package(
    "src/a.c" = sprintf('#include "%s"', pipe), "src/Makevars" = paste0("PKG_CPPFLAGS = -DIN=", basename(directory)),
    writer.sh = writer, configure = c("#!/bin/sh", paste("mkfifo", shQuote(pipe)), "sh writer.sh &")
  )
  expect_clean_timeout(root, log, "compiling")
})

test_that("an analysis that heeds no interrupt meets the time limit", {
  skip_if(!nzchar(Sys.which("ps")))
  log <- file.path(withr::local_tempdir(), "pids")
  # A condition in NAMESPACE runs in the process that checks the package.
  stall <- sprintf("suspendInterrupts({ cat(Sys.getpid(), file = %s); repeat Sys.time() })", deparse(log))
  condition <- sprintf("is.null(trace('rs_findings', quote(%s), where = asNamespace('Rllvm')))", stall)
  root <- local_source_package("src/a.c" = "int a;", NAMESPACE = sprintf("if (%s) export(f)", condition))
  expect_gt(expect_clean_timeout(root, log, "analysing")$reading, 0)
})

test_that("what a build leaves running is ended with its check", {
  skip_if(!nzchar(Sys.which("ps")))
  log <- file.path(withr::local_tempdir(), "pids")
  root <- local_source_package(configure = c("#!/bin/sh", paste("sleep 600 & echo $! >", shQuote(log))))
  expect_identical(check_apart(job_for(root))$outcome, "whole")
  expect_ended(log)
})

test_that("a process that exits is a failure, with what it printed", {
  report <- check_apart(job_for(local_source_package(NAMESPACE = "if ({ cat('bye'); quit(status = 3) }) export(f)")))
  expect_identical(report$error, "rllvm_crash_error")
  expect_identical(report$message, "Its R process ended with status 3 while reading its files.\nbye")
})

test_that("a second process finds the first one's build in the cache", {
  withr::local_envvar(R_USER_CACHE_DIR = withr::local_tempdir())
  job <- job_for(local_source_package("src/a.c" = "int a;"))
  check_apart(job)
  entries <- cache_files(cache_directory())
  expect_gt(length(entries), 1)
  expect_identical(check_apart(job)$outcome, "whole")
  expect_identical(cache_files(cache_directory()), entries)
})
