test_that("text compiles with R's headers, value names and locations", {
  lines <- c("#include <Rinternals.h>", "SEXP one(int seed) {", "  return ScalarInteger(seed);", "}")
  module <- compileIR(text = lines)
  expect_setequal(names(module), c("one", "Rf_ScalarInteger"))
  expect_match(ir_of(module), "%seed.addr = alloca", fixed = TRUE)
  expect_match(ir_of(module), 'filename: "<text>"', fixed = TRUE)
  expect_match(ir_of(module), 'DISubprogram\\(name: "one"[^\n]* line: 2,')
  expect_no_match(ir_of(module), "optnone")
  expect_identical(module_source(module)$sources, list("<text>" = lines))
})

test_that("C files, C++ files and text link into one module", {
  root <- local_files(list(a.c = "int a(void) { return 1; }", b.cpp = 'extern "C" int b() { return int{2}; }'))
  withr::local_dir(root)
  module <- compileIR(c("a.c", "b.cpp", "./a.c"), text = "int c(void) { return 3; }", flags = "-std=c++17")
  expect_setequal(names(module), c("a", "b", "c"))
  expect_match(ir_of(module), 'filename: "b.cpp"', fixed = TRUE)
  expect_identical(module_source(module)$root, root)
  expect_setequal(list.files(root, all.files = TRUE, no.. = TRUE), c("a.c", "b.cpp"))
})

test_that("flags, optimize and language reach clang", {
  module <- compileIR(text = "int f(void) { int x = N; return x * 2; }", flags = "-DN=(20 + 1)", optimize = 2)
  expect_match(ir_of(module), "ret i32 42")
  expect_identical(names(compileIR(text = "int f(int) { return 1; }", language = "c++")), "_Z1fi")
})

test_that("a compiler error carries clang's message", {
  error <- expect_error(compileIR(text = c("", "int f(void) { return nope %s; }")), class = "rllvm_compile_error")
  expect_s3_class(error, "rllvm_error")
  expect_match(conditionMessage(error), "<text>:2:22: error: use of undeclared identifier 'nope'", fixed = TRUE)
  expect_named(error$failed, "<text>")
  expect_identical(conditionCall(error)[[1]], quote(compileIR))
})

test_that("a symbol defined twice is an error that names it", {
  root <- local_files(list(a.c = "int twice = 1;", b.c = "int twice = 2;"))
  expect_error(compileIR(file.path(root, c("a.c", "b.c"))), "b.c:\n`twice`", class = "rllvm_link_error")
})

test_that("odd file names and encodings make no difference", {
  files <- list(
    "it's $(a) `b`.c" = with_bom_and_crlf("int a(void) { return 1; }"),
    "-o.c" = c(charToRaw("int b(void) { return 1; } // caf"), as.raw(c(0xe9, 0x0a))),
    "@c.c" = "int c(void) { return 1; }"
  )
  withr::local_dir(local_files(files, "a directory"))
  expect_setequal(names(compileIR(names(files), text = "\ufeffint d(void) { return 1; }")), c("a", "b", "c", "d"))
})

test_that("bad arguments are refused", {
  code <- "int x;"
  expect_error(compileIR(), "nothing to compile", class = "rllvm_argument_error")
  expect_error(compileIR(text = character()), "nothing to compile", class = "rllvm_argument_error")
  expect_error(compileIR(NA_character_), "`files`", class = "rllvm_argument_error")
  expect_error(compileIR(text = 1), "`text`", class = "rllvm_argument_error")
  expect_error(compileIR(text = code, flags = NA), "`flags`", class = "rllvm_argument_error")
  expect_error(compileIR(text = code, optimize = 4), "`optimize`", class = "rllvm_argument_error")
  expect_error(compileIR(text = code, language = "go"), "`language`", class = "rllvm_argument_error")
  expect_error(compileIR(code), "text =", class = "rllvm_file_error")
  expect_error(compileIR(example_package()), "readPackage", class = "rllvm_argument_error")
  expect_error(compileIR(file.path(example_package(), "NAMESPACE")), "not a C", class = "rllvm_argument_error")
})

test_that("warnings do not push an error out of the message", {
  code <- c(rep("#warning noise", 50), "int f( {")
  expect_error(compileIR(text = code), "^Could not compile <text>:\n<text>:51:", class = "rllvm_compile_error")
})

test_that("the standards are those of R's compilers, unless the flags name one", {
  for (language in c("c", "c++")) {
    macro <- if (language == "c") "__STDC_VERSION__" else "__cplusplus"
    compiler <- tools::Rcmd(c("config", if (language == "c") "CC" else "CXX"), stdout = TRUE)
    wanted <- system(paste("echo", macro, "|", compiler, "-E -P -x", language, "-"), intern = TRUE)
    wanted <- as.numeric(sub("L", "", wanted[length(wanted)]))
    # GCC gives a draft's value for C23.
    code <- sprintf('_Static_assert(%s == %d, ""); int x;', macro, if (wanted == 202000) 202311 else wanted)
    expect_named(compileIR(text = code, language = language), "x")
  }
  code <- "static_assert(__cplusplus == 202002L); int x;"
  expect_named(compileIR(text = code, language = "c++", flags = "-std=c++20"), "x")
})
