test_that("a baseline survives moved lines and a moved package, and not a new fault", {
  baseline <- withr::local_tempfile()
  expect_identical(rllvm("check", "--write-baseline", baseline, local_faulty_package())$status, 0L)
  expect_match(readLines(baseline)[3], "^src/a.c\tf\tprotect-imbalance\tSEXP f[(]SEXP x[)] [{] return")

  moved <- local_faulty_package(code = c("/* A heading. */", gsub(" = ", "=", faulty_routines[c(1, 4:2)])))
  result <- rllvm("check", "--baseline", baseline, moved)
  expect_identical(result$status, 0L)
  expect_match(result$text, "^Not shown: 3 in the baseline.\nNo findings")

  code <- sub("REAL(x)[0] = 2", "PROTECT(x)", faulty_routines, fixed = TRUE)
  changed <- readPackage(local_faulty_package(code = code))
  found <- checkRoutines(changed, baseline = baseline)
  expect_identical(paste(found$routine, found$check), "h protect-imbalance")
  expect_output(print(found), "No longer found: 1 in the baseline")
  expect_identical(attr(checkRoutines(changed, "protect-imbalance", baseline = baseline), "mended"), 0L)
})

test_that("each entry accepts one finding, and prefers that with its message", {
  entries <- function(...) data.frame(file = "a.c", routine = "f", check = "leak", code = "return;", message = c(...))
  expect_identical(match_baseline(entries("new", "old"), entries("old")), c(NA, 1L))
  expect_identical(match_baseline(entries("old", "old", "old"), entries("old", "old")), c(1L, 2L, NA))
  expect_identical(match_baseline(entries("reworded"), entries("old")), 1L)
})

test_that("a package's own baseline is written, used and set aside", {
  package <- local_faulty_package(fields = "Config/Rllvm/baseline: known.tsv")
  module <- readPackage(package)
  expect_error(checkRoutines(module), "known.tsv", class = "rllvm_file_error")
  for (time in 1:2) expect_identical(writeBaseline(module, file.path(package, "known.tsv")), 3L)
  expect_identical(nrow(checkRoutines(module)), 0L)
  expect_identical(nrow(checkRoutines(module, baseline = FALSE)), 3L)
  expect_identical(rllvm("check", "--no-baseline", package)$status, 1L)
})

test_that("a baseline may be empty or have Windows line ends, but not be damaged or newer", {
  module <- c_module(faulty_routines[2])
  baseline <- withr::local_tempfile()
  writeBaseline(module, baseline)
  lines <- readLines(baseline)
  count <- function(lines) {
    writeBin(with_bom_and_crlf(lines), baseline)
    nrow(checkRoutines(module, baseline = baseline))
  }
  expect_identical(c(count(lines), count(lines[1:2])), 0:1)
  expect_error(count(c(lines, "<<<<<<< HEAD")), "line 4", class = "rllvm_file_error")
  expect_error(count(sub("version 1", "version 2", lines)), "Upgrade", class = "rllvm_file_error")
  expect_error(count("something else"), class = "rllvm_file_error")
})

test_that("no baseline is written for a package that was not all read", {
  baseline <- withr::local_tempfile()
  package <- local_faulty_package(`src/broken.c` = "int broken( {")
  expect_identical(rllvm("check", "--write-baseline", baseline, package)$status, 2L)
  expect_false(file.exists(baseline))
})
