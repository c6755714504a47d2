#' Check how native code uses R's C API
#'
#' Finds faults in a package's C code, such as unprotected objects and an unbalanced protect stack, without running it.
#' [checks] explains each kind with an example. A fault is reported only on evidence, and once. What could not be
#' followed is listed apart.
#'
#' @section Suppressing a finding:
#' A comment `// rllvm: ignore CHECK` on the finding's line, or alone on the line above, suppresses it. Separate several
#' checks with commas. In R code, the comment starts with `#`.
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
#' | `file`, `line`, `column` | Where. For a tarball, `file` is relative to the package. |
#' | `message`, `fix` | What is wrong, and what to do. |
#' | `steps` | A list column of data frames of `file`, `line`, `note` and `code`: the lines that lead there. |
#'
#' The attribute `notAnalysed` is a data frame of `routine`, `file`, `line` and `reason`, for what could not be checked.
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
  report <- rs_findings(request)
  reader <- source_reader(facts)
  found <- locate_table_rows(list2DF(report$findings), reader)
  gaps <- list2DF(report$gaps)
  if (!is.null(request$symbol)) {
    own <- rs_signatures(request)$routine
    found <- found[found$routine %in% own, ]
    gaps <- gaps[gaps$routine %in% own, ]
  }
  found <- found[found$check %in% checks & !is_suppressed(found, reader), ]
  uncompiled <- is_in_uncompiled_code(found, facts, reader)
  gaps <- rbind(
    gaps,
    gap_table(found$routine, found$file, found$line, "its definition was not compiled")[uncompiled, ],
    if (is.null(request$symbol)) gap_table(NA, names(facts$failed), NA, vapply(facts$failed, first_error, ""))
  )
  found <- found[!uncompiled, setdiff(names(found), c("name", "unresolved"))]
  found$steps <- lapply(found$steps, function(steps) list2DF(with_user_paths(with_code(steps, reader), facts)))
  findings_frame(with_user_paths(found, facts), with_user_paths(gaps, facts))
}

findings_frame <- function(found, gaps) {
  structure(report_frame(as.list(found), "rllvm_findings"), notAnalysed = list2DF(as.list(gaps)))
}

gap_table <- function(routine, file, line, reason) {
  rows <- length(file)
  data.frame(
    routine = rep_len(as.character(routine), rows), file = as.character(file), line = rep_len(as.integer(line), rows),
    reason = rep_len(unname(reason), rows)
  )
}

chosen_checks <- function(checks) {
  all <- rs_check_names()
  if (is.null(checks)) return(all)
  check_strings(checks, "checks")
  unknown <- setdiff(checks, all)
  if (length(unknown)) rllvm_abort("argument", "`", unknown[1], "` is not a check. Choose from ", toString(all), ".")
  checks
}

# Moves a finding from the start of a registration table to the row that has its name.
locate_table_rows <- function(found, reader) {
  in_tables <- which(!is.na(found$name) & !is.na(found$line))
  for (rows in split(in_tables, found$file[in_tables])) {
    words <- strsplit(reader(found$file[rows[1]]), "[^[:alnum:]_.]+")
    lines_with <- split(rep(seq_along(words), lengths(words)), factor(unlist(words), unique(found$name[rows])))
    for (row in rows) {
      lines <- Filter(function(line) line >= found$line[row], lines_with[[found$name[row]]])
      if (length(lines)) found$line[row] <- found$steps[[row]]$line[1] <- lines[1]
    }
  }
  found
}

is_suppressed <- function(found, reader) {
  ignored <- function(text, start) {
    pattern <- paste0(start, "(//|/\\*|#)\\s*rllvm:\\s*ignore\\s+([a-z, -]+)")
    unlist(strsplit(vapply(regmatches(text, regexec(pattern, text)), `[`, "", 3L), "[, ]+"))
  }
  vapply(seq_len(nrow(found)), function(row) {
    line <- found$line[row]
    lines <- c(if (identical(line, 1L)) "", reader(found$file[row])[line - 1:0])
    !anyNA(lines) && found$check[row] %in% c(ignored(lines[1], "^\\s*"), ignored(lines[2], ""))
  }, NA)
}

# A routine that the module lacks may be in Fortran, in a file that failed, or under an #ifdef for another platform.
is_in_uncompiled_code <- function(found, facts, reader) {
  if (!any(found$unresolved)) return(found$unresolved)
  on_disk <- if (!is.null(facts$root)) join_path("src", list.files(join_path(facts$root, "src"), recursive = TRUE))
  files <- unique(c(on_disk, names(facts$sources), facts$skipped, names(facts$failed)))
  files <- files[is_source_file(files) | bytes_match(files, "[.]([hH]|hpp|m|mm|[fF]|[fF]9[05])$")]
  is_unreadable <- vapply(files, function(file) length(reader(file)) == 0L && !file %in% on_disk, NA)
  words <- tolower(unlist(strsplit(as.character(unlist(lapply(files, reader))), "[^[:alnum:]_]+")))
  found$unresolved & (any(is_unreadable) | tolower(found$routine) %in% words)
}

#' @export
print.rllvm_findings <- function(x, ...) {
  if (!all(c("check", "file", "line", "message", "fix", "steps") %in% names(x))) return(NextMethod())
  for (row in seq_len(nrow(x))) writeLines(c(finding_lines(lapply(x, `[`, row)), ""))
  gaps <- attr(x, "notAnalysed")
  if (NROW(gaps) > 0L) {
    writeLines(c("Not analysed:", plain_text(paste0("  ", gap_subjects(gaps), ": ", gaps$reason)), ""))
  }
  writeLines(if (nrow(x) == 0L) "No findings." else paste0(count_of(nrow(x), "finding"), "."))
  invisible(x)
}

gap_subjects <- function(gaps) ifelse(is.na(gaps$routine), gaps$file, paste0(gaps$routine, "()"))

finding_lines <- function(finding) {
  if (is.na(finding$check)) return(paste0(plain_text(finding$package), " could not be checked: ", finding$message))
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
