#' Check many packages
#'
#' Runs [checkRoutines()] on each package, as a future. The plan that you have set with [future::plan()] decides where:
#' in this session, on local workers, or on a cluster whose machines have Rllvm and can see `paths`. Each package
#' is checked under its own [settings].
#'
#' @param paths Source directories or `.tar.gz` files. Their build scripts are run; see [readPackage()].
#' @inheritParams checkRoutines
#' @return The findings of [checkRoutines()], with the first column `package`. A package that cannot be checked has one
#'   row, with `check` `NA`, `severity` `"failure"`, and the cause in `message`. The result is plain data.
#' @family routines
#' @examplesIf requireNamespace("future", quietly = TRUE)
#' checkPackages(c(system.file("extdata", "runs", package = "Rllvm"), "no-such-package"))
#' @export
checkPackages <- function(paths, checks = NULL) {
  validate_strings(paths, "paths")
  chosen_checks(checks)
  need_package("future", "checkPackages()")
  # A worker may have another working directory.
  locations <- normalizePath(paths, mustWork = FALSE)
  settings <- list(Rllvm.api = normalizePath(api_table_files()), Rllvm.threads = getOption("Rllvm.threads"))
  settings <- c(settings, list(Rllvm.cache = is_cache_on(), Rllvm.cacheSize = getOption("Rllvm.cacheSize")))
  home <- getwd()
  cli::cli_progress_bar("Checking packages", total = length(paths))
  futures <- results <- vector("list", length(paths))
  collect <- function(index) {
    results[[index]] <<- tryCatch(future::value(futures[[index]]), error = failure_row)
    futures[index] <<- list(NULL)
    cli::cli_progress_update(.envir = caller)
  }
  caller <- environment()
  worker <- quote(utils::getFromNamespace("check_one_package", "Rllvm"))
  for (index in seq_along(paths)) {
    job <- as.call(list(worker, locations[index], checks, settings, home))
    futures[[index]] <- future::future(job, substitute = FALSE, globals = FALSE, seed = NULL)
    started <- which(!vapply(futures, is.null, NA))
    for (done in started[vapply(futures[started], is_settled, NA)]) collect(done)
  }
  for (index in which(!vapply(futures, is.null, NA))) collect(index)
  cli::cli_progress_done()
  stacked_findings(results, package_labels(locations))
}

package_labels <- function(paths) {
  sub("_[^_]*[.](tar|tgz).*$", "", printable(basename(normalizePath(paths, mustWork = FALSE))))
}

# The rows of `tables`, after a column that names the package of each.
stacked_columns <- function(tables, packages, empty = NULL) {
  rows <- do.call(rbind, c(list(empty), lapply(unname(tables), as.data.frame)))
  c(list(package = rep(as.character(packages), vapply(tables, nrow, 0L))), as.list(rows))
}

stacked_findings <- function(results, packages) {
  none <- failure_row(simpleError(""))
  stack <- function(name) stacked_columns(lapply(results, attr, name), packages, attr(none, name))
  total <- function(name) sum(vapply(results, attr, 0L, name))
  found <- stacked_columns(results, packages, as.data.frame(none)[0L, ])
  findings_frame(found, stack("notAnalysed"), total("checked"), stack("suppressed"), total("mended"))
}

# A worker that has died is settled too: asking for its value gives the error.
is_settled <- function(future) tryCatch(future::resolved(future), error = function(e) TRUE)

check_one_package <- function(path, checks, settings, home) {
  old <- options(c(settings, list(cli.progress_show_after = Inf)))
  on.exit(options(old))
  if (dir.exists(home)) {
    previous <- setwd(home)
    on.exit(setwd(previous), add = TRUE)
  }
  # Files that fail are listed in the result.
  quietly <- function(code) suppressMessages(suppressWarnings(code, classes = "rllvm_compile_warning"))
  tryCatch(checkRoutines(quietly(readPackage(path)), checks), error = failure_row)
}

failure_row <- function(error) {
  empty <- rs_empty_report()
  row <- lapply(empty$findings, function(column) if (is.list(column)) list(data.frame()) else column[NA_integer_])
  row[c("severity", "message")] <- list("failure", conditionMessage(error))
  findings_frame(row, empty$gaps, 0L)
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    rllvm_abort("dependency", purpose, " needs the package ", package, ": install.packages(\"", package, "\").")
  }
}
