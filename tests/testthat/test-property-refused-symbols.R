# The checks that repeat R CMD check, and those that need the facts of a package's build.

listed_symbols <- function(table) {
  rows <- readLines(system.file("api", "checks", table, package = "Rllvm"))
  unlist(strsplit(sub("\t.*", "", rows[!startsWith(rows, "#")]), " "))
}

test_that("the table has each entry point that this R refuses", {
  skip_if(getRversion() >= "4.7.0")
  refused <- c(tools:::nonAPI, asNamespace("tools")$warnNonAPI)
  expect_identical(setdiff(refused, listed_symbols("non-api.tsv")), character())
})

test_that("a name is one finding, which keeps every line and prints a few", {
  found <- checkRoutines(c_module(sprintf("void f%d(void) { exit(1); }", 1:12)))
  expect_identical(found$check, "forbidden-call")
  expect_identical(nrow(found$steps[[1]]), 12L)
  expect_output(print(found), "and 4 more")
})

test_that("R's base packages may use what others may not", {
  code <- c(c_headers, "SEXP ATTRIB(SEXP);", 'SEXP f(SEXP x) { puts("f"); return ATTRIB(x); }')
  checks_of <- function(name) {
    checkRoutines(local_source_package("src/a.c" = code, DESCRIPTION = c(paste("Package:", name), "Version: 1")))$check
  }
  expect_setequal(checks_of("other"), c("non-api", "forbidden-call"))
  expect_identical(checks_of("splines"), character())
})

test_that("C++ streams are found, but not what an installed header does", {
  headers <- file.path(withr::local_tempdir(), "include")
  dir.create(headers)
  writeLines(c("#include <cstdlib>", "inline void quit() { std::exit(1); }"), file.path(headers, "other.h"))
  code <- c("#include <iostream>", "#include <other.h>", "void f() { std::cout << 1; quit(); }")
  found <- checkRoutines(compileIR(text = code, language = "c++", flags = paste0("-I", headers)))
  expect_match(found$message, "^std::cout")
})

test_that("printf() is renamed only where Rprintf() is declared and no result is used", {
  edits <- function(...) checkRoutines(compileIR(text = c("#include <stdio.h>", ...)))$edits[[1]]$text
  expect_identical(edits("#include <R.h>", 'void f(void) { printf("a"); }'), "Rprintf")
  expect_length(edits('void f(void) { printf("a"); }'), 0)
  expect_length(edits("#include <R.h>", 'int f(void) { return printf("a"); }'), 0)
})

test_that("a pragma starts no threads in a package that is built without OpenMP", {
  code <- c(c_headers, "void f(void) {", "#pragma omp parallel", 'Rprintf("a");', "}")
  checks_with <- function(flags) {
    checkRoutines(local_source_package("src/a.c" = code, "src/Makevars" = paste("PKG_CFLAGS =", flags)))$check
  }
  expect_identical(checks_with("-fopenmp"), "api-in-thread")
  expect_identical(checks_with(""), character())
})
