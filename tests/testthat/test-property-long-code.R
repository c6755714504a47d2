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
