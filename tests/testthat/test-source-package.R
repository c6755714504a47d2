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
  expect_identical(facts$r_code$files[[1]]$file, "R/runs.R")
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

test_that("a Makefile may add to the compiler, or choose another standard", {
  root <- local_source_package(
    "src/Makefile" = c(
      "CC += -D N=5", "EARLY := $(CC)", "CXX = $(CXX17) $(CXX17STD)",
      "probe.so: a.o b.o c.o ; $(SHLIB_LINK) -o $@ a.o b.o c.o", "c.o: ; $(EARLY) -c c.c"
    ),
    "src/a.c" = returning("f", "N"), "src/c.c" = returning("h", "N"),
    "src/b.cpp" = c("static_assert(__cplusplus == 201703L);", 'extern "C"', returning("g"))
  )
  module <- expect_silent(readPackage(root))
  expect_setequal(names(module), c("f", "g", "h"))
  expect_match(ir_of(module$f), "ret i32 5")
})

test_that("the user's Makevars is followed", {
  makevars <- withr::local_tempfile(lines = c("CC += -DA=1", "CFLAGS = -DB=2"))
  withr::local_envvar(R_MAKEVARS_USER = makevars)
  expect_match(ir_of(readPackage(local_source_package("src/a.c" = returning("f", "A + B")))), "ret i32 3")
})

test_that("Makevars may undefine NDEBUG, DESCRIPTION ask for a standard, and install.libs.R rename the library", {
  root <- local_source_package(
    # Some builds of R define it again after PKG_CPPFLAGS.
    "src/Makevars" = c("PKG_CFLAGS = -UNDEBUG", "OBJECTS = sub/a.o b.o"),
    "src/sub/a.c" = c("#ifndef NDEBUG", returning("f"), "#endif"),
    "src/b.cpp" = "static_assert(__cplusplus == 201703L);",
    "src/install.libs.R" = 'file.copy("probe.so", file.path(R_PACKAGE_DIR, "other.so"))',
    NAMESPACE = "useDynLib(other)", fields = "SystemRequirements: GNU make, C++17"
  )
  expect_named(expect_silent(readPackage(root)), "f")
})

test_that("configure gets the variables that R CMD INSTALL gives", {
  withr::local_envvar(CC = NA, CFLAGS = NA, FC = "mine")
  root <- local_source_package(
    configure = c("#!/bin/sh", 'echo "int ${R_INSTALL_PKG}_${CC:+with}_cc;" > src/a.c'), "src/a.c" = ""
  )
  expect_named(readPackage(root), if (getRversion() >= "4.3") "probe_with_cc" else "probe__cc")
  later <- configure_variables(R_system_version("4.3.0"))
  expect_identical(intersect(c("CC", "CFLAGS", "FC"), later), c("CC", "CFLAGS"))
})

test_that("the branch for OpenMP is taken where R's flags select it, with its loops in place", {
  skip_if_not(length(openmp_header_flags("c")) > 0, "R's compiler has no OpenMP")
  code <- c(
    "#include <Rinternals.h>", "#ifdef _OPENMP", "#include <omp.h>", "SEXP f(SEXP x) {", "double *data = REAL(x);",
    "#pragma omp parallel for", "for (int i = 0; i < 9; i++) data[i] = i;",
    "return PROTECT(ScalarInteger(omp_get_max_threads())); }",
    "#else", "SEXP f(SEXP x) { return R_NilValue; }", "#endif"
  )
  root <- local_source_package(
    "src/a.c" = code,
    configure = c(
      "#!/bin/sh", "printf '#include <omp.h>\\nint main(void) { return _OPENMP + omp_get_max_threads(); }' > try.c",
      'if $("$R_HOME/bin/R" CMD config CC) -fopenmp try.c; then echo "PKG_CFLAGS = -fopenmp" > src/Makevars; fi'
    )
  )
  module <- readPackage(root)
  expect_identical(inferSignatures(module)$types, list("integer"))
  expect_true(inferParameters(module)$written)
  expect_setequal(checkRoutines(module)$check, c("mutated-argument", "protect-imbalance"))
  expect_identical(inferSignatures(local_source_package("src/a.c" = code))$types, list("NULL"))
})

test_that("flags and optimize apply to every file", {
  root <- local_source_package("src/a.c" = "int f(void) { int x = N; return 2 * x; }")
  expect_match(ir_of(readPackage(root, flags = "-DN=4", optimize = 2)), "ret i32 8")
})

test_that("sources that the build does not reach, and R code that does not parse, are not read", {
  root <- local_source_package("src/lib/a.c" = returning("f"), "src/lib/a.h" = "", "R/a.R" = "f <- function( {")
  expect_warning(module <- readPackage(root), "compiles no file", class = "rllvm_compile_warning")
  expect_named(module_source(module)$failed, c("src/lib/a.c", "R/a.R"))
})

test_that("code that cannot be opened is not read, and an editor's lock is no code", {
  root <- local_source_package("src/a.c" = returning("f"), "R/a.R" = "")
  file.symlink("absent", file.path(root, c("src/b.c", "src/.#a.c", "R/b.R", "R/.#a.R", "notes.c")))
  expect_warning(module <- readPackage(root), "cannot be opened", class = "rllvm_compile_warning")
  expect_setequal(names(module_source(module)$failed), c("R/b.R", "src/b.c"))
})

test_that("links may loop, in a directory or a tarball of any name", {
  root <- local_source_package(
    "src/a.c" = c('#include "../inst/up/inst/n.h"', returning("f", "N")), "inst/n.h" = "#define N 4"
  )
  file.symlink(c("..", "..", ".", "../..", "/"), file.path(root, "inst", c("up", "again", "here", "out", "top")))
  expect_match(ir_of(expect_silent(readPackage(root))), "ret i32 4")
  withr::local_dir(dirname(root))
  system("tar -czf P.TAR.GZ probe")
  expect_match(ir_of(as_module("P.TAR.GZ")), "ret i32 4")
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
  fails("DESCRIPTION is empty", "rllvm_package_error", DESCRIPTION = character())
  fails("DESCRIPTION cannot be read", "rllvm_package_error", DESCRIPTION = "no field")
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

test_that("a package that depends on a newer R is read", {
  depends <- c("Depends: stats,", "  R (>=", "  99.0)")
  root <- local_source_package("src/a.c" = "int a(void) { return 1; }", fields = depends)
  expect_identical(names(readPackage(root)), "a")
})

test_that("a package's Rust code counts as unread, and its routines as not analysed", {
  root <- local_source_package(
    `src/entry.c` = "int entry;", `src/rust/Cargo.toml` = "[package]", name = "rusty", NAMESPACE = "useDynLib(rusty)",
    `R/call.R` = "f <- function() .Call('in_rust')"
  )
  expect_warning(found <- checkRoutines(root), class = "rllvm_compile_warning")
  expect_identical(nrow(found), 0L)
  expect_identical(basename(unread_files(found)), "Cargo.toml")
})

test_that("a make in a sub-directory finds R's headers, wherever it expects them", {
  root <- local_source_package(
    "src/a.c" = "int inner(void); int outer(void) { return inner(); }",
    "src/lib/b.c" = c("#include <R.h>", "int inner(void) { return R_NaInt; }"),
    "src/lib/Makefile" = "libb.a: b.o ; $(AR) cr $@ b.o",
    "src/Makevars" = c(
      "PKG_LIBS = lib/libb.a", "$(SHLIB): lib/libb.a",
      'lib/libb.a: ; cd lib && $(MAKE) CC="$(CC)" CFLAGS=-Ielsewhere CPPFLAGS='
    )
  )
  module <- expect_no_warning(readPackage(root))
  expect_length(getBlocks(module$inner), 1)
})

test_that("a header that the package lacks is put down to its library, and one that it has is not", {
  root <- local_source_package(
    "src/a.c" = "int a;", "src/b.c" = "#include <absent/vector.h>", "src/c.c" = '#include "own.h"', "tools/own.h" = ""
  )
  failed <- tryCatch(readPackage(root), rllvm_compile_warning = function(w) vapply(w$failed, first_error, ""))
  expect_match(failed[["src/b.c"]], "'absent/vector.h' file not found; .* its library may not be installed$")
  expect_match(failed[["src/c.c"]], "'own.h' file not found$")
})
