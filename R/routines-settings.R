#' Settings in a package's DESCRIPTION
#'
#' Fields named `Config/Rllvm/*` say how a package is checked, so that [checkRoutines()], [checkPackages()] and
#' `rllvm check` agree. An argument or an option of the same name replaces the field.
#'
#' | Field | Value | Default |
#' |---|---|---|
#' | `checks` | The [checks] to report. | All |
#' | `ignore` | Checks to leave out: everywhere, or in the routines that follow in parentheses. | None |
#' | `exclude` | Patterns of files whose findings are left out. | None |
#' | `baseline` | The file that [writeBaseline()] wrote, relative to the package. | None |
#' | `fail-on` | `error` or `warning`: the least severity that fails a check. | `warning` |
#' | `allow-incomplete` | `true` to accept that some files could not be read. | `false` |
#'
#' Commas separate the items of a list:
#' ```
#' Config/Rllvm/ignore: null-return, mutated-argument(set_names, fill)
#' Config/Rllvm/exclude: src/vendor, *_generated.c
#' Config/Rllvm/baseline: tools/rllvm-baseline.tsv
#' Config/Rllvm/fail-on: error
#' ```
#'
#' A routine has its name in the source, as in the column `routine`. A finding that several routines reach is ignored
#' only if all are named.
#'
#' In a pattern, `*` is any text and `?` any character. A pattern with a `/` starts at the package's directory, and one
#' without matches a name at any depth. A directory stands for all that is in it. Excluded files are still compiled and
#' analysed, since other code calls them.
#' @family routines
#' @name settings
NULL

settings_prefix <- "Config/Rllvm/"

# For each setting, a function that turns its text into its value.
setting_readers <- list(
  checks = function(text) chosen_checks(list_items(text)),
  ignore = function(text) ignore_rules(text),
  exclude = function(text) list_items(text),
  baseline = function(text) {
    validate_string(text, "baseline")
    text
  },
  `fail-on` = function(text) one_of(text, c("error", "warning"), "fail-on"),
  `allow-incomplete` = function(text) one_of(tolower(text), c("true", "false"), "allow-incomplete") == "true"
)

# `given` is a named list of text, in which NULL is a setting that was not given.
read_settings <- function(given) {
  given <- Filter(Negate(is.null), given)
  Map(function(text, name) {
    if (name == "baseline" && isFALSE(text)) return(FALSE)
    validate_strings(text, name)
    setting_readers[[name]](text)
  }, given, names(given))
}

# The settings of a module's package, under those of `chosen`, which read_settings() gave. `baseline` becomes entries.
package_settings <- function(facts, chosen = list()) {
  settings <- list(checks = chosen_checks(NULL), `fail-on` = "warning", `allow-incomplete` = FALSE)
  own <- described_settings(package_file_lines(facts, "DESCRIPTION"))
  settings[names(own)] <- own
  settings[names(chosen)] <- chosen
  file <- settings$baseline
  settings$baseline <- if (is.character(chosen$baseline)) {
    baseline_entries(lines_if_present(expand_path(file)), file)
  } else if (is.character(file)) {
    own_baseline(facts, file)
  }
  settings
}

own_baseline <- function(facts, file) {
  lines <- package_file_lines(facts, file)
  if (is.null(lines) && is.null(facts$root)) {
    message("The baseline '", plain_text(file), "' is not in the tarball, so every finding counts.")
    return(NULL)
  }
  baseline_entries(lines, file)
}

described_settings <- function(description) {
  fields <- settings_fields(description)
  unknown <- setdiff(names(fields), names(setting_readers))
  if (length(unknown)) {
    rllvm_abort(
      "package", "DESCRIPTION has the field ", settings_prefix, unknown[1], ", which is not a setting. Choose from ",
      toString(names(setting_readers)), "."
    )
  }
  Map(function(text, name) {
    tryCatch(setting_readers[[name]](text), rllvm_argument_error = function(e) {
      rllvm_abort("package", "In ", settings_prefix, name, " of DESCRIPTION: ", conditionMessage(e))
    })
  }, fields, names(fields))
}

settings_fields <- function(description) {
  if (!any(startsWith(as.character(description), settings_prefix))) return(list())
  connection <- textConnection(unmarked(description))
  on.exit(close(connection))
  fields <- tryCatch(read.dcf(connection), error = function(e) {
    rllvm_abort("package", "DESCRIPTION cannot be read. ", conditionMessage(e))
  })
  is_setting <- startsWith(colnames(fields), settings_prefix) & !is.na(fields[1L, ])
  stats::setNames(as.list(fields[1L, is_setting]), substring(colnames(fields)[is_setting], nchar(settings_prefix) + 1L))
}

# A directory's settings are read at each check, so that a module sees an edit to them. NULL if there is no such file.
package_file_lines <- function(facts, file) {
  if (is.null(facts$package)) return(NULL)
  if (is.null(facts$root)) facts$settings_files[[file]] else lines_if_present(absolute_path(file, facts$root))
}

# What a tarball's module must keep for its settings, by file.
settings_files <- function(package) {
  if (!is.null(package$root)) return(list())
  read <- function(file) lines_if_present(join_path(package$copy, file))
  sapply(c("DESCRIPTION", settings_fields(read("DESCRIPTION"))[["baseline"]]), read, simplify = FALSE)
}

lines_if_present <- function(path) if (utils::file_test("-f", path) && file.access(path, 4L) == 0L) read_text(path)

list_items <- function(text) {
  items <- trimws(unlist(strsplit(as_text(text), "[,\n]")))
  items[nzchar(items)]
}

one_of <- function(text, choices, name) {
  if (!isTRUE(text %in% choices)) rllvm_abort("argument", name, " must be ", paste(choices, collapse = " or "), ".")
  text
}

# A list of the routines in which a check is ignored, named by the check. None stands for all.
ignore_rules <- function(text) {
  text <- paste(as_text(text), collapse = ",")
  rule <- "[[:alnum:]-]+(\\s*[(][,\\s]*[^(),\\s][^()]*[)])?"
  if (grepl("[^,\\s]", gsub(rule, "", text, perl = TRUE), perl = TRUE)) {
    rllvm_abort("argument", "`", text, "` must be a list of CHECK or CHECK(ROUTINE, ...).")
  }
  rules <- regmatches(text, gregexpr(rule, text, perl = TRUE))[[1]]
  if (length(rules) == 0L) return(list())
  routines <- lapply(gsub("^[^(]*[(]?|[)]$", "", rules), list_items)
  stats::setNames(routines, chosen_checks(sub("\\s*[(].*", "", rules)))
}

# `callers` has, for each finding, the routines that reach it, if it is held against those.
is_ignored <- function(found, callers, rules) {
  vapply(seq_along(found$check), function(row) {
    named <- rules[names(rules) == found$check[row]]
    # A demangled name ends in its parameter types.
    routines <- sub("[(].*", "", c(found$routine[row], callers[[row]]))
    any(lengths(named) == 0L) || all(routines %in% unlist(named))
  }, NA)
}

is_excluded <- function(files, globs) {
  globs <- sub("/+$", "", globs)
  start <- ifelse(grepl("/", globs, fixed = TRUE), "^", "(^|/)")
  literal <- gsub("([][\\\\^$.|+(){}])", "\\\\\\1", sub("^[.]/", "", globs))
  patterns <- paste0(start, gsub("[*]+", ".*", gsub("?", ".", literal, fixed = TRUE)), "(/|$)", recycle0 = TRUE)
  Reduce(`|`, lapply(patterns, grepl, files), logical(length(files)))
}

# Whether any of the findings is severe enough for the setting `fail-on`.
is_failing <- function(findings, settings) any(findings$severity %in% c("error", settings[["fail-on"]]))
