test_that("every kind of input becomes a module", {
  root <- local_source_package("src/a.c" = "void f(void) {}", "g.ll" = "define void @g() { ret void }")
  module <- as_module(file.path(root, "src", "a.c"))
  expect_identical(names(module), "f")
  expect_identical(as_module(module), module)
  expect_identical(as_module(module$f), module)
  expect_identical(names(as_module(file.path(root, "g.ll"))), "g")
  expect_identical(module_source(as_module(root))$package, "probe")
})

test_that("anything else is refused", {
  for (x in list(NULL, NA, NA_character_, character(), 1, list(), file.path(example_package(), "NAMESPACE"))) {
    expect_error(as_module(x), "must be a Module", class = "rllvm_argument_error")
  }
  expect_error(as_module("absent.c"), "does not exist", class = "rllvm_file_error")
})
