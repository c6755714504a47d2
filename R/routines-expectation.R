#' Expect native code to have no findings
#'
#' A testthat expectation that runs [checkRoutines()]. It fails if there is a finding, or a file that could not be read,
#' and shows them as they print. The package's settings in `DESCRIPTION` apply, so it agrees with `rllvm check`.
#' `vignette("continuous-integration")` has a whole test.
#'
#' @param x Anything that [checkRoutines()] takes. By default, the source of the package whose tests are running,
#'   under `testthat::test_local()` or `R CMD check`. The test is skipped if only the installed package is there.
#' @inheritParams checkRoutines
#' @return The findings, invisibly.
#' @family routines
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' testthat::test_that("the native code is clean", {
#'   expect_clean_routines(system.file("extdata", "runs", package = "Rllvm"))
#' })
#' @export
expect_clean_routines <- function(x, checks = NULL) {
  need_package("testthat", "expect_clean_routines()")
  if (missing(x)) {
    x <- tested_source()
    if (is.null(x)) testthat::skip("The package's source is not here.")
  }
  # The failure lists the files that were not read.
  outcome <- suppressWarnings(
    check_outcome(x, read_settings(list(checks = checks)), list()),
    classes = "rllvm_compile_warning"
  )
  findings <- outcome$result
  report <- paste(c("The native code is not clean.", "", utils::capture.output(print(findings))), collapse = "\n")
  testthat::expect(outcome$status == 0L && !outcome$is_refused, report)
  invisible(findings)
}

# R CMD check runs the tests in NAME.Rcheck. It unpacks a tarball in there, and leaves a directory where it was.
tested_source <- function() {
  for (folder in enclosing_folders(normalizePath(getwd()))) {
    name <- sub("[.]Rcheck$", "", basename(folder), useBytes = TRUE)
    places <- folder
    if (endsWith(folder, ".Rcheck")) places <- join_path(c(join_path(folder, "00_pkg_src"), dirname(folder)), name)
    is_source <- file.exists(join_path(places, "DESCRIPTION")) & !file.exists(join_path(places, "Meta/package.rds"))
    if (any(is_source)) return(places[is_source][1])
  }
}
