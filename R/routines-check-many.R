#' Check many packages
#'
#' Runs [checkRoutines()] on each package, as a future. The plan that you have set with [future::plan()] decides where:
#' on this machine, or on a cluster whose machines have Rllvm and can see `paths`. Each package is checked under its own
#' [settings].
#'
#' Each package has an R process of its own, so one that crashes or hangs costs no worker. When that process ends, or
#' meets the time limit, so does every program that it started.
#'
#' @section Resuming:
#' Until a run is complete, the [cache][clearCache] holds the result of each package that was read whole or met the time
#' limit. After an interruption, call `checkPackages()` again. It reuses such a result for up to a week, if the
#' package's files have the same sizes and times, and the checks are the same. A package that met the limit is tried
#' again only under a longer one.
#'
#' @param paths Source directories or `.tar.gz` files. Their build scripts are run; see [readPackage()].
#' @inheritParams checkRoutines
#' @param timeout The seconds, by the clock, that one package may take to be built, read and analysed. `Inf` is no
#'   limit.
#' @return The findings of [checkRoutines()], with the first column `package`. A package that cannot be checked has one
#'   row, with `check` `NA`, `severity` `"failure"`, and the cause in `message`. The result is plain data.
#'
#' The attribute `packages` is a data frame with a row for each of `paths`:
#'
#' | Column | Meaning |
#' |---|---|
#' | `package`, `path` | Which it is. |
#' | `outcome` | `"whole"`; `"partial"` if some files were not read; or `"failure"`. |
#' | `error` | The [class][rllvm_error] of a failure, such as `"rllvm_timeout_error"` or `"rllvm_crash_error"`. |
#' | `message` | The cause of a failure, or why the first unread file was not read. |
#' | `reading`, `analysis` | CPU seconds, with those of R's start and the compilers. `NA` if the step did not end. |
#' | `elapsed` | Seconds by the clock. |
#' | `resumed` | Whether the result is from an interrupted run. |
#' @family routines
#' @examplesIf requireNamespace("future", quietly = TRUE)
#' found <- checkPackages(c(system.file("extdata", "runs", package = "Rllvm"), "no-such-package"))
#' found
#' attr(found, "packages")[c("package", "outcome", "error")]
#' @export
checkPackages <- function(paths, checks = NULL, timeout = 1800) {
  validate_strings(paths, "paths")
  chosen_checks(checks)
  if (!is.numeric(timeout) || length(timeout) != 1 || !isTRUE(timeout > 0)) {
    rllvm_abort("argument", "`timeout` must be a positive number of seconds, or Inf.")
  }
  need_package("future", "checkPackages()")
  # A worker may have another working directory.
  locations <- normalizePath(paths, mustWork = FALSE)
  settings <- list(Rllvm.api = normalizePath(api_table_files()), Rllvm.threads = getOption("Rllvm.threads"))
  settings <- c(settings, list(Rllvm.cache = is_cache_on(), Rllvm.cacheSize = getOption("Rllvm.cacheSize")))
  jobs <- lapply(locations, function(path) {
    list(path = path, checks = checks, timeout = timeout, settings = settings, home = getwd())
  })

  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  journal <- open_journal(jobs, scratch)
  reports <- lapply(seq_along(jobs), function(index) journal_report(journal, index, timeout))
  is_resumed <- !vapply(reports, is.null, NA)
  waiting <- which(!is_resumed)
  reports[waiting] <- run_on_plan(jobs[waiting], function(at, report) write_journal(journal, waiting[at], report))
  # A run that lost a worker is not complete.
  if (!"rllvm_worker_error" %in% unlist(lapply(reports, `[[`, "error"))) close_journal(journal)

  labels <- package_labels(locations)
  findings <- stacked_findings(lapply(reports, `[[`, "findings"), labels)
  structure(findings, packages = package_outcomes(reports, labels, locations, is_resumed))
}

# Gives check_apart()'s report for each job, and hands each to `on_report` as soon as it is known.
run_on_plan <- function(jobs, on_report) {
  bar <- cli::cli_progress_bar("Checking packages", total = length(jobs), auto_terminate = FALSE)
  futures <- reports <- vector("list", length(jobs))
  running <- function() which(!vapply(futures, is.null, NA))
  collect_settled <- function() {
    for (index in Filter(function(index) is_settled(futures[[index]]), running())) {
      reports[[index]] <<- tryCatch(future::value(futures[[index]]), error = lost_report)
      futures[index] <<- list(NULL)
      on_report(index, reports[[index]])
      cli::cli_progress_update(id = bar)
    }
  }
  worker <- quote(utils::getFromNamespace("check_apart", "Rllvm"))
  for (index in seq_along(jobs)) {
    call <- as.call(list(worker, jobs[[index]]))
    started <- tryCatch(future::future(call, substitute = FALSE, globals = FALSE, seed = NULL), error = identity)
    if (inherits(started, "error")) reports[[index]] <- lost_report(started) else futures[[index]] <- started
    collect_settled()
  }
  while (length(running())) {
    Sys.sleep(0.05)
    collect_settled()
  }
  reports
}

lost_report <- function(error) {
  # Later versions of future turn an interrupt into an error, but the user means the run to stop.
  if (inherits(error, "FutureInterruptError")) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(1)
  }
  failure_report("rllvm_worker_error", paste("Its worker failed.", conditionMessage(error)))
}

# A worker that has died is settled too: asking for its value gives the error.
is_settled <- function(future) tryCatch(future::resolved(future), error = function(e) TRUE)

package_outcomes <- function(reports, labels, paths, is_resumed) {
  column <- function(name, type) vapply(reports, `[[`, type, name)
  list2DF(list(
    package = labels, path = paths, outcome = column("outcome", ""), error = column("error", ""),
    message = column("message", ""), reading = column("reading", 0), analysis = column("analysis", 0),
    elapsed = column("elapsed", 0), resumed = is_resumed
  ))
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
