#' Check how native code uses R's C API
#'
#' Finds faults in a package's C code, such as unprotected objects and an unbalanced protect stack, without running it.
#' [checks] explains each kind with an example. A fault is reported only on evidence. Places that share a cause are
#' one finding, whose `steps` list the others. What could not be followed is listed
#' apart, and [blindSpots()] lists where an object dropped out of view.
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
#' To leave out a check, a routine or a file, see [settings]. To accept all of today's findings, see [writeBaseline()].
#'
#' @section In an editor:
#' A printed finding starts `file:line:column: severity:`, as a compiler's does. In RStudio, printing also fills the
#' Markers pane, if the package rstudioapi is installed. `options(Rllvm.markers = FALSE)` turns that off.
#'
#' @inheritParams inferSignatures
#' @param checks The names of the [checks] to report. `NULL` is the package's [settings], or else all of them.
#' @param ignore Checks to leave out, each as `"CHECK"` or `"CHECK(ROUTINE, ...)"`. `NULL` is the package's setting.
#' @param exclude Patterns of files whose findings are left out, such as `"src/vendor"`. `NULL` is the package's
#'   setting.
#' @param baseline A file from [writeBaseline()], whose findings are left out. `NULL` is the package's setting, and
#'   `FALSE` is none.
#' @return A data frame with a row for each finding. It prints as annotated source, and [write.csv()] takes it.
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
#' The attribute `checked` is the number of functions that were. The attribute `suppressed` has the findings that were
#' left out, with a further column `by`: `"comment"`, `"ignore"`, `"exclude"` or `"baseline"`. The attribute `mended` is
#' the number of the baseline's entries that are no longer found.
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
checkRoutines <- function(x, checks = NULL, ignore = NULL, exclude = NULL, baseline = NULL) {
  chosen <- read_settings(list(checks = checks, ignore = ignore, exclude = exclude, baseline = baseline))
  request <- analysis_request(x)
  findings_under(request, package_settings(request$facts, chosen))
}

findings_under <- function(request, settings, by_cause = TRUE) {
  facts <- request$facts
  report <- sifted_report(request, settings)
  gaps <- list2DF(report$gaps)
  if (is.null(request$symbol)) {
    gaps <- rbind(gaps, gap_table(NA, names(facts$failed), NA, vapply(facts$failed, first_error, "")))
  }
  reader <- source_reader(facts)
  presented <- function(found) {
    found$steps <- frames_with_openable_paths(lapply(found$steps, with_code, reader), facts)
    found$edits <- frames_with_openable_paths(found$edits, facts)
    with_openable_paths(found, facts)
  }
  is_shown <- is.na(report$by)
  shown <- lapply(report$findings, `[`, is_shown)
  if (by_cause) shown <- one_for_each_cause(shown, report$causes[is_shown])
  hidden <- Map(c, lapply(report$findings, `[`, !is_shown), report$suppressed)
  by <- c(report$by[!is_shown], rep("comment", length(report$suppressed$check)))
  findings_frame(
    presented(shown), with_openable_paths(gaps, facts), length(report$checked), c(presented(hidden), list(by = by)),
    report$mended
  )
}

# This comes after the settings, so that accepting one place hides no other.
one_for_each_cause <- function(found, causes) {
  first <- rs_first_of_causes(as.character(unlist(causes)), lengths(causes))
  is_first <- first == seq_along(first)
  for (rows in split(which(!is_first), first[!is_first])) {
    row <- first[rows[1]]
    notes <- paste0("the same cause, in ", sub("[(].*", "", found$routine[rows]), "()")
    found$steps[[row]] <- Map(c, found$steps[[row]], list(found$file[rows], found$line[rows], notes))
    found$message[row] <- paste0(found$message[row], "; the same cause shows in ", count_of(length(rows), "more place"))
  }
  lapply(found, `[`, is_first)
}

# The analysis's report. For each finding it adds a row of `entries`, and `by`: the setting that leaves it out, or NA.
sifted_report <- function(request, settings) {
  facts <- request$facts
  report <- rs_findings(request, source_files(rs_own_files(request), facts), settings$checks)
  entries <- finding_entries(report$findings, facts)
  by <- rep(NA_character_, nrow(entries))
  mended <- 0L
  if (!is.null(settings$baseline)) {
    accepted <- match_baseline(entries, settings$baseline)
    by[!is.na(accepted)] <- "baseline"
    unseen <- settings$baseline[setdiff(seq_len(nrow(settings$baseline)), accepted), ]
    was_sought <- unseen$check %in% settings$checks & !unseen$routine %in% report$gaps$routine
    if (is.null(request$symbol) && length(facts$failed) == 0L) mended <- sum(was_sought)
  }
  by[is_ignored(report$findings, report$callers, settings$ignore)] <- "ignore"
  by[is_excluded(entries$file, settings$exclude)] <- "exclude"
  c(report, list(entries = entries, by = by, mended = mended))
}

findings_frame <- function(found, gaps, checked, suppressed = NULL, mended = 0L) {
  if (is.null(suppressed)) suppressed <- c(lapply(found, `[`, 0L), list(by = character()))
  structure(
    report_frame(as.list(found), "rllvm_findings"),
    notAnalysed = list2DF(as.list(gaps)), checked = checked, suppressed = list2DF(suppressed), mended = mended
  )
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
  if (!all(c("check", "severity", "file", "line", "message", "fix", "steps") %in% names(x))) return(NextMethod())
  for (row in seq_len(nrow(x))) writeLines(c(finding_lines(lapply(x, `[`, row)), ""))
  gaps <- attr(x, "notAnalysed")
  if (NROW(gaps) > 0L) {
    writeLines(c("Not analysed:", plain_text(paste0("  ", gap_subjects(gaps), ": ", gaps$reason)), ""))
  }
  writeLines(summary_lines(x))
  show_source_markers(x)
  invisible(x)
}

summary_lines <- function(findings) {
  words <- c(baseline = "in the baseline", ignore = "ignored", exclude = "in excluded files")
  counts <- table(factor(attr(findings, "suppressed")$by, names(words)))
  mended <- sum(attr(findings, "mended"))
  c(
    if (any(counts > 0L)) paste0("Not shown: ", toString(paste(counts, words)[counts > 0L]), "."),
    if (mended > 0L) paste0("No longer found: ", mended, " in the baseline. Write it again to drop them."),
    verdict_line(findings)
  )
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

gap_text <- function(gap) paste(as_text(gap_subjects(gap)), "was not analysed:", gap$reason)

# A file that was not read is an error, unless that is allowed. A function that was not followed gets `least`.
gap_levels <- function(gaps, is_successful, least) {
  ifelse(is.na(gaps$routine), if (is_successful) "warning" else "error", least)
}

failure_text <- function(failure) paste(failure$package, "could not be checked:", failure$message, recycle0 = TRUE)

# Editors expect a column even where a finding is about a whole line.
start_column <- function(finding) max(1L, finding$column, na.rm = TRUE)

finding_lines <- function(finding) {
  if (is.na(finding$check)) return(plain_lines(failure_text(finding)))
  colour <- if (finding$severity == "error") cli::col_red else cli::col_yellow
  package <- if (!is.null(finding$package)) paste0(plain_text(finding$package), ": ")
  place <- if (is.na(finding$file)) {
    paste0(plain_text(as.character(finding$routine)), "()")
  } else {
    location_text(finding$file, finding$line, start_column(finding))
  }
  steps <- finding$steps[[1]]
  c(
    paste0(place, ": ", colour(finding$severity), ": ", package, plain_text(finding$message), " [", finding$check, "]"),
    printed_steps(steps[!is.na(steps$line), ], finding$file),
    plain_text(finding$fix)
  )
}

# A path is printed whole. A list of like lines at its end is cut short.
printed_steps <- function(steps, file, most = 8L) {
  kinds <- sub(", in .*", "", steps$note)
  is_cut <- seq_along(kinds) > length(kinds) - utils::tail(c(0L, rle(kinds)$lengths), 1L) + most
  if (sum(is_cut) <= 1L) return(annotated_source(steps, file))
  c(annotated_source(steps[!is_cut, ], file), sprintf("  and %d more, in `steps`", sum(is_cut)))
}
