# Facts about R on which a claim once was, or easily could be, wrong.

test_that("a callback's data is what the callback makes of it", {
  found <- inferParameters(c_module(c(
    "#include <R_ext/Applic.h>",
    "static double reads(int n, double *par, void *data) { return par[0] - *(double *) data; }",
    "static double writes(int n, double *par, void *data) { return *(double *) data = par[0]; }",
    "static SEXP run(optimfn fn, SEXP x) { double a = 0, b, value; int fail, count;",
    "  nmmin(1, &a, &b, &value, fn, &fail, 0, 0, REAL(x), 1, 0.5, 2, 0, &count, 9); return ScalarReal(value); }",
    "SEXP reader(SEXP x) { return run(reads, x); } SEXP writer(SEXP x) { return run(writes, x); }",
    "double outside(int, double *, void *); SEXP unknown(SEXP x) { return run(outside, x); }"
  )))
  expect_identical(found$written, c(FALSE, TRUE, NA))

  expect_identical(nrow(checkRoutines(c_module(c(
    "static SEXP body(void *call) { return eval((SEXP) call, R_GlobalEnv); }",
    "static SEXP handler(SEXP condition, void *data) { return R_NilValue; }",
    "SEXP attempt(SEXP call) { return R_tryCatchError(body, call, handler, NULL); }",
    "static SEXP work(void *memory) { error(\"no\"); } static void release(void *memory) { free(memory); }",
    "SEXP tidy(void) { void *memory = malloc(8); return R_ExecWithCleanup(work, memory, release, memory); }"
  )))), 0L)
})

test_that("a length that a callback or a pointer's target may change is not claimed", {
  skip_if(getRversion() >= "4.6", "R no longer declares SETLENGTH")
  shorten <- "static SEXP cut(void *x) { SETLENGTH((SEXP) x, 2); return R_NilValue; } static void none(void *x) {}"
  made <- "SEXP f(void) { SEXP x = PROTECT(allocVector(INTSXP, 9));"
  calls <- c("R_ExecWithCleanup(cut, x, none, NULL);", "hook(x);", "outside(cut, x);")
  for (call in calls) {
    declarations <- "SEXP (*hook)(void *) = cut; void outside(SEXP (*)(void *), void *);"
    expect_signatures(paste(shorten, declarations, made, call, "UNPROTECT(1); return x; }"), "f() -> integer")
  }
})

test_that("slots are stored and given as they are, whatever their names", {
  expect_signatures(
    'SEXP f(SEXP x) { return R_do_slot(x, install("comment")); }', 'f(x) -> attr(x, "comment")',
    "SEXP f(SEXP x) { SEXP dim = R_do_slot(x, R_DimSymbol); REAL(dim); return duplicate(dim); }",
    "f(x) -> double[length(dim(x))]",
    "SEXP f(void) { SEXP x = PROTECT(allocS4Object()); R_do_slot_assign(x, R_DimSymbol, ScalarReal(2));
       UNPROTECT(1); return R_do_slot(x, R_DimSymbol); }", "f() -> double[1]"
  )
  dim_slot <- c_module("SEXP f(SEXP x) { return R_do_slot(x, R_DimSymbol); }")
  expect_identical(inferSignatures(dim_slot)$types, list(NA_character_))
})

test_that("a test for overflow, a union and %n are not taken for granted", {
  expect_signatures(
    "SEXP f(SEXP x) { R_xlen_t n = XLENGTH(x) * XLENGTH(x); return (int) n == n ? ScalarInteger(1) : ScalarReal(1); }",
    "f(x) -> integer[1] | double[1]",
    "SEXP f(SEXP x) { int n = XLENGTH(x); return n < 0 ? R_NilValue : ScalarReal(1); }", "f(x) -> NULL | double[1]",
    'SEXP f(void) { int n = 0; char text[9]; snprintf(text, 9, "abc%n", &n); return n ? ScalarReal(1) : R_NilValue; }',
    "f() -> double[1] | NULL",
    "union both { long whole; double real; } *one(void), *other(void);
     SEXP f(void) { union both *a = one(), *b = other(); a->whole = 0; b->real = 1;
       return a->whole ? ScalarReal(1) : R_NilValue; }", "f() -> double[1] | NULL"
  )
})

test_that("conversions and resizing do what R's source says", {
  expect_signatures(
    "SEXP f(SEXP x) { return coerceVector(x, VECSXP); }", "f(x) -> NULL|list",
    "SEXP f(void) { SEXP x = PROTECT(allocVector(VECSXP, 1)); coerceVector(x, EXPRSXP); UNPROTECT(1); return x; }",
    "f() -> (list|expression)[1]",
    "SEXP R_allocResizableVector(SEXPTYPE, R_xlen_t); void R_resizeVector(SEXP, R_xlen_t);
     SEXP f(void) { SEXP x = PROTECT(R_allocResizableVector(REALSXP, 2));
       setAttrib(x, R_NamesSymbol, allocVector(STRSXP, 2)); R_resizeVector(x, 1);
       UNPROTECT(1); return getAttrib(x, R_NamesSymbol); }", "f() -> NULL|character",
    "SEXP f(void) { return S_realloc(NULL, 8, 0, 1) ? ScalarInteger(1) : R_NilValue; }", "f() -> integer[1] | NULL"
  )
})

test_that("a size is spelt as the R code that gives the same number", {
  expect_signatures(
    "SEXP f(SEXP x) { return allocVector(RAWSXP, LENGTH(STRING_ELT(x, 0))); }", 'f(x) -> raw[nchar(x[1], "bytes")]',
    "SEXP f(SEXP x) { return allocVector(RAWSXP, LENGTH(VECTOR_ELT(x, 0))); }", "f(x) -> raw[length(x[[1]])]",
    "SEXP f(SEXP x) { return allocVector(RAWSXP, *(int *) RAW(x)); }", "f(x) -> raw"
  )
})

test_that("R code may set the class of an external pointer", {
  found <- inferSignatures(c_module(c(
    "SEXP f(SEXP setup) { SEXP handle = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, R_NilValue));",
    "  eval(PROTECT(lang2(setup, handle)), R_GlobalEnv); UNPROTECT(2); return handle; }"
  )))
  expect_identical(found$class, list(NA_character_))
})

test_that("a write reaches shared cells and enclosing environments, and a doubtful one is NA", {
  module <- c_module(c(
    "#include <R_ext/Applic.h>",
    "SEXP tail(SEXP x, SEXP names) { SEXP call = PROTECT(lcons(R_NilValue, x));",
    "  setAttrib(call, R_NamesSymbol, names); UNPROTECT(1); return call; }",
    "SEXP child(SEXP env) { setVar(R_NameSymbol, R_NilValue, PROTECT(R_NewEnv(env, FALSE, 0)));",
    "  UNPROTECT(1); return env; }",
    "SEXP evaluated(SEXP env) { eval(R_NameSymbol, env); return R_NilValue; }",
    "SEXP restored(SEXP qr) { double y; int n = 1; F77_CALL(dqrqy)(REAL(qr), &n, &n, &y, &y, &n, &y); return qr; }",
    "SEXP view(SEXP x) { return R_MakeExternalPtr(REAL(x), R_NilValue, x); }",
    "SEXP tag(void) { return TAG(R_MakeExternalPtr(NULL, R_NamesSymbol, R_NilValue)); }",
    "SEXP R_getVarEx(SEXP, SEXP, Rboolean, SEXP);",
    "SEXP or_one(void) { return R_getVarEx(R_NameSymbol, R_GlobalEnv, FALSE, ScalarInteger(1)); }"
  ))
  expect_identical(inferParameters(module)$written, c(TRUE, FALSE, NA, NA, NA, FALSE))
  expect_identical(checkRoutines(module)$routine, "tail")
})
