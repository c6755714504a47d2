test_that("a module keeps clang's warnings, for R's own formats too", {
  calls <- c("error(", "warning(", "Rprintf(", "REprintf(", "errorcall(x, ", "warningcall(x, ")
  code <- c(c_headers, sprintf('void f%d(SEXP x) { %s"%%s", 1); }', seq_along(calls), calls))
  for (language in c("c", "c++")) {
    warnings <- Rllvm:::module_source(compileIR(text = code, language = language))$warnings
    expect_length(grep("^<text>:.*-Wformat", strsplit(warnings, "\n")[[1]]), length(calls))
  }
})

test_that("a package's warnings name its files, and none stops the build", {
  package <- local_source_package(
    "src/a.c" = c("int f(int a) { if (a) return; return undeclared(); }", "int g() {}"),
    # In C23, no compiler takes a call of an undeclared function.
    "src/Makevars" = "PKG_CFLAGS = -std=gnu17"
  )
  expect_match(Rllvm:::module_source(readPackage(package))$warnings, "(^|\n)src/a.c:2:.*-Wreturn-type")
})

test_that("a file may declare R's functions in its own way", {
  module <- compileIR(text = c("int Rprintf(char *, ...);", 'int f(void) { return Rprintf("a"); }'))
  expect_identical(Rllvm:::module_source(module)$warnings, character())
})
