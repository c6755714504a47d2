local_cache <- function(envir = parent.frame()) {
  withr::local_envvar(R_USER_CACHE_DIR = withr::local_tempdir(.local_envir = envir), .local_envir = envir)
}

# A unit is not kept if a header outside the package changed as the reading began.
let_files_age <- function() Sys.sleep(if (as.numeric(file.info(tempdir())$ctime) %% 1 == 0) 2.1 else 0.05)

# Reads a package. Gives its module, whether its build ran, and which files were compiled.
read_watched <- function(root, ...) {
  let_files_age()
  work <- new.env()
  work$built <- FALSE
  work$compiled <- character()
  namespace <- asNamespace("Rllvm")
  watch <- function(name, code) suppressMessages(trace(name, code, print = FALSE, where = namespace))
  watch("record_build", bquote(assign("built", TRUE, .(work))))
  watch("compile_jobs", bquote(assign("compiled", c(.(work)$compiled, vapply(jobs, `[[`, "", "file")), .(work))))
  on.exit(suppressMessages(for (name in c("record_build", "compile_jobs")) untrace(name, where = namespace)))
  work$module <- namespace$readPackage(root, ...)
  as.list(work)
}

defined <- function(root, ...) {
  let_files_age()
  names(readPackage(root, ...))
}
put <- function(root, file, ...) {
  dir.create(dirname(file.path(root, file)), showWarnings = FALSE, recursive = TRUE)
  writeLines(c(...), file.path(root, file))
}
named_by_header <- c("#include <sub/name.h>", "int NAME(void) { return 1; }")

test_that("only an edited file is compiled again, and the result is the same", {
  local_cache()
  root <- local_source_package(
    "src/a.c" = c("#include <stdio.h>", "const char *a(void) { printf(\"%s\", 1); return __FILE__; }"),
    "src/b.c" = "int b;", "src/Makevars" = c("PKG_CPPFLAGS = -I../inst/include \\", "\t-DX"), name = "a b#$"
  )
  expect_setequal(read_watched(root)$compiled, c("src/a.c", "src/b.c"))
  put(root, "src/b.c", "int c;")
  put(root, "R/new.R", "1")
  again <- read_watched(root)
  expect_identical(again[c("built", "compiled")], list(built = FALSE, compiled = "src/b.c"))
  fresh <- withr::with_options(list(Rllvm.cache = FALSE), readPackage(root))
  expect_identical(ir_of(again$module), ir_of(fresh))
  expect_identical(module_source(again$module), module_source(fresh))
  expect_match(module_source(again$module)$warnings, "^src/a.c:2")
})

test_that("a header that changes, or newly hides another, is seen", {
  local_cache()
  outside <- local_files(list("early/other.h" = "", "late/sub/name.h" = "#define NAME first"))
  root <- local_source_package(
    "src/a.c" = named_by_header, "src/Makevars" = sprintf("PKG_CPPFLAGS = -I. -I%1$s/early -isystem %1$s/late", outside)
  )
  expect_identical(defined(root), "first")
  expect_length(read_watched(root)$compiled, 0)
  time <- file.mtime(file.path(outside, "late/sub/name.h"))
  put(outside, "late/sub/name.h", "#define NAME other")
  Sys.setFileTime(file.path(outside, "late/sub/name.h"), time)
  expect_identical(defined(root), "other")
  put(outside, "early/sub/name.h", "#define NAME early")
  expect_identical(defined(root), "early")
  put(root, "src/sub/name.h", "#define NAME own")
  expect_identical(defined(root), "own")
  unlink(file.path(root, "src/sub"), recursive = TRUE)
  expect_identical(defined(root), "early")
})

test_that("a header that was asked for in vain is seen when it comes", {
  local_cache()
  asking <- function(header, name) sprintf("#if __has_include(%s)\nint %s(void) {}\n#endif", header, name)
  root <- local_source_package(
    "src/a.c" = asking('"x.h"', "a"), "src/b.c" = c('#define H "y.h"', asking("H", "b")),
    "src/c.c" = asking("<z.h>", "c")
  )
  expect_length(defined(root), 0)
  put(root, "src/x.h", "")
  put(root, "src/y.h", "")
  expect_setequal(defined(root), c("a", "b"))
  withr::local_envvar(CPATH = local_files(list(z.h = "")))
  expect_setequal(defined(root), c("a", "b", "c"))
})

test_that("flags are followed from wherever they come, and so is a new file", {
  local_cache()
  makevars <- withr::local_tempfile(lines = "")
  withr::local_envvar(R_MAKEVARS_USER = makevars, PKG_CPPFLAGS = "-DNAME=first")
  root <- local_source_package("src/a.c" = "int NAME(void) { return 1; }")
  expect_identical(defined(root), "first")
  withr::local_envvar(PKG_CPPFLAGS = "-DNAME=variable")
  expect_identical(defined(root), "variable")
  writeLines("PKG_CPPFLAGS = -DNAME=user", makevars)
  expect_identical(defined(root), "user")
  expect_identical(defined(root, flags = "-DNAME=argument"), "argument")
  put(root, "src/b.c", "int b(void) { return 1; }")
  expect_setequal(defined(root), c("user", "b"))
})

test_that("a build that runs commands runs each time, and what it generates is compared", {
  local_cache()
  input <- withr::local_tempfile(lines = "#define NAME first")
  root <- local_source_package(
    configure = c("#!/bin/sh", paste("cp", input, "src/name.h")), "src/b.c" = "static int b;",
    "src/a.c" = c('#include "name.h"', named_by_header[2])
  )
  expect_identical(defined(root), "first")
  writeLines("#define NAME second", input)
  again <- read_watched(root)
  expect_identical(again[c("built", "compiled")], list(built = TRUE, compiled = "src/a.c"))
  expect_identical(names(again$module), "second")

  running <- list(
    "X = `cat x`", "X = $(shell cat x)", "X = $$(cat x)", "X != cat x", c("a.c: x", "\tcp x a.c"), "a.c: x; cp x a.c",
    "include x.mk", "X = $(wildcard /opt/*)", "OBJECTS = ../a.o", "b.o: a.mod"
  )
  for (lines in running) expect_false(only_sets_variables(lines), label = lines[1])
  expect_true(only_sets_variables(c("# `x`", "X = $(wildcard *.c) $(BLAS_LIBS)", "a.o: a.h")))
})

test_that("Fortran is reused under its own name, unless it needs other files", {
  skip_without_flang()
  local_cache()
  kinds <- function(kind) c("module kinds", sprintf("integer, parameter :: k = %d", kind), "end module")
  root <- local_source_package(
    "src/a.f90" = kinds(4), "src/b.f90" = c("subroutine b(x)", "use kinds", "real(k) x", "x = 1", "end"),
    "src/c.f" = paste("     ", c("subroutine c(n)", "common /shared/ m", "n = m", "end"))
  )
  readPackage(root)
  put(root, "src/a.f90", kinds(8))
  again <- read_watched(root)
  expect_setequal(again$compiled, c("src/a.f90", "src/b.f90"))
  expect_match(ir_of(again$module), "store double")
  expect_identical(getLocation(again$module$c_)$file, "src/c.f")
  fresh <- withr::with_options(list(Rllvm.cache = FALSE), readPackage(root))
  expect_identical(inferParameters(again$module), inferParameters(fresh))
})

test_that("a failure to link names the user's file, and not an earlier copy", {
  local_cache()
  root <- local_source_package("src/a.c" = "int f = 1;")
  readPackage(root)
  put(root, "src/b.c", "int f = 2;")
  expect_warning(readPackage(root), "already defined in src/a.c", fixed = TRUE)
})

test_that("R code is parsed again after an edit", {
  local_cache()
  root <- local_source_package("R/a.R" = "first <- 1")
  words <- function() module_source(suppressMessages(readPackage(root)))$r_code$files[[1]]$text
  expect_identical(words(), words())
  put(root, "R/a.R", "other <- 1")
  expect_true("other" %in% words())
})

test_that("a precompiled header is made once, follows its headers, and is dropped where it fails", {
  local_cache()
  outside <- local_files(list(Rcpp.h = "#define NAME first"))
  root <- local_source_package(
    "src/a.cpp" = c("// A comment", "#include <Rcpp.h>", 'extern "C" int NAME() { return 1; }'),
    "src/b.cpp" = '#include "b.h"', "src/b.h" = c("#pragma once", "#include <Rcpp.h>"),
    "src/Makevars" = paste0("PKG_CPPFLAGS = -I", outside)
  )
  expect_identical(read_watched(root)$compiled, c("with-Rcpp.h", "src/a.cpp", "src/b.cpp"))
  put(root, "src/b.cpp", '#include "b.h"', "")
  expect_identical(read_watched(root)$compiled, "src/b.cpp")
  put(outside, "Rcpp.h", "#define NAME other")
  expect_identical(defined(root), "other")
  put(root, "src/b.cpp", "#include <Rcpp.h>", "int broken(")
  expect_warning(again <- read_watched(root), "src/b.cpp:2", class = "rllvm_compile_warning")
  expect_identical(again$compiled, c("src/b.cpp", "src/b.cpp"))

  expect_identical(first_included(file.path(root, "src/b.h")), "Rcpp.h")
  put(root, "src/b.h", "#define STRICT_R_HEADERS", "#include <Rcpp.h>")
  expect_null(first_included(file.path(root, "src/b.h")))
})

test_that("damaged entries are replaced, and a cache that cannot be written is no error", {
  local_cache()
  root <- local_source_package("src/a.c" = "int a(void) { return 1; }")
  readPackage(root)
  overwrite <- function(bytes) replace(bytes, length(bytes) - 300:400, as.raw(7))
  for (damage in list(function(bytes) bytes[1:50], overwrite)) {
    for (file in cache_files(cache_directory())) writeBin(damage(read_bytes(file)), file)
    again <- read_watched(root)
    expect_identical(again[c("built", "compiled")], list(built = TRUE, compiled = "src/a.c"))
  }
  expect_length(read_watched(root)$compiled, 0)
  withr::local_envvar(R_USER_CACHE_DIR = file.path(root, "DESCRIPTION"))
  expect_identical(expect_silent(defined(root)), "a")
})

test_that("processes share the cache", {
  local_cache()
  root <- local_source_package("src/a.c" = "int a(void) { return 1; }")
  code <- sprintf("stopifnot(names(Rllvm::readPackage(%s)) == 'a')", deparse(root))
  logs <- c(withr::local_tempfile(), withr::local_tempfile())
  lines <- vapply(logs, shell_line, "", command = c(file.path(R.home("bin"), "Rscript"), "-e", code), directory = root)
  withr::local_envvar(R_TESTS = "")
  expect_true(all(run_shell_lines(lines, c(withr::local_tempfile(), withr::local_tempfile()), 2)))
  expect_length(read_watched(root)$compiled, 0)
})

test_that("the cache is bounded, and can be emptied and turned off", {
  local_cache()
  root <- local_source_package("src/a.c" = "int a;")
  entries <- function() cache_files(cache_directory())
  withr::with_options(list(Rllvm.cache = FALSE), readPackage(root))
  withr::with_envvar(c(RLLVM_CACHE = "false"), readPackage(root))
  expect_false(dir.exists(cache_directory()))
  expect_false(withr::with_envvar(c(RLLVM_CACHE = NA, `_R_CHECK_PACKAGE_NAME_` = "x"), is_cache_on()))
  expect_error(withr::with_options(list(Rllvm.cache = "no"), readPackage(root)), class = "rllvm_argument_error")
  expect_error(withr::with_envvar(c(RLLVM_CACHE = "maybe"), readPackage(root)), class = "rllvm_argument_error")
  expect_error(withr::with_options(list(Rllvm.cacheSize = NA), readPackage(root)), class = "rllvm_argument_error")

  readPackage(root)
  size <- sum(file.size(entries()))
  put(cache_directory(), "partial-1f", "left by a kill")
  Sys.setFileTime(file.path(cache_directory(), "partial-1f"), Sys.time() - 2 * 86400)
  put(root, "src/a.c", "int b;")
  withr::with_options(list(Rllvm.cacheSize = (size + 100) / 1e6), readPackage(root))
  expect_length(entries(), 3)
  expect_length(read_watched(root)$compiled, 0)

  put(cache_directory(), "notes", "not Rllvm's")
  expect_gt(clearCache(), 0)
  expect_identical(list.files(cache_directory()), "notes")
})
