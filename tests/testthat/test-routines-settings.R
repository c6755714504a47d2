test_that("R and the shell follow DESCRIPTION, and an argument replaces a field", {
  package <- local_faulty_package(fields = c("Config/Rllvm/ignore: protect-imbalance,", "  mutated-argument (g, k)"))
  found <- checkRoutines(package)
  expect_identical(found$routine, "h")
  expect_identical(attr(found, "suppressed")$by, c("ignore", "ignore"))
  expect_identical(rllvm("check", package), list(status = 1L, text = paste(capture.output(found), collapse = "\n")))
  expect_output(print(found), "Not shown: 2 ignored.")
  expect_identical(checkRoutines(package, ignore = "mutated-argument")$routine, "f")
  expect_identical(nrow(checkRoutines(package, ignore = character())), 3L)
})

test_that("fail-on and allow-incomplete decide the exit status", {
  package <- local_faulty_package()
  set_fields(package, checks = "mutated-argument", `fail-on` = "error")
  expect_identical(rllvm("check", package)$status, 0L)
  expect_identical(rllvm("check", "--fail-on=warning", package)$status, 1L)
  expect_identical(rllvm("check", "--checks=protect-imbalance", package)$status, 1L)
  writeLines("int broken( {", file.path(package, "src", "broken.c"))
  expect_identical(rllvm("check", "--exclude=src", package)$status, 2L)
  set_fields(package, exclude = "a.c", `allow-incomplete` = "true")
  expect_identical(rllvm("check", package)$status, 0L)
})

test_that("a write in a helper is ignored only if every routine that reaches it is named", {
  module <- c_module(c(
    "static void clear(SEXP x) { REAL(x)[0] = 0; }",
    "SEXP f(SEXP x) { clear(x); return x; }", "SEXP g(SEXP x) { clear(x); return x; }"
  ))
  expect_identical(nrow(checkRoutines(module, ignore = "mutated-argument(f)")), 1L)
  expect_identical(nrow(checkRoutines(module, ignore = c("mutated-argument(f)", "mutated-argument(g)"))), 0L)
})

test_that("patterns match files, directories and names at any depth", {
  files <- c("src/a.c", "src/lib/a.c", "src/library.c", "src/c++/b.cc", "R/a.R")
  matched <- function(...) which(is_excluded(files, c(...)))
  expect_identical(matched("src/lib/"), 2L)
  expect_identical(matched("a.c"), 1:2)
  expect_identical(matched("./src/a.?", "src/c++"), c(1L, 4L))
  expect_identical(matched("src/**.c"), 1:3)
  expect_identical(matched("lib/a.c", "[a].c"), integer())
})

test_that("a wrong setting is an error that names it", {
  package <- local_faulty_package()
  module <- readPackage(package)
  wrong <- c(
    exlude = "src", checks = "leek", checks = "", ignore = "mutated-argument(g", ignore = "mutated-argument()",
    `fail-on` = "always", `allow-incomplete` = "perhaps"
  )
  for (index in seq_along(wrong)) {
    set_fields(package, wrong[index])
    expect_error(checkRoutines(module), paste0("Config/Rllvm/", names(wrong)[index]), class = "rllvm_package_error")
  }
})

test_that("a tarball has the settings and the baseline of its directory", {
  package <- local_faulty_package(fields = "Config/Rllvm/baseline: known.tsv")
  tarball <- withr::local_tempfile(fileext = ".tar.gz")
  check_tarball <- function() {
    withr::with_dir(dirname(package), utils::tar(tarball, "probe", "gzip"))
    checkRoutines(tarball)$routine
  }
  expect_message(expect_identical(check_tarball(), c("f", "g", "h")), "not in the tarball")
  writeBaseline(package, file.path(package, "known.tsv"), checks = "mutated-argument")
  expect_identical(check_tarball(), "f")
})
