explain <- function(...) {
  file <- withr::local_tempfile(fileext = ".c", lines = c("#include <Rinternals.h>", ...))
  explainType(compileIR(file)$f)
}

test_that("the lines that make a result and its parts are shown in source order", {
  steps <- explain(
    "static SEXP count(void) { return ScalarInteger(1); }",
    'SEXP f(void) { const char *names[] = {"n", ""};',
    "  SEXP v = PROTECT(mkNamed(VECSXP, names));",
    "  SET_VECTOR_ELT(v, 0, count()); UNPROTECT(1);",
    "  return v; }"
  )
  expect_equal(steps$line, c(2, 4, 6))
  expect_identical(steps$note, c(
    "`n` comes from ScalarInteger(): integer", "the result comes from mkNamed(): list", "returns list(n = integer[1])"
  ))
  expect_match(steps$code[2], "mkNamed(VECSXP, names)", fixed = TRUE)
  expect_output(print(steps), "f() -> list(n = integer[1])", fixed = TRUE)
})

test_that("the test that fixes an argument's type is shown", {
  steps <- explain("SEXP f(SEXP x) {", '  if (!isReal(x)) error("no");', "  return x; }")
  expect_identical(steps$note[steps$line == 3], "isReal() narrows the type of x")
})

test_that("an unknown result is traced to where it became unknown", {
  steps <- explain("SEXP f(SEXP x) {", "  SEXP v = eval(x, R_GlobalEnv);", "  return v; }")
  expect_identical(steps$note[steps$line == 3], "the result comes from eval(): its type becomes unknown here")
  expect_output(print(steps), "Unknown: the result comes from eval()", fixed = TRUE)
})

test_that("anything but a function is refused", {
  for (bad in list(NULL, NA, "f", c_module("int n;"))) expect_error(explainType(bad), class = "rllvm_argument_error")
})
