# Checking one package in an R process of its own, which may crash or be killed.
#
# A job is list(path, checks, timeout, settings, home). Its report has `findings`, and the columns of the attribute
# `packages` of checkPackages().

check_apart <- function(job, is_late = function(seconds) seconds > job$timeout) {
  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  file <- function(name) file.path(scratch, name)
  saveRDS(job, file("job"))
  libraries <- unique(c(dirname(getNamespaceInfo("Rllvm", "path")), .libPaths()))
  command <- c(
    # A process that is killed leaves its temporary files.
    "env", paste0("TMPDIR=", scratch), "R_TESTS=", paste0("R_LIBS=", paste(libraries, collapse = .Platform$path.sep)),
    file.path(R.home("bin"), "Rscript"), "--vanilla", "-e", "Rllvm:::serve_job(commandArgs(TRUE))", scratch
  )
  directory <- if (dir.exists(job$home)) job$home else scratch
  ending <- run_until(shell_line(command, directory, file("log")), file("check.sh"), is_late)

  report <- or_null(readRDS(file("report")))
  if (is.null(report)) {
    progress <- or_null(readRDS(file("progress")))
    report <- unfinished_report(ending$status, c(progress$step, "starting R")[1], job$timeout, file("log"))
    report$reading <- c(progress$reading, NA_real_)[1]
  }
  for (note in report$notes) if (inherits(note, "warning")) warning(note) else message(note)
  utils::modifyList(report, list(elapsed = ending$seconds, timeout = job$timeout, notes = NULL))
}

# `status` is NULL for a process that met the time limit.
unfinished_report <- function(status, step, timeout, log) {
  if (is.null(status)) {
    text <- sprintf("It met the time limit of %s s while %s. Raise `timeout` if it needs longer.", timeout, step)
    return(failure_report("rllvm_timeout_error", text))
  }
  cause <- if (isTRUE(status < 0)) paste("was killed by signal", -status) else paste("ended with status", status)
  output <- utils::head(Filter(nzchar, read_text(log)), 10)
  lines <- c(sprintf("Its R process %s while %s.", cause, step), output)
  failure_report("rllvm_crash_error", paste(lines, collapse = "\n"))
}

failure_report <- function(class, message) {
  list(
    findings = failure_row(simpleError(message)), outcome = "failure", error = class, message = message,
    reading = NA_real_, analysis = NA_real_, elapsed = NA_real_
  )
}

findings_report <- function(findings) {
  gaps <- attr(findings, "notAnalysed")
  reasons <- paste0(gaps$file, ": ", gaps$reason, recycle0 = TRUE)[is.na(gaps$routine)]
  outcome <- if (length(reasons)) "partial" else "whole"
  list(findings = findings, outcome = outcome, error = NA_character_, message = reasons[1])
}

# How far the job has come. It has a `file` only in the process that serves a job.
job_progress <- new.env()

# Leaves word of what is being done, for the message if it never ends.
note_step <- function(step) {
  if (is.null(job_progress$file)) return(invisible())
  save_whole(list(step = step, reading = job_progress$reading), job_progress$file)
}

save_whole <- function(value, path) {
  saveRDS(value, paste0(path, ".partial"), compress = FALSE)
  file.rename(paste0(path, ".partial"), path)
}

cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self", "user.child", "sys.child")], na.rm = TRUE)

# What the process of check_apart() runs.
serve_job <- function(scratch) {
  job <- readRDS(file.path(scratch, "job"))
  options(c(job$settings, list(cli.progress_show_after = Inf)))
  job_progress$file <- file.path(scratch, "progress")
  # If the worker is killed, nothing else would end a build that hangs.
  setTimeLimit(elapsed = job$timeout + 60, transient = TRUE)

  notes <- list()
  keep <- function(note) {
    note$call <- NULL
    notes[[length(notes) + 1L]] <<- note
    tryInvokeRestart(if (inherits(note, "warning")) "muffleWarning" else "muffleMessage")
  }
  report <- tryCatch(
    withCallingHandlers(read_and_check(job), warning = keep, message = keep),
    error = function(e) failure_report(class(e)[1], conditionMessage(e))
  )
  # Both steps are timed from the start of the process.
  times <- c(diff(c(0, job_progress$reading, cpu_seconds())), NA)
  report[c("reading", "analysis", "notes")] <- list(times[1], times[2], notes)
  invisible(save_whole(report, file.path(scratch, "report")))
}

read_and_check <- function(job) {
  note_step("reading its files")
  # Files that fail are listed in the result.
  module <- suppressMessages(suppressWarnings(readPackage(job$path), classes = "rllvm_compile_warning"))
  job_progress$reading <- cpu_seconds()
  note_step("analysing")
  findings_report(checkRoutines(module, job$checks))
}
