#' Mend the faults that have a certain fix
#'
#' Makes the `edits` of the findings of [checkRoutines()], one finding at a time, in a copy of the code. It checks the
#' copy again after each, and keeps the change only if the code compiles, the finding goes and no other appears.
#'
#' A file is replaced in one step, and keeps its line ends, encoding and permissions. One that is read-only, or that has
#' changed since it was copied, is left alone. So is a header, unless `x` is the package that holds it.
#'
#' @param x A package's source directory, or the paths of source files.
#' @param findings The findings to mend: rows of `checkRoutines(x)`.
#' @param preview Whether to leave the files as they are, and only show the changes.
#' @return A data frame with a row for each of `findings`. It prints as a unified diff, followed by what was left.
#'
#' | Column | Meaning |
#' |---|---|
#' | `check`, `routine`, `file`, `line`, `message` | The finding, where it was before any change. |
#' | `mended` | Whether it is gone, or with `preview` would be. |
#' | `reason` | Why it was not mended, or `NA`. |
#'
#' The attribute `diff` has the lines of the diff.
#' @family routines
#' @examples
#' file <- tempfile(fileext = ".c")
#' writeLines("#include <Rinternals.h>
#' SEXP labelled(void) {
#'     SEXP out = ScalarReal(0);
#'     SEXP names = PROTECT(mkString(\"total\"));
#'     setAttrib(out, R_NamesSymbol, names);
#'     UNPROTECT(1);
#'     return out;
#' }", file)
#' fixRoutines(file, preview = TRUE)
#' unlink(file)
#' @export
fixRoutines <- function(x, findings = checkRoutines(x), preview = FALSE) {
  paths <- validate_editable(x)
  validate_boolean(preview)
  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  copy <- working_copy(paths, scratch)
  validate_findings(findings)
  found <- check_copy(copy)
  rows <- match(finding_places(findings), finding_places(found, original_path(found$file, copy)))
  outcome <- mend_copy(copy, found, rows)

  changed <- outcome$originals
  obstacle <- function(file) obstacle_to_writing(original_path(file, copy), changed[[file]])
  obstacles <- spread_obstacles(vapply(names(changed), obstacle, ""), outcome$files)
  reason <- outcome$reason
  is_blocked <- is.na(reason) & vapply(outcome$files, function(files) any(!is.na(obstacles[files])), NA)
  reason[is_blocked] <- vapply(outcome$files[is_blocked], function(files) obstacles[[files[1]]], "")
  changed <- changed[is.na(obstacles)]

  targets <- original_path(names(changed), copy)
  if (!preview) replace_files(targets, lapply(names(changed), read_bytes))
  labels <- relative_path(targets, normalizePath(getwd()))
  diff <- unlist(Map(unified_diff, changed, names(changed), labels), use.names = FALSE)
  reason <- ifelse(is.na(rows), "The code no longer has this finding.", reason[rows])
  columns <- c(as.list(findings)[fix_columns], list(mended = is.na(reason), reason = as.character(reason)))
  structure(report_frame(columns, "rllvm_fixes"), diff = as.character(diff), preview = preview)
}

fix_columns <- c("check", "routine", "file", "line", "message")

validate_editable <- function(x) {
  is_paths <- is.character(x) && length(x) > 0L && !anyNA(x)
  paths <- if (is_paths) expand_path(unname(x))
  if (is_paths && !all(file.exists(paths))) rllvm_abort("file", "'", paths[!file.exists(paths)][1], "' does not exist.")
  if (!is_paths || !(isTRUE(dir.exists(paths)) || all(is_source_file(paths) & !dir.exists(paths)))) {
    rllvm_abort("argument", "`x` must be a package's directory, or source files: nothing else can be edited.")
  }
  unique(normalizePath(paths))
}

validate_findings <- function(findings) {
  is_table <- is.data.frame(findings) && all(c(fix_columns, "column") %in% names(findings))
  if (!is_table || !is.character(findings$file)) {
    rllvm_abort("argument", "`findings` must be rows of the result of checkRoutines(), with its columns.")
  }
}

finding_places <- function(findings, files = findings$file) {
  files <- normalizePath(files, mustWork = FALSE)
  paste(as_text(files), findings$line, findings$column, findings$check, findings$routine, recycle0 = TRUE)
}

# What stays the same in a finding when lines move.
finding_kinds <- function(findings) {
  message <- gsub("(lines? |:)[0-9]+", "", findings$message)
  paste(as_text(findings$file), findings$check, findings$routine, message, recycle0 = TRUE)
}

# Tries the rows `wanted` of `found`. For each row of `found` it gives the `reason` that it is still there, and the
# `files` whose edits removed it. `originals` has the first bytes of each file that changed.
mend_copy <- function(copy, found, wanted) {
  reason <- rep("No certain fix is known.", nrow(found))
  files <- vector("list", nrow(found))
  originals <- list()
  ids <- seq_len(nrow(found))
  # A change may clear the way for a refused one in the same function.
  untried <- wanted
  repeat {
    ready <- which(ids %in% untried & vapply(found$edits, nrow, 0L) > 0L)
    if (length(ready) == 0L) break
    # A wrong count also leaves values unprotected, so it goes first.
    row <- ready[order(found$check[ready] != "protect-imbalance")][1]
    untried <- setdiff(untried, ids[row])
    trial <- try_edits(copy, found, row)
    if (is.character(trial)) {
      reason[ids[row]] <- trial
      next
    }
    originals <- c(originals, trial$before[!names(trial$before) %in% names(originals)])
    untried <- union(untried, intersect(wanted, ids[found$routine %in% found$routine[row]]))
    left <- ids[-row][trial$rows]
    gone <- setdiff(ids, left)
    reason[gone] <- NA
    files[gone] <- list(names(trial$before))
    ids <- left
    found <- trial$found
  }
  list(reason = reason, files = files, originals = originals)
}

# Makes one finding's edits, and gives the reason if it undoes them. Otherwise it gives what is `found` now, the `rows`
# that those had among the other findings, and the bytes of the files `before`.
try_edits <- function(copy, found, row) {
  edits <- found$edits[[row]]
  edits$file <- absolute_path(edits$file, normalizePath(getwd()))
  files <- unique(edits$file)
  if (!all(is_within(files, copy$root) & file.exists(files))) return("The fix is in a file that was not given.")
  before <- sapply(files, read_bytes, simplify = FALSE)
  after <- lapply(files, function(file) edited_bytes(before[[file]], edits[edits$file == file, ]))
  if (any(vapply(after, is.null, NA))) return("The line to change is not in UTF-8.")
  replace_files(files, after)
  now <- tryCatch(
    check_copy(copy),
    rllvm_compile_error = function(e) NULL, rllvm_link_error = function(e) NULL, rllvm_build_error = function(e) NULL
  )
  rows <- if (!is.null(now)) match(make.unique(finding_kinds(now)), make.unique(finding_kinds(found)[-row]))
  gaps <- function(findings) with(attr(findings, "notAnalysed"), paste(routine, as_text(file)))
  refusal <- if (is.null(now) || !all(unread_files(now) %in% unread_files(found))) {
    "The fix does not compile."
  } else if (finding_kinds(found)[row] %in% finding_kinds(now)[is.na(rows)]) {
    "The fix does not remove it."
  } else if (anyNA(rows)) {
    paste0("The fix brings another finding: ", now$message[is.na(rows)][1], ".")
  } else if (!all(gaps(now) %in% gaps(found))) {
    "The fix cannot be checked."
  }
  if (is.null(refusal)) return(list(found = now, rows = rows, before = before))
  replace_files(files, before)
  refusal
}

# A fix in several files is written whole or not at all.
spread_obstacles <- function(obstacles, groups) {
  repeat {
    group <- Find(function(files) anyNA(obstacles[files]) && !all(is.na(obstacles[files])), groups)
    if (is.null(group)) return(obstacles)
    obstacles[group] <- stats::na.omit(obstacles[group])[1]
  }
}

#' @export
print.rllvm_fixes <- function(x, ...) {
  if (is.null(attr(x, "diff")) || !all(c(fix_columns, "mended", "reason") %in% names(x))) return(NextMethod())
  diff <- attr(x, "diff")
  # A file or a pipe gets the exact bytes, which `patch` needs.
  if (isatty(stdout())) diff <- plain_text(sub("\r$", "", gsub("\t", "    ", as_text(diff), fixed = TRUE)))
  writeLines(c(diff, if (length(diff)) ""), useBytes = TRUE)
  left <- which(!x$mended)
  if (length(left)) {
    places <- ifelse(is.na(x$file), x$routine, paste0(x$file, ":", x$line))
    writeLines(c("Not mended:", plain_text(paste0("  ", places, " [", x$check, "]: ", x$reason)[left]), ""))
  }
  verb <- if (attr(x, "preview")) "Would mend" else "Mended"
  writeLines(sprintf("%s %d of %s.", verb, sum(x$mended), count_of(nrow(x), "finding")))
  invisible(x)
}
