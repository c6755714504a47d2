fixed_form <- function(...) paste0("      ", c(...))

# Whether each argument of the routine `s`, in free form, is written.
written_by <- function(..., flags = character()) {
  file <- withr::local_tempfile(fileext = ".f90", lines = c(...))
  found <- inferParameters(compileIR(file, flags = flags)$s_)
  structure(found$written, names = found$name)
}

test_that("fixed form has the names, types and places of its source", {
  skip_without_flang()
  root <- local_source_package(
    "src/halve.f" = fixed_form(
      "SUBROUTINE HALVE(N, X, Y, L, Z, C)", "INCLUDE 'types.inc'", "COMMON /COUNTS/ K", "K = K + 1",
      "DO I = 1, N", "IF (L(I) .AND. C .EQ. 'a') Y(I) = X(I) / 2", "END DO", "END"
    ),
    "src/types.inc" = fixed_form("DOUBLE PRECISION X(N), Y(*)", "LOGICAL L(N)", "COMPLEX*16 Z", "CHARACTER*(*) C"),
    "R/a.R" = 'f <- function(...) .Fortran("halve", 1L, 1, 1, TRUE, 1i, "a")'
  )
  module <- expect_silent(readPackage(root))
  found <- inferParameters(module)
  expect_identical(unique(found$routine), "halve")
  expect_identical(found$written, c(FALSE, FALSE, TRUE, FALSE, FALSE, FALSE))
  expect_identical(nrow(checkRoutines(module)), 0L)
  expect_identical(getLocation(module$halve_)$file, "src/halve.f")
  skip_if(llvmVersion()[[1]] == 19, "flang 19 gives a string no debug information")
  expect_identical(found$name, c("n", "x", "y", "l", "z", "c"))
  expect_identical(
    lapply(found$usedAs, sort),
    list(c("integer", "logical"), "double", "double", "logical", "complex", c("character", "raw"))
  )
})

test_that("a registration is compared with the arguments that the source lists", {
  skip_without_flang()
  registering <- function(count, types) {
    checkRoutines(compileIR(file, text = c(
      "#include <Rinternals.h>", "#include <R_ext/Rdynload.h>", "void s_(char *, double *);",
      sprintf("static R_NativePrimitiveArgType types[] = {%s};", types),
      sprintf('static R_FortranMethodDef routines[] = {{"s", (DL_FUNC) s_, %d, types}, {0}};', count),
      "void R_init_probe(DllInfo *dll) { R_registerRoutines(dll, 0, 0, routines, 0); }"
    )))$message
  }
  code <- fixed_form("subroutine s(c, x)", "character c", "real*8 x", "end")
  file <- withr::local_tempfile(fileext = ".f", lines = code)
  expect_length(registering(2, "STRSXP, REALSXP"), 0)
  expect_match(registering(3, "STRSXP, REALSXP, INTSXP"), "with 3 arguments, but takes 2")
  expect_match(registering(2, "STRSXP, INTSXP"), "argument 2 as")
})

test_that("calls are followed from C to modules and back, whatever the order of the files", {
  skip_without_flang()
  files <- list(
    "src/a.f90" = c(
      "subroutine centre(n, x) bind(c)", "use middle", "integer, value :: n", "real(dp) :: x(n)",
      "call shift(x)", "end",
      "function total(n, x) bind(c)", "use middle", "integer, value :: n", "real(dp) :: x(n), total",
      "total = sum(x)", "end", "subroutine relay(x)", "double precision x", "call clear(x)", "end"
    ),
    "src/b.f90" = c(
      "module middle", "use kinds", "contains", "subroutine shift(x)", "real(dp) :: x(:)", "x(size(x)) = 0",
      "end subroutine", "end module"
    ),
    "src/c.f90" = c("module kinds", "integer, parameter :: dp = kind(1d0)", "end module"),
    "src/calls.c" = c(
      "#include <Rinternals.h>", "void centre(int, double *), relay_(double *); double total(int, double *);",
      "void clear_(double *x) { *x = 0; }",
      "SEXP bad(SEXP x) { centre(LENGTH(x), REAL(x)); return x; }",
      "SEXP good(SEXP x) { return ScalarReal(total(LENGTH(x), REAL(x))); }",
      "SEXP back(SEXP x) { relay_(REAL(x)); return x; }"
    ),
    "src/kinds.mod" = "left by another compiler",
    "src/Makevars" = c("all: $(SHLIB)", "a.o: b.o middle.mod", "b.o: c.o")
  )
  root <- do.call(local_source_package, files)
  from_files <- compileIR(file.path(root, names(files)[1:4]))
  for (module in list(expect_silent(readPackage(root)), from_files)) {
    found <- inferParameters(module)
    expect_identical(structure(found$written, names = found$routine), c(bad = TRUE, good = FALSE, back = TRUE))
    expect_identical(sort(checkRoutines(module)$routine), c("back", "bad"))
  }
  expect_setequal(list.files(file.path(root, "src")), basename(names(files)))
})

test_that("whole arrays are read and written through the runtime", {
  skip_without_flang()
  written <- written_by(
    "subroutine s(n, a, b, c, d)", "double precision :: a(n, n), b(n, n), c(n), d(n)",
    "double precision, allocatable :: work(:, :)", "work = matmul(a, transpose(a))", "b = work",
    "d(2:n) = d(1:n - 1) * maxval(c)", "print *, c", "call dblepr('c', 1, c, n)", "if (n < 1) call rexit('no')", "end"
  )
  expect_identical(written, c(n = FALSE, a = FALSE, b = TRUE, c = FALSE, d = TRUE))
})

test_that("a write through a pointer, or by input, is never denied", {
  skip_without_flang()
  written <- written_by(
    "subroutine s(x, y, z, w)", "double precision, target :: x(3), y(3), z(3), w(3, 3)",
    "double precision, pointer :: p(:)",
    "type holder", "double precision, pointer :: p(:)", "end type", "type(holder) :: first(2)",
    "type(holder), allocatable :: second(:)", "p => x", "p = 0", "first(1)%p => y", "second = first",
    "second(1)%p(1) = 0", "read *, z", "call elsewhere(w(1, :))", "end"
  )
  expect_identical(names(which(!written)), character())
})

test_that("OpenMP's conditional lines are read when the flags ask", {
  skip_without_flang()
  code <- c(
    "subroutine s(n, x)", "double precision x(9)", "!$ n = 2",
    "!$omp parallel do", "do i = 1, 9", "x(i) = i", "end do", "end"
  )
  expect_identical(written_by(code), c(n = FALSE, x = TRUE))
  in_region <- if (llvmVersion()[["major"]] >= 22) TRUE else NA
  expect_identical(written_by(code, flags = "-fopenmp"), c(n = TRUE, x = in_region))
})

test_that("the preprocessor and the source form follow the flags of R's compiler", {
  skip_without_flang()
  root <- local_source_package(
    "src/Makevars" = "PKG_FFLAGS = -cpp -DWIDE -ffixed-line-length-none -fallow-argument-mismatch",
    "src/a.f" = c("#ifdef WIDE", fixed_form(paste0("subroutine", strrep(" ", 70), "wide"), "end"), "#endif")
  )
  expect_named(expect_silent(readPackage(root)), "wide_")
})

test_that("a bundled BLAS routine may lose to the system's", {
  skip_without_flang()
  written <- written_by(
    "subroutine dcopy(n, x, incx, y, incy)", "double precision x(*), y(*)", "x(1) = 0", "end",
    "subroutine dscal(n, a, x, incx)", "double precision a, x(*)", "x(1) = a", "end",
    "subroutine s(n, x, y, z)", "double precision x(n), y(n), z(n)", "call dcopy(n, x, 1, y, 1)",
    "call dscal(n, 2d0, z, 1)", "end"
  )
  expect_identical(written, c(n = FALSE, x = NA, y = NA, z = TRUE))
})

test_that("Fortran that does not compile or link is named", {
  skip_without_flang()
  empty <- fixed_form("subroutine s", "end")
  root <- local_source_package(
    "src/a.f" = empty, "src/b.f" = empty, "src/c.f" = fixed_form("subroutine ((("), "src/d.f90" = c("use absent", "end")
  )
  expect_warning(module <- readPackage(root), "* src/c.f: src/c.f:1:", fixed = TRUE, class = "rllvm_compile_warning")
  failed <- module_source(module)$failed
  expect_setequal(names(failed), c("src/b.f", "src/c.f", "src/d.f90"))
  expect_identical(failed[["src/b.f"]], "`s_` is already defined in src/a.f")
})

test_that("without flang, Fortran is not read, and the package to install is named", {
  withr::local_envvar(RLLVM_FLANG = "/absent/flang")
  root <- local_source_package("src/b.f" = fixed_form("END"), "src/c.f90" = "end")
  package <- paste0("flang-", llvmVersion()[["major"]])
  expect_message(
    expect_warning(module <- readPackage(root), package, class = "rllvm_compile_warning"),
    "2 Fortran files", class = "rllvm_skipped_message"
  )
  expect_named(module_source(module)$failed, c("src/b.f", "src/c.f90"))
  expect_error(compileIR(file.path(root, "src", "b.f")), package, class = "rllvm_dependency_error")
})
