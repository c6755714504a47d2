test_that("constructors, PROTECT, branches and selections give their types at every level", {
  expect_signatures(
    levels = 0:3,
    "SEXP f(void) { SEXP v = PROTECT(allocVector(REALSXP, 10)); UNPROTECT(1); return v; }",
    "f() -> double[10]",
    "SEXP f(SEXP x) { return ScalarLogical(asInteger(x) > 0); }",
    "f(x) -> logical[1]",
    'SEXP f(void) { return mkString("a"); }',
    "f() -> character[1]",
    "SEXP f(SEXP x) { return R_NilValue; }",
    "f(x) -> NULL",
    "SEXP f(SEXP x) { if (asLogical(x)) return allocVector(RAWSXP, 2);\n return ScalarInteger(1); }",
    "f(x) -> raw[2] | integer[1]",
    "SEXP f(SEXP x) { return coerceVector(x, STRSXP); }",
    "f(x) -> character[length(x)]",
    "SEXP f(SEXP x) { return lang2(R_QuoteSymbol, x); }",
    "f(x) -> language",
    'SEXP f(SEXP x) { error("always"); }',
    "f(x) -> never returns"
  )
})

test_that("a type chosen at run time gives each choice at every level", {
  code <- c(
    "SEXP pick(SEXP x) { return allocVector(asLogical(x) ? INTSXP : STRSXP, 1); }",
    "SEXP table(SEXP x) { SEXPTYPE t; switch (asInteger(x)) {",
    "  case 0: t = LGLSXP; break; case 1: t = RAWSXP; break; case 2: t = VECSXP; break; case 3: t = INTSXP; break;",
    '  default: error("no"); } return allocVector(t, 1); }',
    "SEXP guard(SEXP x) { int t = TYPEOF(x);",
    '  if (t != LGLSXP && t != INTSXP && t != REALSXP && t != RAWSXP) error("no"); return duplicate(x); }'
  )
  for (level in 0:3) {
    expect_identical(inferSignatures(c_module(code, optimize = level))$types, list(
      c("integer", "character"), c("logical", "integer", "raw", "list"), c("logical", "integer", "double", "raw")
    ))
  }
})

test_that("type guards narrow a returned argument", {
  expect_signatures(
    levels = c(0, 2),
    'SEXP f(SEXP x) { if (!isReal(x)) error("no"); return x; }',
    "f(x: double) -> x",
    'SEXP f(SEXP x) { switch (TYPEOF(x)) { case INTSXP: case STRSXP: return x; default: error("no"); } }',
    "f(x: integer|character) -> x",
    "SEXP f(SEXP x) { REAL(x)[0] = 1; return x; }",
    "f(x: double) -> x"
  )
})

test_that("helpers are followed, with the types and objects that they are passed", {
  big <- strrep("Rprintf(\"%d\", rand());", 400)
  expect_signatures(
    levels = c(0, 2),
    "static SEXP make(SEXPTYPE t, int n) { return allocVector(t, n); } SEXP f(void) { return make(CPLXSXP, 4); }",
    "f() -> complex[4]",
    paste("static SEXP large(SEXPTYPE t, int n) {", big, "return allocVector(t, n + 1); }",
          "SEXP f(SEXP x) { large(LGLSXP, 0); return large(RAWSXP, 4); }"),
    "f(x) -> raw[5]",
    "static void fill(SEXP *out) { *out = ScalarReal(1); } SEXP f(void) { SEXP v; fill(&v); return v; }",
    "f() -> double[1]",
    'static void stop(void) { error("no"); } SEXP f(SEXP x) { if (isString(x)) return x; stop(); return R_NilValue; }',
    "f(x: character) -> x",
    "static SEXP down(int n) { return n > 0 ? down(n - 1) : ScalarInteger(n); }
     SEXP f(SEXP n) { return down(asInteger(n)); }",
    "f(n) -> integer[1]"
  )
})

test_that("helpers are followed across files", {
  files <- withr::local_tempfile(fileext = ".c")
  files[2] <- withr::local_tempfile(fileext = ".c")
  writeLines(c("#include <Rinternals.h>", "SEXP pair(int t) { return allocVector(t, 2); }"), files[1])
  writeLines(c("#include <Rinternals.h>", "SEXP pair(int);", "SEXP f(void) { return pair(STRSXP); }"), files[2])
  found <- inferSignatures(files)
  expect_identical(found$signature, "f() -> character[2]")
  expect_identical(c(basename(found$file), found$line), c(basename(files[2]), "3"))
})

test_that("what cannot be derived is NA, with the reason", {
  found <- inferSignatures(c_module(c(
    "SEXP same(SEXP x) { return x; }",
    "SEXP run(SEXP call) { return eval(call, R_GlobalEnv); }",
    "SEXP elsewhere(void); SEXP foreign(SEXP x) { return isNull(x) ? x : elsewhere(); }",
    "static SEXP kept; SEXP keep(SEXP x) { SEXP old = kept; kept = x; return old; }",
    "#include <setjmp.h>",
    "SEXP jump(void) { jmp_buf to; if (setjmp(to)) return R_NilValue; return ScalarReal(1); }"
  )))
  expect_identical(found$types, rep(list(NA_character_), 5))
  expect_identical(found$length, rep(NA_real_, 5))
  causes <- c("may be x", "eval() at <text>:7", "elsewhere()", "`kept`", "setjmp")
  for (row in seq_along(causes)) expect_match(found$reason[row], causes[row], fixed = TRUE)
})

test_that("changes that an optimistic analysis would miss are seen", {
  found <- inferSignatures(c_module(c(
    "void SET_TYPEOF(SEXP, int);",
    "SEXP retyped(void) { SEXP v = allocList(2); SET_TYPEOF(v, LANGSXP); return v; }",
    "SEXP empty(SEXP n) { return allocVector(LISTSXP, asInteger(n)); }",
    "SEXP later(SEXP n) { SEXP v = R_NilValue; for (int i = 0; i < asInteger(n); i++) if (i == 500) v = ScalarReal(1);",
    "  return v; }",
    "void set(int *); SEXP flagged(void) { int flag = 0; set(&flag); return flag ? mkString(\"a\") : R_NilValue; }",
    "SEXP null(SEXP x) { return asLogical(x) ? ScalarReal(1) : NULL; }"
  )))
  expect_identical(found$types, list(
    "language", c("NULL", "pairlist"), c("NULL", "double"), c("NULL", "character"), c("NULL", "double")
  ))
})

test_that("registered routines are found with their names and interfaces", {
  found <- inferSignatures(c_module(c(
    "static SEXP one(SEXP x) { return ScalarInteger(1); }",
    "static SEXP many(SEXP args) { return mkString(\"a\"); }",
    "static void fill(double *x) { *x = 1; }",
    "SEXP unregistered(SEXP x) { return x; }",
    "void solve_(double *);",
    'static const R_CallMethodDef calls[] = {{"C_one", (DL_FUNC) one, 1}, {NULL, NULL, 0}};',
    'static R_CMethodDef plain[] = {{"fill", (DL_FUNC) fill, 1}, {NULL, NULL, 0}};',
    'static R_FortranMethodDef fortran[] = {{"solve", (DL_FUNC) solve_, 1}, {NULL, NULL, 0}};',
    "void R_init_p(DllInfo *dll) {",
    '  R_ExternalMethodDef external[] = {{"many", (DL_FUNC) many, -1}, {NULL, NULL, 0}};',
    "  R_registerRoutines(dll, plain, calls, fortran, external); }"
  )))
  expect_identical(found$routine, c("one", "many", "fill", "solve_"))
  expect_identical(found$name, c("C_one", "many", "fill", "solve"))
  expect_identical(found$interface, c(".Call", ".External", ".C", ".Fortran"))
  expect_identical(found$length, c(1, 1, NA, NA))
})

test_that("a bare module's routines are the external functions of SEXPs, with or without debug info", {
  module <- c_module(c(
    "static SEXP hidden(SEXP x) { return x; }",
    "SEXP routine(SEXP x) { return duplicate(hidden(x)); }",
    "SEXP sized(int n) { return allocVector(INTSXP, n); }",
    "double *data(SEXP x) { return REAL(x); }",
    "char *buffer(char *x) { return malloc(3); }"
  ))
  before <- as(module, "character")
  expect_identical(inferSignatures(module)$routine, "routine")
  expect_identical(inferSignatures(module$sized)$signature, "sized(n) -> integer[n]")
  expect_identical(as(module, "character"), before)
  stripDebugInfo(module)
  expect_identical(inferSignatures(module)$routine, "routine")
})

test_that("a user's API table describes a foreign library", {
  module <- c_module("SEXP elsewhere(int); SEXP f(void) { return elsewhere(3); }")
  table <- withr::local_tempfile(lines = "elsewhere\tcollects\tfresh type=raw length=$1\t-")
  expect_identical(inferSignatures(module)$signature, "f() -> ?")
  withr::local_options(Rllvm.api = table)
  expect_identical(inferSignatures(module)$signature, "f() -> raw[3]")
  writeLines("elsewhere\tcollects\tfresh type=real\t-", table)
  expect_error(inferSignatures(module), "line 1: `real` is not a type", class = "rllvm_api_table_error")
})

test_that("signatures print as text, and columns as a data frame", {
  found <- inferSignatures(c_module("SEXP f(SEXP x) { return ScalarReal(1); } SEXP g(SEXP x) { return eval(x, x); }"))
  expect_identical(
    capture.output(found),
    c("f(x) -> double[1]", "g(x) -> ?", "    # the result comes from eval() at <text>:6")
  )
  expect_output(print(found["routine"]), "routine\n1 +f")
  expect_output(print(found[0, ]), "No routines")
})

test_that("long chains of blocks and of helpers are followed", {
  n <- 10000
  helpers <- sprintf("define internal ptr @h%d() { %%r = call ptr @h%d() ret ptr %%r }", 1:n, 0:(n - 1))
  blocks <- sprintf("b%d: %%c%d = call i1 @coin() br i1 %%c%d, label %%b%d, label %%stop", 1:n, 1:n, 1:n, 2:(n + 1))
  module <- parseIR(asText = TRUE, c(
    "declare ptr @Rf_allocVector(i32, i64) declare i1 @coin()",
    "define internal ptr @h0() { %r = call ptr @Rf_allocVector(i32 14, i64 2) ret ptr %r }", helpers,
    sprintf("define ptr @f() { %%r = call ptr @h%d() br label %%b1", n), blocks,
    sprintf("b%d: ret ptr %%r stop: unreachable }", n + 1)
  ))
  expect_identical(inferSignatures(module)$signature, "f() -> double[2]")
})

test_that("an unknown alternative prints its reason", {
  module <- c_module(c(
    "SEXP elsewhere(void);",
    "SEXP f(SEXP x, SEXP n) { if (asInteger(n) > 1) return x;",
    "  if (asInteger(n)) return elsewhere(); return R_NilValue; }"
  ))
  expect_output(print(inferSignatures(module)), "[?] [|] NULL\n +# the result comes from elsewhere")
})
