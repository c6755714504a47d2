#' Accept a package's present findings
#'
#' Writes the findings to a baseline. A check that is given the baseline reports only new findings, so a package can
#' adopt the checks today and mend the old findings later.
#'
#' A baseline is sorted text with a line for each finding, to keep under version control. A finding is known by its
#' file, routine and check, and by the code on its line without regard to spaces. So it stays accepted when lines move,
#' and counts again when its own line is changed. Each entry accepts one finding. A check says how many entries are no
#' longer found; write the baseline again to drop them.
#'
#' @inheritParams checkRoutines
#' @param file The file to write. Name it in `Config/Rllvm/baseline`; see [settings].
#' @return The number of findings in the baseline, invisibly.
#' @family routines
#' @examples
#' module <- compileIR(text = "#include <Rinternals.h>
#' SEXP clear(SEXP x) { REAL(x)[0] = 0; return x; }")
#' baseline <- tempfile(fileext = ".tsv")
#' writeBaseline(module, baseline)
#' writeLines(readLines(baseline))
#' checkRoutines(module, baseline = baseline)
#' @export
writeBaseline <- function(x, file, checks = NULL, ignore = NULL, exclude = NULL) {
  file <- validate_output_file(file, "file")
  chosen <- read_settings(list(checks = checks, ignore = ignore, exclude = exclude, baseline = FALSE))
  request <- analysis_request(x)
  invisible(write_baseline(request, package_settings(request$facts, chosen), file))
}

baseline_heading <- "# Rllvm baseline, version "
baseline_version <- 1L
baseline_columns <- c("file", "routine", "check", "code", "message")

write_baseline <- function(request, settings, file) {
  report <- sifted_report(request, settings)
  lines <- do.call(paste, c(unname(report$entries[is.na(report$by), ]), sep = "\t"))
  heading <- c(paste0(baseline_heading, baseline_version), paste(baseline_columns, collapse = "\t"))
  save_lines(c(heading, sort(lines, method = "radix")), file)
  length(lines)
}

# What a baseline would hold of each finding. Nothing in it depends on a line's number or on the package's place.
finding_entries <- function(found, facts) {
  files <- file_name_bytes(found$file)
  on_disk <- !is.na(files) & !is.null(facts$root)
  if (any(on_disk)) files[on_disk] <- relative_path(absolute_path(files[on_disk], facts$root), facts$root)
  message <- gsub("(\\blines? |[[:alpha:]]:)[0-9]+", "\\1N", as_text(found$message))
  cells <- list(files, found$routine, found$check, with_code(found, source_reader(facts))$code, message)
  tidy <- function(text) trimws(gsub("[[:space:][:cntrl:]]+", " ", as_text(replace(text, is.na(text), ""))))
  list2DF(stats::setNames(lapply(cells, tidy), baseline_columns))
}

baseline_entries <- function(lines, file) {
  refuse <- function(...) rllvm_abort("file", "The baseline '", file, "' ", ...)
  if (is.null(lines)) refuse("cannot be opened. Write it with writeBaseline() or --write-baseline.")
  if (!isTRUE(startsWith(lines[1], baseline_heading))) refuse("does not start with \"", baseline_heading, "\".")
  if (trimws(lines[1]) != paste0(baseline_heading, baseline_version)) {
    refuse("is of a version that this Rllvm cannot read. Upgrade Rllvm, or write it again.")
  }
  is_entry <- nzchar(trimws(lines)) & !startsWith(lines, "#") & lines != paste(baseline_columns, collapse = "\t")
  cells <- strsplit(lines[is_entry], "\t", fixed = TRUE)
  damaged <- which(is_entry)[lengths(cells) != length(baseline_columns)]
  if (length(damaged)) refuse("is damaged: line ", damaged[1], " must have ", toString(baseline_columns), ".")
  columns <- lapply(seq_along(baseline_columns), function(column) vapply(cells, `[`, "", column))
  list2DF(stats::setNames(columns, baseline_columns))
}

# For each of `entries`, the row of `baseline` that accepts it, or NA. The message only breaks ties, since its wording
# may change from one version to the next.
match_baseline <- function(entries, baseline) {
  keys <- function(rows, columns) {
    rows$code <- gsub(" ", "", rows$code, fixed = TRUE)
    make.unique(do.call(paste, c(unname(rows[columns]), sep = "\t")), sep = "\n")
  }
  matched <- match(keys(entries, baseline_columns), keys(baseline, baseline_columns))
  left <- is.na(matched)
  free <- setdiff(seq_len(nrow(baseline)), matched)
  place <- setdiff(baseline_columns, "message")
  matched[left] <- free[match(keys(entries[left, ], place), keys(baseline[free, ], place))]
  matched
}
