# Each case is C code that defines `f`, with a letter for each of its parameters: written (`W`), proven not to be (`r`)
# or unknown (`?`). A `*` stands for any answer but "proven not to be". Names that end in `_` are private to a case.
expect_written <- function(..., levels = c(0, 2)) {
  cases <- matrix(c(...), nrow = 2)
  names <- paste0("f", seq_len(ncol(cases)))
  code <- mapply(function(code, name) gsub("_\\b", name, gsub("\\bf\\(", paste0(name, "("), code)), cases[1, ], names)
  header <- c("#include <R_ext/Applic.h>", "#include <R_ext/BLAS.h>", "void outside(void *);")
  table <- function(names) paste(c("{", sprintf('{"%1$s", (DL_FUNC) %1$s, -1},', names), "{0}}"), collapse = " ")
  is_call <- grepl("SEXP f(", cases[1, ], fixed = TRUE)
  registration <- c(
    sprintf("static const R_CMethodDef plain[] = %s;", table(names[!is_call])),
    sprintf("static const R_CallMethodDef calls[] = %s;", table(names[is_call])),
    "void R_init_p(DllInfo *dll) { R_registerRoutines(dll, plain, calls, NULL, NULL); }"
  )
  for (level in levels) {
    found <- inferParameters(c_module(c(header, code, registration), optimize = level))
    marks <- ifelse(is.na(found$written), "?", ifelse(found$written, "W", "r"))
    for (i in seq_along(names)) {
      pattern <- gsub("*", "[W?]", gsub("?", "[?]", cases[2, i], fixed = TRUE), fixed = TRUE)
      answer <- paste(marks[found$routine == names[i]], collapse = "")
      testthat::expect_match(answer, paste0("^", pattern, "$"), info = paste0("at -O", level, ": ", cases[1, i]))
    }
  }
}

test_that("writes are followed through helpers, arithmetic and libraries", {
  expect_written(
    "void f(double *x, int *n, double *y) { for (int i = 0; i < *n; i++) *y++ = x[i]; }", "rrW",
    "static double *at_(double *p, int i) { return p + i; }
     void f(double *x, double *y) { *at_(y, 2) = *at_(x, 1); }", "rW",
    "void f(double *x, int *n, double *y) { memcpy(y, x, *n * sizeof(double)); y[1] = 0; }", "rrW",
    "void f(double *x, int *n, double *y) { int one = 1; F77_CALL(dcopy)(n, x, &one, y, &one); }", "rrW",
    "static void back_(double *p, size_t n) { *(double *) ((size_t) p - n) = 0; }
     void f(double *x, int *n) { back_(x + 9, *n); }", "Wr",
    "void f(double *x, double *y) { outside(x); }", "?r",
    "void f(char **s, char **t, int *n) { *n = strlen(s[0]); t[0][0] = 'a'; }", "rWW",
    "void f(char **s, double *x) { char *end; *x = strtod(s[0], &end); *end = 0; }", "WW",
    "static void down_(double *a, double *b, int n) { if (n) down_(b, a, n - 1); else *a = 1; }
     void f(double *x, double *y, int *n) { down_(x, y, *n); }", "WWr"
  )
})

test_that("the fields of a struct are kept apart", {
  pair <- "typedef struct { double *in, *out; } pair_;
    static void run_(pair_ *p, int n) { while (n--) p->out[n] = p->in[n]; }"
  expect_written(
    paste(pair, "void f(double *x, double *y, int *n) { pair_ p = {x, y}; run_(&p, *n); }"), "rWr",
    paste(pair, "static pair_ *make_(double *a, double *b) {
        pair_ *p = R_Calloc(1, pair_); p->in = a; p->out = b; return p;
      }
      void f(double *x, double *y, int *n) { pair_ *p = make_(x, y); run_(p, *n); R_Free(p); }"), "rWr",
    paste(pair, "static void fill_(pair_ *p, double *a, double *b) { p->in = a; p->out = b; }
      void f(double *x, double *y, int *n) { pair_ p, q; fill_(&p, x, y); q = p; run_(&q, *n); }"), "rWr",
    paste(pair, "void f(double *x, double *y, int *n) {
        pair_ *all = R_Calloc(*n, pair_);
        for (int i = 0; i < *n; i++) { all[i].in = x + i; all[i].out = y + i; }
        run_(all + n[1], *n);
      }"), "rWr",
    "static double **rows_(double *x, int n) {
       double **r = (double **) R_alloc(n, sizeof(double *));
       for (int i = 0; i < n; i++) r[i] = x + i * n;
       return r;
     }
     void f(double *x, double *y, int *n) { rows_(y, *n)[1][1] = rows_(x, *n)[1][0]; }", "rWr",
    levels = 0
  )
})

test_that("a write that is only possible is unknown", {
  expect_written(
    "static void second_(double **p) { p[1][0] = 1; }
     void f(double *x, double *y, int *n) { double *p[2]; p[*n] = x; p[1 - *n] = y; second_(p); }", "??r",
    "static void set_(double **p) { **p = 1; }
     void f(double *x, double *y) { double *p = y; set_(&p); p = x; y[1] = *p; }", "?W",
    "static double *last_; void f(double *x) { if (last_) *last_ = 0; last_ = x; }", "?",
    levels = 0
  )
})

test_that("a write under another name is never missed", {
  expect_written(
    "static void both_(double **a, double **b, double *x) { *a = x; **b = 1; }
     void f(double *x) { double *p; both_(&p, &p, x); }", "*",
    "static void both_(double ***a, double ***b, double *x) { double **m = malloc(8); *a = m; **b = x; **m = 1; }
     void f(double *x) { double **p; both_(&p, &p, x); }", "*",
    "double **a_, **b_; void f(double *x) { *a_ = x; **b_ = 1; }", "*",
    "static double *g_, **h_ = &g_; void f(double *x) { g_ = x; **h_ = 1; }", "*",
    "typedef struct n_ { struct n_ *left, *right; double *v; } n_;
     static void walk_(n_ *t) { if (t) { walk_(t->left); walk_(t->right); if (t->v) *t->v = 0; } }
     void f(double *x) { n_ c = {0, 0, x}, b = {0, &c, 0}, a = {0, &b, 0}, top = {&a, 0, 0}; walk_(&top); }", "*",
    "void f(double *x) { double **p = malloc(8); *p = x; p = realloc(p, 16); **p = 1; }", "*",
    "void f(double *x) { struct { int n; double *p; } s = {1, x}; outside(&s); }", "*",
    "static void put_(double **p, double *x) { *p = x; }
     static void use_(void (*g)(double **, double *), double *x) { double *p; g(&p, x); *p = 1; }
     void f(double *x) { use_(put_, x); }", "*",
    "static double *id_(double *x) { return x; }
     static void use_(double *(*g)(double *), double *x) { *g(x) = 1; }
     void f(double *x) { use_(id_, x); }", "*"
  )
})

test_that("pointers in static variables are followed", {
  shared <- "static double *in_, *out_; static void step_(void) { *out_ = *in_; }"
  expect_written(
    paste(shared, "void f(double *x, double *y) { in_ = x; out_ = y; step_(); }"), "rW",
    paste(shared, "void f(double *x, double *y, double *z) { in_ = x; out_ = y; *z = 0; outside(step_); }"), "??W",
    "static struct { double *in, *out; } s_; static void step_(void) { *s_.out = *s_.in; }
     void f(double *x, double *y) { s_.in = x; s_.out = y; step_(); }", "rW"
  )
})

test_that("callbacks and function pointers are followed", {
  expect_written(
    "typedef struct { double *data; int *count; } ex_;
     static double fn_(int n, double *p, void *ex) { ex_ *e = ex; ++*e->count; return *p - *e->data; }
     void f(double *start, double *data, int *count) {
       ex_ e = {data, count}; double best, value; int fail, calls;
       nmmin(1, start, &best, &value, fn_, &fail, 0, 0, &e, 1, 0.5, 2, 0, &calls, 9);
     }", "WrW",
    "static double *key_;
     static int by_(const void *a, const void *b) { return key_[*(int *) a] > key_[*(int *) b]; }
     void f(double *x, int *order, int *n) { key_ = x; qsort(order, *n, sizeof(int), by_); }", "rWr",
    "static void copy_(double *a, double *b) { *b = *a; }
     static void twice_(void (*g)(double *, double *), double *a, double *b) { g(a, b); g(a + 1, b + 1); }
     void f(double *x, double *y) { twice_(copy_, x, y); }", "rW",
    "static void a_(double *x, double *y) { *y = *x; } static void b_(double *x, double *y) { *y = -*x; }
     static void (*const table_[])(double *, double *) = {a_, b_};
     void f(double *x, double *y, int *k) { table_[*k](x, y); }", "rWr",
    "void (*hook_)(double *); void f(double *x, double *y) { hook_(x); }", "?r"
  )
})

test_that("a long chain of helpers is followed to its end", {
  chain <- sprintf("static void h%d(double *a, double *b) { h%d(a + 1, b); }", 1:2000, 0:1999)
  first <- "static void h0(double *a, double *b) { *b = *a; }"
  last <- "void f(double *x, double *y) { h2000(x, y); }"
  expect_written(paste(c(first, chain, last), collapse = "\n"), "rW", levels = 0)
})

test_that("for .Call, only a change to the caller's object is a write", {
  expect_written(
    "SEXP f(SEXP x, SEXP y) { REAL(y)[0] = REAL(x)[0]; return y; }", "rW",
    "SEXP f(SEXP x) { x = PROTECT(duplicate(x)); REAL(x)[0] = 1; UNPROTECT(1); return x; }", "r",
    "SEXP f(SEXP x, SEXP n) { setAttrib(x, R_NamesSymbol, n); return x; }", "Wr",
    "SEXP f(SEXP x) { INTEGER(VECTOR_ELT(x, 0))[0] = 1; return R_NilValue; }", "W",
    "static void copy_(double *a, double *b, int n) { while (n--) b[n] = a[n]; }
     SEXP f(SEXP x, SEXP y) { copy_(REAL(x), REAL(y), LENGTH(x)); return R_NilValue; }", "rW",
    "SEXP f(SEXP x, SEXP y) { outside(REAL(x)); return ScalarReal(REAL(y)[0]); }", "?r"
  )
})

for (level in c(0, 2)) {
  test_that(paste0("each column is filled at -O", level), {
    found <- inferParameters(c_module(optimize = level, '
      static SEXP field(SEXP list, const char *name) {
        SEXP names = getAttrib(list, R_NamesSymbol);
        for (int i = 0; i < length(list); i++)
          if (!strcmp(CHAR(STRING_ELT(names, i)), name)) return VECTOR_ELT(list, i);
        return R_NilValue;
      }
      SEXP types(SEXP always, SEXP converted, SEXP sometimes, SEXP guarded) {
        if (!isString(guarded)) error("no");
        double sum = REAL(always)[2];
        if (asInteger(converted)) sum += INTEGER(sometimes)[0];
        return ScalarReal(sum);
      }
      SEXP parts(SEXP control, SEXP object, SEXP pair) {
        if (LENGTH(pair) < 2) error("short");
        double sum = asReal(field(control, "tol")) + asReal(field(control, "maxit"));
        return ScalarReal(sum + asReal(R_do_slot(object, install("x"))));
      }
      SEXP chain(SEXP args) {
        args = CDR(args);
        SEXP values = CAR(args); args = CDR(args);
        int count = asInteger(CAR(args));
        SEXP out = CADR(args);
        REAL(out)[0] = REAL(values)[count];
        return R_NilValue;
      }
      void plain(double *x, int *n, char **s, unsigned char *bytes) { *x = *n; }
      static const R_ExternalMethodDef externals[] = {{"chain", (DL_FUNC) chain, -1}, {0}};
      static const R_CallMethodDef calls[] = {{"types", (DL_FUNC) types, 4}, {"parts", (DL_FUNC) parts, 3}, {0}};
      static R_NativePrimitiveArgType checked[] = {REALSXP, INTSXP, STRSXP, RAWSXP};
      static const R_CMethodDef plains[] = {{"plain", (DL_FUNC) plain, 4, checked}, {0}};
      void R_init_p(DllInfo *dll) { R_registerRoutines(dll, plains, calls, NULL, externals); }
    '))
    column <- function(routine, name) found[[name]][found$routine == routine]
    expect_identical(column("types", "name"), c("always", "converted", "sometimes", "guarded"))
    expect_identical(column("types", "accepts"), list("double", NA_character_, NA_character_, "character"))
    expect_identical(column("types", "usedAs"), list("double", "integer", "integer", "character"))
    expect_equal(column("types", "minLength"), c(3, NA, NA, NA))
    expect_identical(column("parts", "fields")[[1]], c("tol", "maxit"))
    expect_identical(column("parts", "slots")[[2]], "x")
    expect_equal(column("parts", "minLength")[3], 2)
    expect_identical(column("chain", "position"), 1:3)
    expect_identical(column("chain", "name")[c(1, 3)], c("values", "out"))
    expect_identical(column("chain", "usedAs"), list("double", "integer", "double"))
    expect_identical(column("chain", "written"), c(FALSE, FALSE, TRUE))
    expect_identical(column("plain", "usedAs"), list("double", c("logical", "integer"), "character", "raw"))
    expect_identical(column("plain", "accepts"), column("plain", "usedAs"))
  })
}

test_that("printing cuts no type short", {
  found <- inferParameters(c_module('SEXP f(SEXP x) { if (!isVectorAtomic(x)) error("no"); return R_NilValue; }'))
  expect_output(print(found), "logical|integer|double|complex|character|raw", fixed = TRUE)
})
