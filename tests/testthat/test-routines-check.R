test_that("correct idioms are silent, optimised or not", {
  for (level in c(0, 2)) {
    found <- checkRoutines(compileIR(test_path("fixtures", "idioms.c"), optimize = level))
    expect_identical(paste(found$routine, found$line, found$check), character())
  }
})

unprotected <- c(
  "SEXP f(int n) {",
  "  SEXP out = allocVector(REALSXP, n);",
  "  SEXP nms = allocVector(STRSXP, n);",
  "  setAttrib(out, R_NamesSymbol, nms);",
  "  return out; }"
)

test_that("a finding prints with its lines and its fix", {
  expect_identical(capture.output(checkRoutines(c_module(unprotected))), c(
    "<text>:8:14: error: `out` is not protected when allocVector() runs [unprotected-value]",
    "  7 | SEXP out = allocVector(REALSXP, n);   made here",
    "  8 | SEXP nms = allocVector(STRSXP, n);    may collect it",
    "  9 | setAttrib(out, R_NamesSymbol, nms);   used here",
    "Wrap line 7 in PROTECT() and release it after its last use.",
    "",
    "1 finding. 1 function checked, 0 not."
  ))
})

test_that("a comment suppresses one finding, and `checks` selects", {
  count <- function(code, ...) sum(checkRoutines(c_module(code), ...)$check != "suppression")
  on_line <- function(comment) replace(unprotected, 3, paste(unprotected[3], comment))
  expect_identical(count(on_line("// rllvm: ignore unprotected-value")), 0L)
  expect_identical(count(on_line("/* rllvm: ignore null-return, unprotected-value */")), 0L)
  expect_identical(count(append(unprotected, "  // rllvm: ignore unprotected-value", 2)), 0L)
  expect_identical(count(on_line("// rllvm: ignore null-return")), 1L)
  expect_identical(count(on_line('(void) "// rllvm: ignore unprotected-value";')), 1L)
  expect_error(count(unprotected, checks = character()), "No check", class = "rllvm_argument_error")
  expect_identical(count(unprotected, checks = "null-return"), 0L)
  expect_error(count(unprotected, checks = "nul-return"), "is not a check", class = "rllvm_argument_error")
})

test_that("a comment that suppresses nothing is reported, unless its code was not compiled", {
  found <- checkRoutines(c_module(c(
    "SEXP f(SEXP x) { // rllvm: ignore", "  REAL(x)[0] = 1; // rllvm: ignore mutated-argument, nul-return as agreed",
    "#ifdef NEVER", "  PROTECT(x); // rllvm: ignore protect-imbalance", "#endif",
    "  return x; } // rllvm: ignore null-return"
  )))
  expect_identical(unique(found$check), "suppression")
  expect_identical(found$message, c(
    "`rllvm: ignore` names no check", "`nul-return` is not a check",
    "there is no null-return finding to suppress on line 11"
  ))
})

test_that("only code that was not compiled can excuse a missing routine", {
  package <- local_source_package(
    NAMESPACE = 'useDynLib(probe, uno = one, .fixes = "C_")',
    `src/one.c` = c(
      "#include <Rinternals.h>", "SEXP one(SEXP local) { return local; } /* commented */",
      "#ifdef NEVER", "SEXP conditional(void);", "#endif", "void lower_(int *x) {}"
    ),
    `src/other/other.c` = "int elsewhere;",
    `R/calls.R` = c(
      'f <- function() list(.Call(C_uno, 1), .Call("commented"), .Call("local"), .Call("conditional"))',
      'g <- function() list(.Call("elsewhere"), .Fortran("LOWER", 1L), .Call("meant")) # rllvm: ignore registration'
    )
  )
  found <- checkRoutines(package)
  expect_identical(found$routine, c("commented", "local"))
  expect_identical(attr(found, "notAnalysed")$routine, c("conditional", "elsewhere"))
  expect_identical(inferSignatures(package)$name, c("one", "lower"))
})

test_that("a fault in a helper is reported once, however many routines call it", {
  found <- checkRoutines(c_module(c(
    paste("static", unprotected[1]), unprotected[-1],
    "static SEXP leaky(SEXP x) { PROTECT(x); if (isNull(x)) return x; UNPROTECT(1); return x; }",
    "SEXP a(SEXP x) { f(1); return leaky(x); } SEXP b(SEXP x) { f(2); return leaky(x); }"
  )))
  expect_identical(paste(found$check, found$routine), c("unprotected-value f", "protect-imbalance a"))
})

test_that("what cannot be followed is listed apart", {
  found <- checkRoutines(c_module("int count(void); SEXP f(SEXP x) { PROTECT(x); UNPROTECT(count()); return x; }"))
  expect_identical(nrow(found), 0L)
  expect_identical(attr(found, "notAnalysed")$routine, "f")
})

test_that("tables, definitions and R code are compared, at the user's own paths", {
  package <- local_source_package(
    name = "it's {a} pròbe",
    NAMESPACE = 'useDynLib(probe, .registration = TRUE, .fixes = "C_")',
    `src/init.c` = c(
      "#include <Rinternals.h>", "#include <R_ext/Rdynload.h>",
      "SEXP one(SEXP x) { return x; } SEXP two(SEXP x, SEXP y) { return x; } SEXP loose(SEXP x) { return x; }",
      "void plain(int *x) {} SEXP third(SEXP args) { return CADDDR(args); }",
      "static R_NativePrimitiveArgType types[] = {REALSXP};",
      "static const R_CallMethodDef calls[] = {",
      '  {"one", (DL_FUNC) one, 1},',
      '  {"two", (DL_FUNC) two, 3},',
      '  {"as_call", (DL_FUNC) plain, 1},',
      "#ifdef _WIN32", '  {"windows", (DL_FUNC) one, 1},', "#endif",
      "  {NULL, NULL, 0}};",
      'static const R_CMethodDef cs[] = {{"plain", (DL_FUNC) plain, 1, types}, {NULL, NULL, 0}};',
      'static const R_ExternalMethodDef externals[] = {{"third", (DL_FUNC) third, 2}, {NULL, NULL, 0}};',
      "void R_init_probe(DllInfo *dll) { R_registerRoutines(dll, cs, calls, NULL, externals); }"
    ),
    `R/calls.R` = c(
      "fine <- function(x, ...) list(.Call(C_one, x), .Call(C_one, ...), .Call(C_two, x, x), .Call(x))",
      "extra <- function(x) .Call(C_one, x, x)",
      "unknown <- function(x) .Call(C_none, x)",
      'other <- function(x) .C("one", x, PACKAGE = "probe")',
      "unlisted <- function(x) .Call(C_loose, x)",
      "elsewhere <- function(x) list(.Call(C_windows, x), .Call('theirs', x, PACKAGE = 'stats'))"
    )
  )
  found <- checkRoutines(package)
  expect_identical(found$file, file.path(package, rep(c("R/calls.R", "src/init.c"), c(4, 4))))
  expect_identical(found$line, c(2:5, 8L, 9L, 14L, 15L))
  expect_identical(found$message, c(
    ".Call() passes 2 arguments to `one`, which takes 1",
    ".Call() calls `none`, which the package neither registers nor defines",
    ".C() calls `one`, which is a .Call routine",
    ".Call() uses `C_loose`, but `loose` is not registered",
    "`two` is registered for .Call with 3 arguments, but takes 2",
    "`as_call` is registered for .Call but its parameter 1 is not a SEXP",
    "`plain` is registered for .C with argument 1 as double, but declares it `int *`",
    "`third` is registered for .External with 2 arguments, but reads argument 3"
  ))
  expect_identical(attr(found, "notAnalysed")$routine, "windows")
  expect_output(print(found), "it's {a} pr", fixed = TRUE)
})

test_that("the example package is clean", {
  expect_output(print(checkRoutines(example_package())), "^No findings. [0-9]+ functions checked, 0 not.$")
})

test_that("faults with one cause are one finding, and accepting one place hides no other", {
  user <- "SEXP %s(SEXP x) { void *work = R_Calloc(9, int); need_data(x); R_Free(work); return x; }"
  module <- c_module(c(
    'void need_data(SEXP x) { if (length(x) == 0) error("empty"); }', sprintf(user, c("one", "two", "three"))
  ))
  found <- checkRoutines(module)
  expect_identical(found$routine, "one")
  expect_match(found$message, "the same cause shows in 2 more places$")
  expect_identical(tail(found$steps[[1]]$note, 3), c(
    "the jump starts here", "the same cause, in two()", "the same cause, in three()"
  ))
  expect_identical(tail(found$steps[[1]]$line, 3) - length(c_headers), c(1L, 3L, 4L))
  expect_identical(checkRoutines(module, ignore = "leak-on-error(one)")$routine, "two")
  expect_identical(checkRoutines(module$three)$routine, "three")
})

test_that("a count that a large helper leaves is a fault only if none of its exits would do", {
  found <- checkRoutines(c_module(c(
    "static void parts(SEXP x, double **p0, double **p1, double **p2, double **p3) {",
    sprintf("if (p%1$d) *p%1$d = REAL(PROTECT(duplicate(VECTOR_ELT(x, %1$d))));", 0:3),
    sprintf("for (int i = 0; i < LENGTH(x); i++) if (isNull(VECTOR_ELT(x, i))) PrintValue(ScalarInteger(%d));", 0:7),
    "}",
    sprintf("SEXP f%1$d(SEXP x) { double *a; parts(x, &a, &a, &a, &a); UNPROTECT(%1$d); return x; }", 4:5)
  )))
  expect_identical(found$routine, "f5")
  expect_identical(attr(found, "notAnalysed")$routine, "f4")
})
