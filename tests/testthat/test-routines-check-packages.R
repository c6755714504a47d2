# The checks that compare one file of a package with another.

table_of_one <- function(..., init = "void R_init_probe", tables = "NULL, calls, NULL") {
  c(
    "#include <Rinternals.h>", "#include <R_ext/Rdynload.h>",
    "SEXP one(void) { return Rf_ScalarInteger(1); }", "SEXP two(void) { return Rf_ScalarInteger(2); }",
    'static const R_CallMethodDef calls[] = {{"one", (DL_FUNC) one, 0}, {NULL, NULL, 0}};',
    "static void set(int *x) { *x = 1; }",
    'static const R_CMethodDef pointers[] = {{"set", (DL_FUNC) set, 1}, {NULL, NULL, 0}};',
    paste0(init, "(DllInfo *dll) {"), sprintf("R_registerRoutines(dll, %s, NULL);", tables), ..., "}"
  )
}

# Changes the files on disk.
apply_edits <- function(findings) {
  edits <- do.call(rbind, findings$edits)
  for (row in order(-edits$column)) {
    edit <- edits[row, ]
    lines <- readLines(edit$file)
    line <- lines[edit$line]
    lines[edit$line] <- paste0(substr(line, 1, edit$column - 1), edit$text, substring(line, edit$endColumn))
    writeLines(lines, edit$file)
  }
}

test_that("a call is reported if and only if R cannot find its routine", {
  skip_on_cran()
  with_variables <- "useDynLib(probe, .registration = TRUE)"
  agrees <- function(message, call, code, namespace = with_variables, file = "src/one.c") {
    files <- list(NAMESPACE = namespace, `R/run.R` = paste("run <- function()", call))
    files[[file]] <- code
    package <- do.call(local_source_package, files)
    found <- checkRoutines(package, "registration")$message
    if (is.null(message)) expect_identical(found, character()) else expect_match(found, message, fixed = TRUE)
    expect_length(found, length(message))
    expect_identical(runs_when_installed(package, "probe:::run()"), is.null(message), label = call)
  }
  forced <- table_of_one("R_forceSymbols(dll, TRUE);")
  closed <- table_of_one("R_useDynamicSymbols(dll, FALSE);")
  agrees(NULL, ".Call(one)", forced)
  agrees("a string may not name", '.Call("one", PACKAGE = "probe")', forced)
  agrees(NULL, '.Call("two")', table_of_one())
  agrees(NULL, ".Call(two)", sub("two", "two_", table_of_one()), "useDynLib(probe, two)")
  agrees("which is not registered", '.Call("two")', closed)
  agrees("makes no such variable", ".Call(one)", closed, "useDynLib(probe)")
  agrees("makes no such variable", ".Call(one)", closed, 'useDynLib(probe, .registration = TRUE, .fixes = "C_")')
  agrees("looks for `R_init_probe`", ".Call(one)", table_of_one(init = "void R_init_other"))
  agrees("C++ linkage", ".Call(one)", table_of_one(), file = "src/one.cpp")
  agrees("registered for .Fortran", '.C("set", 0L)', table_of_one(tables = "NULL, NULL, pointers"))
  agrees("registered for .C", ".Fortran(set, 0L)", table_of_one(tables = "pointers, NULL, NULL"))
  external <- sub("R_registerRoutines.*", "R_registerRoutines(dll, NULL, NULL, NULL, calls);", table_of_one())
  agrees("passes 2 arguments", ".External(one, 1, 2)", external)
})

test_that("the name and linkage of R_init_ are mended", {
  package <- local_source_package(`src/one.cpp` = table_of_one(init = "void R_init_other"))
  apply_edits(checkRoutines(package, "registration"))
  expect_lines(readLines(file.path(package, "src/one.cpp")), 'extern "C" void R_init_probe(DllInfo *dll) {')
  expect_identical(checkRoutines(package, "registration")$message, character())
})

test_that("a stale prototype and count are mended, unless a call relies on them", {
  init <- c(
    "#include <Rinternals.h>", "#include <R_ext/Rdynload.h>", "extern void *first(SEXP,", "  SEXP, SEXP);",
    "int count(void *);", "#define ROW(name, n) {#name, (DL_FUNC) &name, n}",
    "static const R_CallMethodDef calls[] = {ROW(first, 3), {NULL}};",
    'static const R_CMethodDef pointers[] = {{"count",', "  (DL_FUNC) count, 1}, {NULL}};",
    "void R_init_probe(DllInfo *dll) { R_registerRoutines(dll, pointers, calls, NULL, NULL); }"
  )
  routines <- c(
    "#include <Rinternals.h>", "SEXP first(SEXP x, SEXP y) { return x; }",
    "void count(const double *x, int *n) { *n = *x; }"
  )
  package <- local_source_package(`src/init.c` = init, `src/routines.c` = routines)
  apply_edits(checkRoutines(package))
  expect_identical(
    setdiff(readLines(file.path(package, "src/init.c")), init),
    c(
      "extern void *first(SEXP, SEXP)", "  ;", "void count(const double *, int *);",
      "static const R_CallMethodDef calls[] = {ROW(first, 2), {NULL}};", "  (DL_FUNC) count, 2}, {NULL}};"
    )
  )
  expect_identical(checkRoutines(package)$message, character())

  package <- local_source_package(
    `src/init.c` = c(init, "SEXP again(SEXP x) { return first(x, x, x); }"), `src/routines.c` = routines,
    `R/run.R` = 'run <- function() .Call("first", 1, 2, 3)'
  )
  found <- checkRoutines(package)
  expect_identical(vapply(found$edits[found$routine == "first"], nrow, 0L), c(0L, 0L))
})

test_that("declarations survive bitcode, and linking by hand", {
  modules <- lapply(c("int f(int x) { return x; }", "int f(void); int g(void) { return f(); }"), function(code) {
    compileIR(text = code)
  })
  linked <- parseIR(writeBitcode(do.call(linkModules, modules)))
  expect_match(checkRoutines(linked)$message, "with 0 parameters, but takes 1")
})

test_that("a header's prototype is one finding, however many files include it", {
  uses <- function(name) c('#include "f.h"', sprintf("int %s(void) { return f(1); }", name))
  found <- checkRoutines(local_source_package(
    `src/f.h` = "int f(int);", `src/f.c` = "int f(double x) { return x; }", `src/a.c` = uses("a"), `src/b.c` = uses("b")
  ))
  expect_identical(basename(found$file), "f.h")
  expect_identical(basename(found$steps[[1]]$file), c("f.h", "a.c", "b.c", "f.c"))
})

test_that("Fortran is compared with the C, Fortran and R that call it", {
  skip_without_flang()
  found <- checkRoutines(local_source_package(
    `src/defines.f90` = c(
      "subroutine fill(n, x)", "integer :: n", "double precision :: x(n)", "x = 0.5d0", "end",
      "subroutine named(s, n)", "character(*) :: s", "common /shared/ a, b", "n = len(s) + b", "end",
      "double precision function half(n)", "half = n / 2d0", "end"
    ),
    `src/uses.f90` = c(
      "subroutine uses(n, y)", "external named", "common /shared/ a", "call fill(n)", "y = half(n) + a",
      "call apply(named)", "call say('text')", "end"
    ),
    `src/both.c` = c(
      "#include <R.h>", "void F77_NAME(named)(const char *, int *);", "void F77_NAME(fill)(int *, double *);",
      "void F77_SUB(say)(char *s) {}",
      'void both(int *n, double *x) { F77_CALL(named)("a", n); F77_CALL(fill)(n, x); }'
    ),
    `R/run.R` = c(
      'run <- function(n) .Fortran("fill", as.integer(n), double(n))',
      'wrong <- function(n) .Fortran("fill", as.integer(n), integer(n))', 'short <- function() .Fortran("fill", 1L)'
    )
  ))
  expect_setequal(found$message, c(
    ".Fortran() passes integer as argument 2 (`x`), but `fill` reads it as double",
    ".Fortran() passes 1 argument to `fill`, which takes 2",
    "`named` is declared without the length of 1 Fortran string", "`fill` is called with 1 parameter, but takes 2",
    "`half` is called to return a `float`, but returns a `double`",
    "`shared_` is declared with 4 bytes, but has 8 in src/defines.f90"
  ))
})
