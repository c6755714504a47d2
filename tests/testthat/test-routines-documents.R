routines <- c(
  "#define R_NO_REMAP", "#include <Rinternals.h>",
  "SEXP length(SEXP x) { return Rf_ScalarInteger(Rf_length(x)); }",
  "SEXP listed(SEXP args) { return CADR(args); }",
  "void row_sums(const double *x, int *n, int *p, double *sums) {",
  "  for (int i = 0; i < *n; i++) for (int j = 0; j < *p; j++) sums[i] += x[i + j * *n];", "}",
  "void negate(int *flag) { *flag = !*flag; }"
)
calls <- c(
  'size <- function(x) .Call("length", x)', 'head <- function(...) .External("listed", ...)',
  'sums <- function(x) .C("row_sums", as.double(x), 2L, 3L, sums = double(2))$sums',
  'negate <- function(flag) .C("negate", flag)[[1]]'
)

test_that("the registration code has true prototypes, and the package works with it", {
  package <- local_source_package(`src/routines.c` = routines, `R/calls.R` = calls)
  code <- expect_no_warning(registrationCode(package))
  expect_snapshot_output(print(code))
  writeLines(code, file.path(package, "src", "init.c"))
  expect_identical(checkRoutines(package, c("registration", "declaration-mismatch"))$message, character())
  expect_identical(setdiff(code, registrationCode(package)), character())
  skip_on_cran()
  expect_true(runs_when_installed(package, paste(
    "with(asNamespace('probe'), stopifnot(size(1:3) == 3, head(4, 5) == 4, sums(1:6) == c(9, 12), negate(FALSE),",
    "negate(1L) == 0, lengths(getDLLRegisteredRoutines('probe')) == c(2, 1, 0, 1)))"
  )))
})

test_that("Fortran routines are registered with their types, and described", {
  skip_without_flang()
  package <- local_source_package(
    `src/fill.f90` = c(
      "subroutine fill(n, p, x)", "integer :: n, p", "double precision :: x(n, p)", "do j = 1, p", "do i = 1, n",
      "x(i, j) = i", "end do", "end do", "end"
    ),
    `R/fill.R` = 'fill <- function(n) .Fortran("FILL", as.integer(n), 1L, x = double(n))$x'
  )
  code <- registrationCode(package)
  expect_lines(code, c(
    "extern void F77_NAME(fill)(int *, int *, double *);",
    "static R_NativePrimitiveArgType fill_fortran_types[] = {INTSXP, INTSXP, REALSXP};"
  ))
  expect_lines(routineReference(package), "| 3 | `x` | double | yes | `n * p` | double |")
  writeLines(code, file.path(package, "src", "init.c"))
  skip_on_cran()
  expect_true(runs_when_installed(package, "stopifnot(probe:::fill(2) == 1:2)"))
})

test_that("the registration code says what it leaves to the user, and breaks no call", {
  package <- local_source_package(
    `src/routines.c` = c(
      routines, "#include <R_ext/Rdynload.h>", "static SEXP own(void) { return R_NilValue; }",
      'static const R_CallMethodDef calls[] = {{"own", (DL_FUNC) own, 0}, {NULL}};',
      "void R_init_probe(DllInfo *dll) {", "R_registerRoutines(dll, NULL, calls, NULL, NULL);",
      'R_RegisterCCallable("probe", "own", (DL_FUNC) own);', "}"
    ),
    `R/calls.R` = c('.Call("gone */")', '.Call("length", 1, 2)', "any <- function(name) .Call(name)")
  )
  expect_warning(code <- registrationCode(package), "`own` is left out", class = "rllvm_registration_warning")
  expect_lines(code, c(
    "/* TODO: `gone * /` is left out, because no compiled file defines it. */",
    "/* TODO: The present R_init_probe() does more than register: copy the rest here. */",
    '    {"length", (DL_FUNC) &length, -1},', "    R_useDynamicSymbols(dll, TRUE);"
  ))
})

test_that("only a package has registration code", {
  expect_error(registrationCode(compileIR(text = "int x;")), "must be a package", class = "rllvm_argument_error")
})

test_that("the reference gives each routine's contract and callers", {
  package <- local_source_package(`src/routines.c` = routines, `R/calls.R` = calls)
  expect_snapshot_output(print(routineReference(package)))
})

test_that("a least length is claimed only for what every call reaches", {
  least <- function(body) {
    code <- sprintf("SEXP f(SEXP x, SEXP y) { int n = length(y); double s = 0; %s return ScalarReal(s); }", body)
    row <- grep("^[|] 1 ", routineReference(c_module(code)), value = TRUE)
    trimws(strsplit(row, "|", fixed = TRUE)[[1]][6])
  }
  expect_identical(least("for (int i = 0; i < n; i++) s += REAL(x)[2 * i];"), "`2 * length(y) - 1`")
  expect_identical(least("for (int i = n - 1; i >= 0; i--) s += REAL_ELT(x, i);"), "`length(y)`")
  expect_identical(least("for (int i = 0; i < n; i++) if (s < 1) s += REAL(x)[i];"), "?")
  expect_identical(least("for (int i = 0; i < n; i++) { s += REAL(x)[i]; if (s > 1) break; }"), "?")
  expect_identical(least("for (int i = 0; i < n; i += 2) s += REAL(x)[i];"), "?")
  expect_identical(least("if (n > 5) for (int i = 0; i < n; i++) s += REAL(x)[i];"), "?")
  expect_identical(least("for (int i = 0; i < n; i++) for (int j = i + 1; j < n; j++) s += REAL(x)[i];"), "?")
})

test_that("names from the source stay text in the reference", {
  package <- local_source_package(
    `src/routines.c` = routines, `R/calls.R` = '"<b>`|*\n# x" <- function(x) .Call("length", x)'
  )
  callers <- grep("^- ", routineReference(package), value = TRUE)
  expect_identical(callers, "- `` <b>`|* # x() `` at `R/calls.R:2`")
})
