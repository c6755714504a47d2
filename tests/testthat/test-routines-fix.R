local_c_file <- function(bytes, envir = parent.frame()) {
  path <- file.path(normalizePath(withr::local_tempdir(.local_envir = envir)), "code.c")
  if (is.raw(bytes)) writeBin(bytes, path) else writeLines(bytes, path)
  path
}

faulty <- c(
  "#include <Rinternals.h>",
  "SEXP f(SEXP x) {",
  "  SEXP out = ScalarReal(0);",
  "  warning(\"late\");",
  "  return out;",
  "}"
)
mended <- append(sub("(ScalarReal.*);", "PROTECT(\\1);", faulty), "  UNPROTECT(1);", 4)
twice <- c(faulty, sub("f(", "g(", faulty[-1], fixed = TRUE))

test_that("each kind of fault is mended in the style of its code", {
  path <- local_c_file(readLines(test_path("fixtures", "mend", "before.c")))
  fixes <- fixRoutines(path)
  expect_identical(readLines(path), readLines(test_path("fixtures", "mend", "after.c")))
  expect_identical(fixes$routine[!fixes$mended], c("other_platform", "grows_in_loop", "made_by_helper"))
  left <- checkRoutines(path)
  expect_identical(left$routine, fixes$routine[!fixes$mended])
  expect_identical(left$fix[2:3], c(
    "Use PROTECT_WITH_INDEX() before the loop, and REPROTECT() it on line 118.",
    "PROTECT() it before line 127, and release it after its last use."
  ))
})

test_that("a value that is released too soon is not said to lack PROTECT()", {
  code <- c("SEXP f(void) {", "SEXP a = PROTECT(ScalarReal(1));", "UNPROTECT(1);", "warning(\"w\");", "return a; }")
  found <- checkRoutines(c_module(code))
  expect_identical(found$fix, "Line 8 releases it too soon. Release it after its last use.")
  expect_identical(found$steps[[1]]$note, c("made here", "released here", "may collect it", "used here"))
})

test_that("a preview prints a diff, and changes nothing", {
  path <- local_c_file(faulty)
  withr::local_dir(dirname(path))
  expect_identical(capture.output(fixRoutines("code.c", preview = TRUE)), c(
    "--- code.c", "+++ code.c", "@@ -1,6 +1,7 @@", paste0(" ", faulty[1:2]), paste0("-", faulty[3]),
    paste0(c("+", " ", "+", " ", " "), mended[3:7]), "", "Would mend 1 of 1 finding."
  ))
  expect_identical(readLines(path), faulty)
})

test_that("only the chosen findings of a package are mended", {
  root <- local_source_package(`src/code.c` = twice)
  found <- checkRoutines(root)
  expect_identical(fixRoutines(root, found[2, ])$mended, TRUE)
  expect_identical(checkRoutines(root)$routine, "f")
  expect_identical(fixRoutines(root, found[2, ])$reason, "The code no longer has this finding.")
  expect_output(print(fixRoutines(root, found[0, ])), "^Mended 0 of 0 findings[.]$")
  expect_identical(list.files(file.path(root, "src"), all.files = TRUE, no.. = TRUE), "code.c")
})

test_that("line ends, other encodings, permissions, links and headers are kept", {
  saved <- function(lines) {
    lines <- c("#include \"own.h\"", sub("SEXP out", "/* \u00e9 */ SEXP out", lines[-1]))
    c(with_bom_and_crlf(lines), charToRaw("// "), as.raw(0xe9))
  }
  path <- local_c_file(saved(faulty))
  writeLines(faulty[1], file.path(dirname(path), "own.h"))
  Sys.chmod(path, "640")
  link <- file.path(dirname(path), "link.c")
  file.symlink(path, link)
  expect_true(fixRoutines(link)$mended)
  expect_identical(read_bytes(path), saved(mended))
  expect_identical(c(format(file.mode(path)), Sys.readlink(link)), c("640", path))
})

test_that("a file that is read-only, or changes meanwhile, is left alone", {
  path <- local_c_file(faulty)
  Sys.chmod(path, "444")
  expect_identical(fixRoutines(path)$reason, "The file is read-only.")
  expect_identical(readLines(path), faulty)

  root <- local_source_package(`src/code.c` = faulty)
  path <- file.path(root, "src", "code.c")
  writeLines(c("#!/bin/sh", paste("echo '// saved' >>", shQuote(path))), file.path(root, "configure"))
  fixes <- fixRoutines(root)
  expect_identical(fixes$reason, "The file changed meanwhile.")
  expect_identical(attr(fixes, "diff"), character())
  expect_identical(setdiff(readLines(path), "// saved"), faulty)
})

test_that("an edit is undone unless it compiles, removes its finding and adds none", {
  refusal <- function(macro) {
    code <- append(faulty, c("#undef UNPROTECT", paste("#define UNPROTECT(n)", macro)), 1)
    path <- local_c_file(code)
    reason <- fixRoutines(path)$reason
    expect_identical(readLines(path), code)
    reason
  }
  expect_identical(refusal("}"), "The fix does not compile.")
  expect_identical(refusal("Rf_unprotect(n); warning(\"w\")"), "The fix does not remove it.")
  expect_match(refusal(""), "^The fix brings another finding: .* still protected")
})

test_that("what cannot be edited is refused", {
  expect_error(fixRoutines(c_module("int x;")), "nothing else can be edited", class = "rllvm_argument_error")
  expect_error(fixRoutines("absent.c"), class = "rllvm_file_error")
  expect_error(fixRoutines(local_c_file(faulty), data.frame()), "`findings`", class = "rllvm_argument_error")
})

test_that("a package's settings choose what is mended by default", {
  root <- local_source_package(`src/code.c` = faulty, fields = "Config/Rllvm/checks: null-return")
  expect_identical(nrow(fixRoutines(root)), 0L)
  expect_true(fixRoutines(root, checkRoutines(root, "unprotected-value"))$mended)
})
