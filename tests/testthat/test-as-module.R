test_that("every kind of input becomes a module", {
  root <- local_source_package("src/a.c" = "void f(void) {}", "g.ll" = "define void @g() { ret void }")
  module <- as_module(file.path(root, "src", "a.c"))
  expect_identical(names(module), "f")
  expect_identical(as_module(module), module)
  expect_identical(as_module(module$f), module)
  expect_identical(names(as_module(file.path(root, "g.ll"))), "g")
  expect_identical(module_source(as_module(root))$package, "probe")
})

test_that("anything else is refused in the caller's name", {
  analyse <- function(x) as_module(x)
  for (x in list(NULL, NA, NA_character_, character(), 1, list(), file.path(example_package(), "NAMESPACE"))) {
    error <- expect_error(analyse(x), "must be a Module", class = "rllvm_argument_error")
    expect_identical(conditionCall(error), quote(analyse(x)))
  }
  expect_error(analyse("absent.c"), "does not exist", class = "rllvm_file_error")
})
