returning <- function(name, value = 1) sprintf("int %s(void) { return %s; }", name, value)

test_that("a package directory gives a module that points at the user's files", {
  module <- expect_silent(readPackage(example_package()))
  expect_true(all(c("find_runs", "make_pair", "R_init_runs") %in% names(module)))
  expect_match(ir_of(module), 'filename: "src/helpers.c"', fixed = TRUE)
  expect_no_match(ir_of(module), file.path(basename(tempdir()), "rllvm"), fixed = TRUE)

  facts <- module_source(module)
  expect_identical(facts$package, "runs")
  expect_identical(facts$root, normalizePath(example_package()))
  expect_length(facts$sources, 0)
  expect_identical(facts$dynlib, list(runs = list(registration = TRUE, fixes = c("C_", ""), symbols = character())))
  expect_identical(facts$native_calls$arguments, c(1L, 1L, 1L, 2L, 3L))
})

test_that("a tarball's sources are kept in memory, by their names in the debug information", {
  code <- c('#include "../inst/include/h.h"', "int f(void) { return g(); }")
  header <- paste("static", returning("g"))
  root <- local_source_package("src/a.c" = code, "inst/include/h.h" = header, "R/a.R" = '.C("f")')
  withr::local_dir(dirname(root))
  utils::tar("probe_1.0.tar.gz", "probe", compression = "gzip", tar = "internal")
  module <- readPackage("probe_1.0.tar.gz")
  expect_null(module_source(module)$root)
  expect_mapequal(
    module_source(module)$sources,
    list("src/a.c" = code, "src/../inst/include/h.h" = header, "R/a.R" = '.C("f")')
  )
  expect_match(ir_of(module), 'filename: "src/../inst/include/h.h"', fixed = TRUE)
})

test_that("configure and Makevars are honoured, and nothing is left behind", {
  root <- local_source_package(
    configure = c(
      "#!/bin/sh",
      'CC=$("$R_HOME/bin/R" CMD config CC)',
      "echo 'int main(void) { return 41; }' > try.c && $CC -c try.c && $CC try.o -o try",
      './try; sed "s/@N@/$?/" src/Makevars.in > src/Makevars',
      "echo 'int made(void) { return 0; }' > src/made.c"
    ),
    "src/Makevars.in" = c("PKG_CPPFLAGS = -DN=@N@ -I sub", "PKG_CFLAGS = -O3 -g0 -Werror -fno-gnu-unique"),
    "src/sub/h.h" = "#define M N",
    "src/a.c" = c("#include <h.h>", "int f(void) { int local = M; return local; }"),
    "src/a.o" = "stale", "src/probe.so" = "stale",
    fields = "Imports: notInstalledAnywhere"
  )
  snapshot <- function() tools::md5sum(list.files(root, recursive = TRUE, all.files = TRUE, full.names = TRUE))
  before <- snapshot()
  temporary <- list.files(tempdir())
  module <- expect_silent(readPackage(root))
  expect_match(ir_of(module), "store i32 41, ptr %local, align 4, !dbg", fixed = TRUE)
  expect_named(module_source(module)$sources, "src/made.c")
  expect_identical(snapshot(), before)
  expect_identical(list.files(tempdir()), temporary)
})

test_that("sub-libraries are linked, and programs that the build runs are not", {
  root <- local_source_package(
    "src/Makevars" = c(
      "PKG_LIBS = -Llib -lsub", "$(SHLIB): sublibrary", "a.o: table.h",
      'sublibrary: ; cd lib && $(MAKE) -f "$(R_HOME)/etc/Makeconf" -f Makefile libsub.a',
      "table.h: tool/main.o ; $(CC) tool/main.o -o generate && ./generate > table.h"
    ),
    "src/lib/Makefile" = "libsub.a: sub.o ; $(AR) rcs $@ sub.o",
    "src/lib/sub.c" = returning("sub"),
    "src/lib/unused.c" = returning("unused"),
    "src/tool/main.c" = c("#include <stdio.h>", 'int main(void) { puts("#define N 7"); return 0; }'),
    "src/a.c" = c('#include "table.h"', returning("f", "N"))
  )
  module <- expect_silent(readPackage(root))
  expect_setequal(names(module), c("f", "sub"))
  expect_match(ir_of(module), "ret i32 7")
  expect_match(ir_of(module), 'filename: "src/lib/sub.c"', fixed = TRUE)
})

test_that("a package's own Makefile is followed", {
  root <- local_source_package(
    "src/Makefile" = c("all: probe.so", "probe.so: ; $(CC) -DN=5 -shared -o $@ a.c b.c"),
    "src/a.c" = returning("f", "N"), "src/b.c" = returning("g"), "src/c.c" = returning("unused")
  )
  expect_setequal(names(readPackage(root)), c("f", "g"))
})

test_that("C++ is compiled with LinkingTo's headers and the standard that Makevars asks for", {
  skip_if_not_installed("cpp11")
  root <- local_source_package(
    "src/Makevars" = "CXX_STD = CXX17",
    "src/a.cpp" = c(
      "#include <cpp11/R.hpp>", "static_assert(__cplusplus == 201703L);", 'extern "C" SEXP f() { return R_NilValue; }'
    ),
    fields = "LinkingTo: cpp11 (>= 0.1.0)"
  )
  expect_true("f" %in% names(readPackage(root)))
})

test_that("OpenMP is on only where a file needs it", {
  root <- local_source_package(
    "src/Makevars" = "PKG_CFLAGS = -fopenmp",
    "src/a.c" = c("#ifndef _OPENMP", returning("serial"), "#endif"),
    "src/b.c" = c("#ifndef _OPENMP", "#error", "#endif", returning("parallel"))
  )
  expect_setequal(names(readPackage(root)), c("serial", "parallel"))
})

test_that("flags and optimize apply to every file", {
  root <- local_source_package("src/a.c" = "int f(void) { int x = N; return 2 * x; }")
  expect_match(ir_of(readPackage(root, flags = "-DN=4", optimize = 2)), "ret i32 8")
})

test_that("Fortran is skipped with a note", {
  root <- local_source_package("src/a.c" = returning("f"), "src/b.f" = "      END", "src/c.f90" = "end")
  expect_message(module <- readPackage(root), "2 Fortran files", class = "rllvm_skipped_message")
  expect_identical(module_source(module)$skipped, c("src/b.f", "src/c.f90"))
})

test_that("a file that fails is named and the rest is read", {
  # C23, which R prefers from 4.5, has no implicit declarations.
  root <- local_source_package(
    "src/a.c" = "int f( {", "src/b.c" = "int g(void) { return undeclared(); }",
    "src/Makevars" = "PKG_CFLAGS = -std=gnu17"
  )
  expect_warning(module <- readPackage(root), "* src/a.c: src/a.c:1:", fixed = TRUE, class = "rllvm_compile_warning")
  expect_true("g" %in% names(module))
  expect_named(module_source(module)$failed, "src/a.c")

  unlink(file.path(root, "src", "b.c"))
  expect_error(readPackage(root), "src/a.c:1:", class = "rllvm_compile_error")
})

test_that("a file that cannot be linked is named and the rest is read", {
  root <- local_source_package("src/a.c" = returning("f"), "src/b.c" = returning("f", 2), "src/c.c" = returning("g"))
  expect_warning(module <- readPackage(root), class = "rllvm_compile_warning")
  expect_setequal(names(module), c("f", "g"))
  expect_identical(module_source(module)$failed, c("src/b.c" = "`f` is already defined in src/a.c"))
  expect_identical(getModule(module$f), module)
})

test_that("a build that stops early gives what it had reached", {
  root <- local_source_package("src/a.c" = returning("f"), "src/Makevars" = "OBJECTS = absent.o a.o")
  expect_warning(module <- readPackage(root), "absent.o", class = "rllvm_compile_warning")
  expect_identical(names(module), "f")
})

test_that("a package without native code gives an empty module", {
  root <- local_source_package("R/a.R" = "f <- 1", NAMESPACE = "export(f)")
  expect_message(module <- readPackage(root), "no C or C++", fixed = TRUE)
  expect_length(names(module), 0)
})

test_that("files saved on Windows, in a directory with an odd name, read the same", {
  root <- local_source_package(
    DESCRIPTION = with_bom_and_crlf("Package: probe", "Version: 1.0"),
    NAMESPACE = with_bom_and_crlf("useDynLib(probe, C_f = f)"),
    configure = with_bom_and_crlf("#!/bin/sh", "true"),
    "src/Makevars" = with_bom_and_crlf("PKG_CPPFLAGS = \\", " -DN=3"),
    "src/a.c" = with_bom_and_crlf(returning("f", "N")),
    name = "it's a $(package) [1]"
  )
  module <- expect_silent(readPackage(root))
  expect_match(ir_of(module), "ret i32 3")
  expect_identical(module_source(module)$dynlib$probe$symbols, c(C_f = "f"))
})

test_that("what cannot be built is an error that names the cause", {
  fails <- function(pattern, class, ...) {
    expect_error(readPackage(local_source_package("src/a.c" = "int x;", ...)), pattern, class = class)
  }
  fails("no libfoo", "rllvm_build_error", configure = "echo no libfoo; exit 1")
  fails("notInstalledAnywhere", "rllvm_build_error", fields = "LinkingTo: notInstalledAnywhere")
  fails("Makevars:1", "rllvm_build_error", "src/Makevars" = "not make")
  fails("NAMESPACE", "rllvm_package_error", NAMESPACE = "useDynLib(")
  fails("Package field", "rllvm_package_error", DESCRIPTION = "Package: ../up")
  fails("DESCRIPTION cannot be read", "rllvm_package_error", DESCRIPTION = character())
  fails("installed or binary", "rllvm_package_error", fields = "Built: R 4.2.2")
})

test_that("what is not a package is refused", {
  root <- local_files(list(a.tar.gz = "not an archive"))
  expect_error(readPackage(root), "no DESCRIPTION", class = "rllvm_package_error")
  expect_error(readPackage(file.path(root, "a.tar.gz")), "tarball", class = "rllvm_package_error")
  expect_error(readPackage(file.path(root, "absent")), "does not exist", class = "rllvm_file_error")
  for (path in list(NULL, NA_character_, character(), 1, c(root, root))) {
    expect_error(readPackage(path), "`path`", class = "rllvm_argument_error")
  }
})
