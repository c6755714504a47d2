# What is known through globals, constant tables and callbacks.

types_of <- function(code) {
  found <- inferSignatures(c_module(code))
  stats::setNames(vapply(found$types, paste, "", collapse = "|"), found$routine)
}

test_that("a global has the types of all that is stored in it", {
  types <- types_of("
    static SEXP yes, either, given, lent, call; static struct { SEXP whole; double scale; } empty;
    void lend(SEXP *), (SET_TYPEOF)(SEXP, int);
    void load(SEXP x) {
      yes = ScalarLogical(1); either = ScalarReal(1); given = x; lent = ScalarReal(1); lend(&lent);
      empty.whole = allocVector(INTSXP, 0); empty.scale = 2; call = allocList(2);
    }
    void unload(void) { either = R_NilValue; yes = NULL; }
    static SEXP the_call(void) { return call; }
    void retype(void) { SET_TYPEOF(the_call(), LANGSXP); }
    SEXP shared;
    void share(void) { shared = ScalarReal(1); }
    SEXP get_yes(void) { return yes; }
    SEXP get_either(void) { return either; }
    SEXP get_field(void) { return empty.whole; }
    SEXP get_given(void) { return given; }
    SEXP get_lent(void) { return lent; }
    SEXP get_call(void) { return call; }
    SEXP get_shared(void) { return shared; }
    SEXP first_time(void) { return yes ? ScalarInteger(1) : ScalarReal(1); }")
  known <- c(get_yes = "logical", get_either = "NULL|double", get_field = "integer", first_time = "integer|double")
  expect_identical(types[names(known)], known)
  expect_identical(unname(types[c("get_given", "get_lent", "get_call", "get_shared")]), rep("NA", 4))
})

test_that("names are known from a global, unless something changes them there", {
  found <- inferSignatures(c_module("
    static SEXP fixed, changed, word;
    static SEXP pair(void) {
      SEXP x = allocVector(STRSXP, 2); R_PreserveObject(x);
      SET_STRING_ELT(x, 0, mkChar(\"a\")); SET_STRING_ELT(x, 1, mkChar(\"b\"));
      return x;
    }
    void load(void) { fixed = pair(); changed = pair(); word = PRINTNAME(install(\"w\")); }
    void rename_first(void) { SET_STRING_ELT(changed, 0, mkChar(\"z\")); }
    static SEXP named(SEXP names, int n) {
      SEXP out = PROTECT(allocVector(VECSXP, n)); setAttrib(out, R_NamesSymbol, names); UNPROTECT(1);
      return out;
    }
    SEXP from_fixed(void) { return named(fixed, 2); }
    SEXP from_changed(void) { return named(changed, 2); }
    SEXP from_word(void) { SEXP out = named(PROTECT(ScalarString(word)), 1); UNPROTECT(1); return out; }"))
  expect_identical(found$names[startsWith(found$routine, "from")], list(c("a", "b"), NA_character_, "w"))
})

test_that("calls through pointers and tables, and the results of callbacks, are followed", {
  types <- types_of("
    static SEXP whole(void *x) { return ScalarInteger(1); }
    static SEXP real(void *x) { return ScalarReal(1); }
    static SEXP failed(SEXP condition, void *x) { return mkString(\"no\"); }
    static void tidy(void *x) {}
    static SEXP (*const table[])(void *) = {whole, real};
    static SEXP (*hook)(void *) = whole;
    void rehook(void) { hook = real; }
    SEXP by_table(SEXP i) { return table[asInteger(i)](NULL); }
    SEXP by_hook(void) { return hook(NULL); }
    SEXP cleaned(SEXP x) { return R_ExecWithCleanup(whole, x, tidy, NULL); }
    SEXP caught(SEXP x) { return R_tryCatchError(real, x, failed, NULL); }")
  known <- c(by_table = "integer|double", by_hook = "integer|double", cleaned = "integer", caught = "double|character")
  expect_identical(types[names(known)], known)
})

test_that("a count of objects that a loop protects is followed", {
  found <- checkRoutines(c_module("SEXP each(SEXP x, SEXP count) {
    int n = asInteger(count);
    for (int i = 0; i < n; i++) PROTECT(coerceVector(VECTOR_ELT(x, i), INTSXP));
    UNPROTECT(n);
    return x;
  }"))
  expect_identical(c(nrow(found), nrow(attr(found, "notAnalysed"))), c(0L, 0L))
})
