identity_test <- c(
  "#if defined(__clang__)", "#define WHO (1000 + __clang_major__)",
  "#elif __GNUC__ >= 5 && __GNUC_PREREQ(5, 0)", "#define WHO __GNUC__", "#else", "#define WHO 0", "#endif"
)

# What R's own compiler makes of it.
expected_return <- function() {
  source <- withr::local_tempfile(fileext = ".c", lines = c("#include <stdlib.h>", identity_test, "WHO"))
  lines <- system(paste(tools::Rcmd(c("config", "CC"), stdout = TRUE), "-E -P", shQuote(source)), intern = TRUE)
  paste0("ret i32 ", eval(str2lang(lines[length(lines)])), ",")
}

test_that("text sees R's compiler, while the system's headers and strings are left alone", {
  code <- c(
    "#include <math.h>", "#include <stdlib.h>", identity_test, "int f(void) { return WHO; }",
    "const char quote = '\"', name[] = \"__GNUC__\";"
  )
  module <- compileIR(text = code)
  expect_match(ir_of(module$f), expected_return(), fixed = TRUE)
  expect_match(as.character(module$name), "__GNUC__", fixed = TRUE)
  expect_identical(module_source(module)$sources[["<text>"]], code)
})

test_that("files and the headers that they reach see R's compiler, under their own names", {
  withr::local_dir(local_files(list(
    a.cpp = c(
      "#include <vector>", "#ifdef __GNUC__", '#include "sub/outer.h"', "#endif", 'extern "C" int f() { return g(); }'
    ),
    "sub/outer.h" = c("#if __GNUC__ > 4 || __clang_major__ == __GNUC__", "#endif", '#include "inner.h"'),
    "sub/inner.h" = c(identity_test, 'extern "C" int g() { return WHO; }')
  )))
  module <- compileIR("a.cpp")
  expect_match(ir_of(module$g), expected_return(), fixed = TRUE)
  expect_identical(getLocation(module$f)$file, "a.cpp")
  expect_match(getLocation(module$g)$file, "^([.]/)?sub/inner.h$")
})

test_that("a package's files see R's compiler, and keep their text", {
  root <- local_source_package(
    "src/a.c" = c('#include "../inst/include/who.h"', '#include "who.inc"'),
    "inst/include/who.h" = c(identity_test, "int f(void) { return WHO; }"),
    "src/who.inc" = c("#undef WHO", identity_test, "int g(void) { return WHO; }")
  )
  module <- readPackage(root)
  expect_match(ir_of(module$f), expected_return(), fixed = TRUE)
  expect_match(ir_of(module$g), expected_return(), fixed = TRUE)
  expect_identical(getLocation(module$g)$file, "src/who.inc")
  expect_true(file.exists(file.path(root, getLocation(module$f)$file)))
  expect_length(module_source(module)$sources, 0)
})

test_that("an error quotes the line as it was written", {
  code <- "int x = __GNUC__ +;"
  expect_error(compileIR(text = code), code, fixed = TRUE, class = "rllvm_compile_error")
})
