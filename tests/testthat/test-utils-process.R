# Shell text that notes its own process and a child's in `log`, interrupts R, and would then wait for ten minutes.
interrupting <- function(log) {
  sprintf("sleep 600 & echo $$ $! > %s; kill -INT %d; wait", shQuote(log), Sys.getpid())
}

expect_clean_interrupt <- function(code, log) {
  before <- list.files(tempdir())
  expect_s3_class(tryCatch(code, interrupt = identity), "interrupt")
  expect_identical(setdiff(list.files(tempdir()), before), character())
  expect_ended(log)
}

test_that("an interrupt during configure or make is R's own, and leaves nothing running", {
  skip_if(!nzchar(Sys.which("ps")))
  log <- file.path(withr::local_tempdir(), "pids")
  root <- local_source_package("src/a.c" = "int a;", configure = c("#!/bin/sh", interrupting(log)))
  expect_clean_interrupt(readPackage(root), log)
  root <- local_source_package(
    "src/a.c" = "int a;", "src/slow.sh" = interrupting(log),
    "src/Makevars" = c("all: $(SHLIB)", "a.o: slow", "slow: ; sh slow.sh")
  )
  expect_clean_interrupt(readPackage(root), log)
})

test_that("an interrupt ends every worker, and starts no other", {
  skip_if(!nzchar(Sys.which("ps")))
  directory <- withr::local_tempdir()
  path <- function(name) file.path(directory, name)
  lines <- c(
    sprintf("echo $$ > %s; exec sleep 600", shQuote(path("first"))),
    paste(sprintf("until [ -s %s ]; do sleep 0.1; done;", shQuote(path("first"))), interrupting(path("second"))),
    paste(":", ">", shQuote(path("third")))
  )
  expect_clean_interrupt(run_shell_lines(lines, path(1:3), workers = 2), path("first"))
  expect_false(file.exists(path("third")))
})

test_that("each line has its own outcome", {
  scripts <- file.path(withr::local_tempdir(), 1:4)
  expect_identical(run_shell_lines(c("true", "exit 3", "kill -KILL $$", ":"), scripts, 2), c(TRUE, FALSE, FALSE, TRUE))
})

test_that("compiling leaves the random numbers alone", {
  withr::local_seed(1)
  seed <- .Random.seed
  compileIR(text = "int x;")
  expect_identical(.Random.seed, seed)
  rm(".Random.seed", envir = globalenv())
  compileIR(text = "int x;")
  expect_false(exists(".Random.seed", globalenv()))
})
