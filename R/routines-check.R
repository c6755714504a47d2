#' Check how native code uses R's C API
#'
#' Finds faults in a package's C code, such as unprotected objects and an unbalanced protect stack, without running it.
#' [checks] explains each kind with an example. A fault is reported only on evidence, and once. What could not be
#' followed is listed apart, and [blindSpots()] lists where an object dropped out of view.
#'
#' @section When the result is incomplete:
#' A file that could not be compiled or parsed is a row of `notAnalysed` whose `routine` is `NA`. The last printed line
#' then starts with "Incomplete", and the command line exits with status 2. A function that was read, but could not be
#' followed, is a row with its name. The last line counts it, and the status does not change.
#'
#' @section Suppressing a finding:
#' A comment `// rllvm: ignore CHECK` on the finding's line, or alone on the line above, suppresses it. Separate several
#' checks with commas. A reason may follow them. In R code the comment starts with `#`, and in Fortran with `!`. A
#' comment that suppresses nothing is itself a finding, of the check `suppression`.
#'
#' @inheritParams inferSignatures
#' @param checks The names of the [checks] to report. `NULL` is all of them.
#' @return A data frame with a row for each finding. It prints as annotated source.
#'
#' | Column | Meaning |
#' |---|---|
#' | `check` | One of the [checks]. |
#' | `severity` | `"error"` if it can crash R or make a call fail; `"warning"` if it wastes memory, or may be meant. |
#' | `routine` | The function in which the fault shows. |
#' | `file`, `line`, `column` | Where, in characters from 1. For a tarball, `file` is relative to the package. |
#' | `message`, `fix` | What is wrong, and what to do. |
#' | `steps` | A list column of data frames of `file`, `line`, `note` and `code`: the lines that lead there. |
#' | `endColumn` | The column after the word at which the fault shows. |
#' | `edits` | A list column of data frames of `file`, `line`, `column`, `endColumn` and `text`: the fix, if certain. |
#'
#' The attribute `notAnalysed` is a data frame of `routine`, `file`, `line` and `reason`, for what could not be checked.
#' The attribute `checked` is the number of functions that were.
#' @family routines
#' @examples
#' checkRoutines(compileIR(text = "#include <Rinternals.h>
#' SEXP labelled(void) {
#'     SEXP out = allocVector(REALSXP, 1);
#'     SEXP names = PROTECT(mkString(\"total\"));
#'     setAttrib(out, R_NamesSymbol, names);
#'     UNPROTECT(1);
#'     return out;
#' }"))
#' @export
checkRoutines <- function(x, checks = NULL) {
  checks <- chosen_checks(checks)
  request <- analysis_request(x)
  facts <- request$facts
  report <- rs_findings(request, source_files(rs_own_files(request), facts), checks)
  found <- report$findings
  gaps <- list2DF(report$gaps)
  if (is.null(request$symbol)) {
    gaps <- rbind(gaps, gap_table(NA, names(facts$failed), NA, vapply(facts$failed, first_error, "")))
  }
  reader <- source_reader(facts)
  found$steps <- lapply(found$steps, function(steps) list2DF(with_openable_paths(with_code(steps, reader), facts)))
  found$edits <- lapply(found$edits, function(edits) list2DF(with_openable_paths(edits, facts)))
  findings_frame(with_openable_paths(found, facts), with_openable_paths(gaps, facts), length(report$checked))
}

findings_frame <- function(found, gaps, checked) {
  structure(report_frame(as.list(found), "rllvm_findings"), notAnalysed = list2DF(as.list(gaps)), checked = checked)
}

unread_files <- function(findings) {
  gaps <- attr(findings, "notAnalysed")
  gaps$file[is.na(gaps$routine)]
}

gap_table <- function(routine, file, line, reason) {
  rows <- length(file)
  data.frame(
    routine = rep_len(as.character(routine), rows), file = as.character(file), line = rep_len(as.integer(line), rows),
    reason = rep_len(unname(reason), rows)
  )
}

chosen_checks <- function(checks) {
  all <- rs_checks()$name
  if (is.null(checks)) return(all)
  validate_strings(checks, "checks")
  if (length(checks) == 0L) rllvm_abort("argument", "No check is chosen. Choose from ", toString(all), ".")
  unknown <- setdiff(checks, all)
  if (length(unknown)) rllvm_abort("argument", "`", unknown[1], "` is not a check. Choose from ", toString(all), ".")
  checks
}

#' @export
print.rllvm_findings <- function(x, ...) {
  if (!all(c("check", "file", "line", "message", "fix", "steps") %in% names(x))) return(NextMethod())
  for (row in seq_len(nrow(x))) writeLines(c(finding_lines(lapply(x, `[`, row)), ""))
  gaps <- attr(x, "notAnalysed")
  if (NROW(gaps) > 0L) {
    writeLines(c("Not analysed:", plain_text(paste0("  ", gap_subjects(gaps), ": ", gaps$reason)), ""))
  }
  writeLines(verdict_line(x))
  invisible(x)
}

verdict_line <- function(findings) {
  failed <- sum(is.na(findings$check))
  count <- nrow(findings) - failed
  unread <- c(
    if (failed > 0L) count_of(failed, "package"),
    if (length(unread_files(findings))) count_of(length(unread_files(findings)), "file")
  )
  verdict <- if (length(unread)) {
    unread <- paste(unread, collapse = " and ")
    sprintf("Incomplete: %s could not be read. %s in the rest.", unread, count_of(count, "finding"))
  } else {
    if (count == 0L) "No findings." else paste0(count_of(count, "finding"), ".")
  }
  # Choosing columns drops the attributes.
  if (is.null(attr(findings, "checked"))) return(paste0(count_of(count, "finding"), "."))
  gaps <- attr(findings, "notAnalysed")
  skipped <- sum(!is.na(gaps$routine) & !duplicated(gaps[names(gaps) %in% c("package", "routine")]))
  sprintf("%s %s checked, %d not.", verdict, count_of(attr(findings, "checked"), "function"), skipped)
}

gap_subjects <- function(gaps) ifelse(is.na(gaps$routine), gaps$file, paste0(gaps$routine, "()"))

finding_lines <- function(finding) {
  if (is.na(finding$check)) return(plain_lines(paste(finding$package, "could not be checked:", finding$message)))
  colour <- if (finding$severity == "error") cli::col_red else cli::col_yellow
  package <- if (!is.null(finding$package)) paste0(plain_text(finding$package), ": ")
  routine <- plain_text(finding$routine)
  place <- if (is.na(finding$file)) paste0(routine, "()") else location_text(finding$file, finding$line)
  steps <- finding$steps[[1]]
  c(
    paste0(package, place, ": ", plain_text(finding$message), " ", colour(paste0("[", finding$check, "]"))),
    annotated_source(steps[!is.na(steps$line), ], finding$file),
    plain_text(finding$fix)
  )
}
