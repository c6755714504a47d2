large <- strrep('Rprintf("%d", rand());', 400)

test_that("names are found however they are set", {
  expect_signatures(
    levels = c(0, 2),
    'SEXP f(SEXP x) { const char *names[] = {"a", "b", ""}; SEXP v = PROTECT(mkNamed(VECSXP, names));
       SET_VECTOR_ELT(v, 0, ScalarReal(1)); SET_VECTOR_ELT(v, 1, x); UNPROTECT(1); return v; }',
    "f(x) -> list(a = double[1], b = x)",
    'SEXP f(void) { SEXP v = PROTECT(allocVector(VECSXP, 2)), names = allocVector(STRSXP, 2);
       setAttrib(v, R_NamesSymbol, names); SET_STRING_ELT(names, 0, mkChar("a")); SET_STRING_ELT(names, 1, mkChar("b"));
       UNPROTECT(1); return v; }',
    "f() -> list(a = NULL, b = NULL)",
    'static const char *table[] = {"a", "b", "c"};
     SEXP f(void) { SEXP v = PROTECT(allocVector(VECSXP, 3)), names = PROTECT(allocVector(STRSXP, 3));
       for (int i = 0; i < 3; i++) { SET_STRING_ELT(names, i, mkChar(table[i])); SET_VECTOR_ELT(v, i, mkString("")); }
       namesgets(v, names); UNPROTECT(2); return v; }',
    "f() -> list(a = character[1], b = character[1], c = character[1])",
    'SEXP f(void) { const char *names[] = {"a", "b", ""}; SEXP v = PROTECT(mkNamed(VECSXP, names));
       SET_STRING_ELT(getAttrib(v, R_NamesSymbol), 1, mkChar("c")); UNPROTECT(1); return v; }',
    "f() -> list(a = NULL, c = NULL)"
  )
})

test_that("classes, nested lists and sizes are shown in terms of the arguments", {
  expect_signatures(
    levels = c(0, 2),
    'SEXP f(void) { SEXP v = PROTECT(ScalarReal(1)); classgets(v, mkString("dist")); UNPROTECT(1); return v; }',
    "f() -> <dist> double[1]",
    'SEXP f(void) { return R_do_new_object(R_do_MAKE_CLASS("track")); }',
    "f() -> <track> ?",
    "SEXP f(SEXP x) { return allocVector(REALSXP, length(x)); }",
    "f(x) -> double[length(x)]",
    "SEXP f(SEXP x, SEXP n) { return allocMatrix(REALSXP, nrows(x), asInteger(n)); }",
    "f(x, n) -> double[nrow(x), n]",
    "SEXP f(SEXP x) { return duplicate(x); }",
    "f(x) -> typeof(x)[length(x)]",
    "SEXP f(SEXP x) { return allocVector(RAWSXP, asLogical(x)); }",
    "f(x) -> raw[as.logical(x)]",
    paste("static SEXP inner(int n) {", large, "SEXP v = PROTECT(allocVector(VECSXP, 1));
             SET_VECTOR_ELT(v, 0, allocVector(INTSXP, n + 1)); UNPROTECT(1); return v; }
           SEXP f(SEXP x) { SEXP v = PROTECT(allocVector(VECSXP, 2)); SET_VECTOR_ELT(v, 1, inner(length(x)));
             UNPROTECT(1); return v; }"),
    "f(x) -> list(NULL, list(integer[length(x) + 1]))"
  )
})

test_that("the columns hold what is the same on every path", {
  found <- inferSignatures(c_module(c(
    'static const char *names[] = {"a", "b", ""};',
    "SEXP same(SEXP x) { SEXP v = PROTECT(mkNamed(VECSXP, names)); SET_VECTOR_ELT(v, 1, x);",
    "  SET_VECTOR_ELT(v, 0, asLogical(x) ? ScalarReal(1) : ScalarInteger(1)); UNPROTECT(1); return v; }",
    "SEXP differs(SEXP x) { SEXP v = PROTECT(mkNamed(VECSXP, names + (asLogical(x) == 1)));",
    '  if (isReal(x)) classgets(v, mkString("c")); UNPROTECT(1); return v; }'
  )))
  expect_identical(found$names, list(c("a", "b"), NA_character_))
  expect_identical(found$class, list(character(), NA_character_))
  expect_identical(found$elements, list(c("integer|double", NA), NA_character_))
})

test_that("R's own adjustments to what it is given are allowed for", {
  expect_signatures(
    levels = c(0, 2),
    'SEXP f(void) { SEXP v = PROTECT(allocVector(REALSXP, 3)); setAttrib(v, R_NamesSymbol, mkString("padded"));
       return getAttrib(v, R_NamesSymbol); }',
    "f() -> NULL|character",
    "SEXP f(void) { SEXP v = PROTECT(ScalarReal(1)); setAttrib(v, R_ClassSymbol, allocVector(STRSXP, 0));
       return getAttrib(v, R_ClassSymbol); }",
    "f() -> NULL|character",
    "SEXP f(SEXP maybe_null) { return allocVector(RAWSXP, length(lengthgets(maybe_null, 3))); }",
    "f(maybe_null) -> raw",
    "SEXP f(SEXP maybe_call) { return coerceVector(maybe_call, EXPRSXP); }",
    "f(maybe_call) -> expression"
  )
})

test_that("the names of a one-dimensional array go and stay with its dimnames", {
  found <- inferSignatures(c_module(c(
    "SEXP stay(SEXP x) { SEXP v = PROTECT(duplicate(x)); REAL(v); setAttrib(v, R_NamesSymbol, R_NilValue); return v; }",
    "SEXP go(void) { SEXP v = PROTECT(ScalarReal(1)); setAttrib(v, R_DimSymbol, ScalarInteger(1));",
    '  setAttrib(v, R_NamesSymbol, mkString("a")); setAttrib(v, R_DimSymbol, R_NilValue); return v; }'
  )))
  expect_identical(found$names, list(NA_character_, NA_character_))
})

test_that("changes made through another route to the object are seen", {
  found <- inferSignatures(c_module(c(
    'static SEXP kept; static void mark(void) { classgets(kept, mkString("a")); } void (*hook)(void) = mark;',
    "SEXP hooked(void) { SEXP v = kept = PROTECT(ScalarReal(1)); hook(); return v; }",
    "SEXP ATTRIB(SEXP);",
    "SEXP retagged(void) { SEXP v = PROTECT(ScalarReal(1)); namesgets(v, mkString(\"a\"));",
    "  SET_TAG(ATTRIB(v), R_ClassSymbol); return v; }",
    "SEXP nested(void) { SEXP v = PROTECT(allocVector(VECSXP, 1)), inner = PROTECT(allocVector(VECSXP, 1));",
    "  SEXP leaf = ScalarReal(1); SET_VECTOR_ELT(inner, 0, leaf); SET_VECTOR_ELT(v, 0, inner);",
    '  classgets(VECTOR_ELT(VECTOR_ELT(PROTECT(duplicate(v)), 0), 0), mkString("copy")); return leaf; }',
    "void SETLENGTH(SEXP, R_xlen_t);",
    "SEXP shortened(void) { SEXP v = kept = PROTECT(allocVector(REALSXP, 4)); R_CheckUserInterrupt();",
    "  SETLENGTH(kept, 2); return v; }"
  )))
  expect_identical(found$class[1:3], rep(list(NA_character_), 3))
  expect_identical(found$length, c(1, 1, 1, NA))
})

test_that("an argument whose parts were handed to a copy is not proven unchanged when they are written", {
  found <- inferParameters(c_module(c(
    "SEXP levels(SEXP x) { SEXP v = PROTECT(ScalarInteger(1)); copyMostAttrib(x, v);",
    '  SET_STRING_ELT(getAttrib(v, R_LevelsSymbol), 0, mkChar("a")); return v; }',
    "SEXP elements(SEXP x) { SEXP v = PROTECT(allocVector(VECSXP, 1)); copyVector(v, x);",
    "  REAL(VECTOR_ELT(v, 0))[0] = 1; return v; }",
    "SEXP untouched(SEXP x) { SEXP v = PROTECT(ScalarReal(1)); copyMostAttrib(x, v); REAL(v)[0] = 2; return v; }"
  )))
  expect_identical(found$written, c(NA, NA, FALSE))
})

test_that("callbacks, and helpers that are given one object twice, may change it", {
  found <- inferSignatures(c_module(c(
    'static SEXP kept; static void mark(void *data) { classgets(kept, mkString("a")); }',
    "SEXP called_back(void) { SEXP v = kept = PROTECT(ScalarReal(1)); R_ToplevelExec(mark, NULL); return v; }",
    paste("static int rows(SEXP a, SEXP b) {", large, "setAttrib(a, R_DimSymbol, R_NilValue); return nrows(b); }"),
    "SEXP twice(void) { SEXP m = PROTECT(allocMatrix(REALSXP, 2, 3)); return allocVector(RAWSXP, rows(m, m)); }"
  )))
  expect_identical(found$class[[1]], NA_character_)
  expect_identical(found$length, c(1, NA))
})

test_that("a copy of an environment is the environment", {
  expect_signatures('SEXP f(SEXP x) { if (!isEnvironment(x)) error("no"); return duplicate(x); }',
                    "f(x: environment) -> x")
})

test_that("names that are not UTF-8 are unknown", {
  found <- inferSignatures(c_module(
    'SEXP f(void) { return namesgets(PROTECT(ScalarReal(1)), ScalarString(mkCharCE("\\xe9", CE_LATIN1))); }'
  ))
  expect_identical(found$names, list(NA_character_))
})
