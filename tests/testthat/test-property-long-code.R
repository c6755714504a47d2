test_that("a chain of 10,000 helpers is followed to its end", {
  chain <- sprintf("define internal ptr @h%d(ptr %%x) { %%r = call ptr @h%d(ptr %%x)  ret ptr %%r }", 1:1e4, 0:9999)
  m <- parseIR(paste(collapse = "\n", c(
    "declare ptr @Rf_allocVector(i32, i64)",
    "define internal ptr @h0(ptr %x) { %r = call ptr @Rf_allocVector(i32 14, i64 3)  ret ptr %r }",
    chain, "define ptr @f(ptr %x) { %r = call ptr @h10000(ptr %x)  ret ptr %r }"
  )))
  expect_identical(inferSignatures(m$f)$types, list("double"))
  expect_identical(nrow(checkRoutines(m)), 0L)
})

test_that("a fault is found beyond a chain of 10,000 blocks", {
  m <- c_module(c(
    "SEXP f(SEXP x) { int k = asInteger(x), s = 0;", sprintf("if (k == %d) s++;", 1:5000),
    "return PROTECT(ScalarInteger(s)); }"
  ))
  expect_identical(inferSignatures(m)$types, list("integer"))
  expect_identical(checkRoutines(m)$check, "protect-imbalance")
})

test_that("a deep protect stack and a long list give no false claim", {
  m <- c_module(c(
    "SEXP f(void) { SEXP r = PROTECT(allocVector(VECSXP, 1500));",
    sprintf("SEXP v%d = PROTECT(allocVector(REALSXP, 1));", 1:100),
    sprintf("SET_VECTOR_ELT(r, %d, v%d);", 0:99, 1:100), sprintf("SET_VECTOR_ELT(r, %d, ScalarInteger(0));", 100:1499),
    "UNPROTECT(101); return r; }"
  ))
  expect_identical(inferSignatures(m)$signature, "f() -> list[1500]")
  expect_identical(nrow(checkRoutines(m)), 0L)
})

test_that("a module with large functions keeps its calls, places and variables", {
  filler <- "for (int i = 0; i < n; i++) v[i] += %d;"
  fillers <- unlist(lapply(1:3, function(part) {
    c(sprintf("void fill%d(double *v, int n) {", part), sprintf(filler, 1:1200), "}")
  }))
  code <- c(
    "static SEXP make(void) { return allocVector(STRSXP, 2); }", fillers,
    "SEXP f(SEXP x) { double v[1] = {0}; int n = 1;", sprintf(filler, 1:150),
    "SEXP out = make();", 'mkChar("a");', "return out; }"
  )
  module <- c_module(code)
  expect_identical(inferSignatures(module$f)$types, list("character"))
  found <- checkRoutines(module)
  expect_identical(found$message, "`out` is not protected when mkChar() runs")
  expect_identical(found$line, length(c_headers) + length(code) - 1L)
})

test_that("a write to an argument or to its copy is not claimed as certain", {
  flags <- sprintf("if (INTEGER(flags)[%1$d]) f%1$d = 1;", 0:7)
  module <- c_module(c(
    "SEXP f(SEXP x, SEXP flags) { SEXP out = x; int is_copy = 0;", sprintf("int f%d = 0;", 0:7),
    "for (int i = 0; i < LENGTH(x); i++) {", flags,
    "if (!is_copy && REAL(x)[i] < 0) { out = duplicate(x); is_copy = 1; }",
    sprintf("if (is_copy) REAL(out)[i] = %s; }", paste0("f", 0:7, collapse = " + ")), "return out; }"
  ))
  expect_false(isTRUE(inferParameters(module)$written[1]))
})

# How often a state of `f` reaches a call of `callee`.
visits <- function(module, callee) sum(grepl(paste0(callee, ","), capture.output(Rllvm:::dump_states(module$f))))

test_that("a counter is widened in one step, and a flag beside it stays a flag", {
  module <- c_module(c(
    "SEXP f(SEXP x) { int n = 0;", "while (asLogical(x)) { n++; R_PreserveObject(x); }", "return ScalarInteger(n); }"
  ))
  expect_identical(visits(module, "R_PreserveObject"), 2L)
  module <- c_module(c(
    "SEXP f(SEXP x) { int n = 0, seen = 0;", "while (asLogical(x)) { n++; seen = 1; R_PreserveObject(x); }",
    "return seen > 1 ? R_NilValue : ScalarInteger(n); }"
  ))
  expect_identical(inferSignatures(module)$types, list("integer"))
})

test_that("each level of a nest of loops adds one pass over its body", {
  depth <- 16L
  module <- c_module(c(
    "SEXP f(SEXP x, SEXP sizes) { int *n = INTEGER(sizes), at = 1; double sum = 0;",
    sprintf("for (int i%1$d = 0, end = n[%1$d]; i%1$d < end; i%1$d++) { at += n[0];", seq_len(depth)),
    "sum += REAL(x)[at++];", rep("}", depth), "return ScalarReal(sum); }"
  ))
  expect_identical(inferSignatures(module)$types, list("double"))
  expect_identical(visits(module, "REAL"), depth + 1L)
})

test_that("a loop that ends on a flag is unrolled only while the flag is known", {
  looping <- function(test) {
    c_module(c(
      "int step(int); SEXP f(void) { int going = 1, n = 0;",
      sprintf("while (going) { if (%s) going = 0; PROTECT(ScalarInteger(step(++n))); }", test),
      "UNPROTECT(n); return allocVector(VECSXP, n); }"
    ))
  }
  expect_identical(lengths(inferSignatures(looping("n == 20"))$elements), 21L)
  unknown <- looping("step(0)")
  expect_lt(visits(unknown, "Rf_protect"), 20L)
  found <- checkRoutines(unknown)
  expect_identical(c(nrow(found), nrow(attr(found, "notAnalysed"))), c(0L, 0L))
})

test_that("a type guard holds after tests of many items", {
  module <- c_module(c(
    'SEXP f(SEXP x) { if (!isInteger(x)) error("no");', sprintf('if (INTEGER(x)[%d] < 0) error("no");', 1:600),
    "return duplicate(x); }"
  ))
  expect_identical(inferSignatures(module)$types, list("integer"))
})

test_that("analysing changes nothing in a module, however it was compiled", {
  code <- c(
    "struct pair { double a, b, c; }; static const struct pair start = {1, 2, 3}; void use(double *);",
    "static double sum(struct pair p) { use(&p.a); return p.a + p.c; }",
    "SEXP f(SEXP x) { struct pair p = start; p.b = asReal(x); return ScalarReal(sum(p)); }",
    "SEXP g(SEXP x) { static void *to[] = {&&a, &&b}; goto *to[asLogical(x)];",
    "a: return ScalarLogical(0); b: return ScalarInteger(1); }"
  )
  for (level in c(0, 2)) {
    module <- compileIR(text = paste(c(c_headers, code), collapse = "\n"), optimize = level)
    before <- showModule(module, asString = TRUE)
    expect_identical(inferSignatures(module)$types, list("double", c("logical", "integer")))
    expect_identical(showModule(module, asString = TRUE), before)
  }
})
