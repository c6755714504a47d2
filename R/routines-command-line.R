# The program behind inst/bin/rllvm.

# Gives the exit status.
command_line <- function(arguments) {
  interrupted <- function(condition) report_failure(simpleCondition("interrupted."))
  tryCatch(run_command(parse_command(arguments)), error = report_failure, interrupt = interrupted)
}

report_failure <- function(condition) {
  message("rllvm: ", conditionMessage(condition))
  2L
}

run_command <- function(command) {
  given <- command$options
  verb <- command$words[1]
  operands <- command$words[-1]
  if (isTRUE(given[["help"]]) || identical(verb, "help")) return(show_lines(command_line_usage()))
  if (isTRUE(given[["version"]])) return(show_lines(paste("rllvm", utils::packageVersion("Rllvm"))))
  validate_command(verb, given)
  if (is.null(given[["format"]])) given$format <- "text"
  old <- options(c(list(width = output_width(verb, given)), if (isTRUE(given[["no-cache"]])) list(Rllvm.cache = FALSE)))
  on.exit(options(old))
  if (verb == "explain") return(show_lines(explanation_lines(operands), given[["output"]]))

  targets <- command_targets(operands, verb, given)
  chosen <- chosen_settings(given)
  if (!is.null(given[["write-baseline"]])) return(run_write_baseline(targets[[1]], chosen, given[["write-baseline"]]))
  run_report(targets, verb, chosen, given)
}

run_report <- function(targets, verb, chosen, given) {
  outcomes <- lapply(targets, function(paths) {
    if (length(targets) == 1L) return(target_outcome(paths, verb, chosen, given))
    # A module can be large, and only the page of a single package needs it again.
    tryCatch(
      target_outcome(paths, verb, chosen, given)[c("result", "status", "is_refused")],
      error = function(e) list(error = e, status = 2L)
    )
  })
  with_output(given[["output"]], write_outcomes(outcomes, verb, given))
  errors <- Filter(Negate(is.null), lapply(outcomes, `[[`, "error"))
  for (name in names(errors)) message("rllvm: ", plain_text(name), ": ", conditionMessage(errors[[name]]))
  if (any(vapply(outcomes, function(outcome) isTRUE(outcome$is_refused), NA))) abort_incomplete()
  max(vapply(outcomes, `[[`, 0L, "status"))
}

abort_incomplete <- function() {
  rllvm_abort("compile", "some files could not be read. Mend them, or give --allow-incomplete.")
}

# A table that goes to a file or a pipe keeps each row on one line.
output_width <- function(verb, given) {
  if (isatty(stdout()) && is.null(given[["output"]])) return(max(cli::console_width(), 40L))
  if (verb == "parameters") 10000L else getOption("width")
}

with_output <- function(file, code) {
  if (is.null(file)) return(code)
  lines <- utils::capture.output(invisible(code))
  save_lines(lines, file)
}

show_lines <- function(lines, file = NULL) {
  with_output(file, write_lines(lines, stdout()))
  0L
}

chosen_settings <- function(given) {
  settings <- lapply(given[names(given) %in% names(setting_readers)], as.character)
  read_settings(c(settings, if (isTRUE(given[["no-baseline"]])) list(baseline = FALSE)))
}

# The paths of each module to read, by name: one for each package, or one for all the files.
command_targets <- function(paths, verb, given) {
  if (length(paths) == 0L) paths <- "."
  if (!any(is_package_path(paths))) return(list(paths))
  paths <- vapply(paths, package_root, "", USE.NAMES = FALSE)
  paths <- paths[!duplicated(normalizePath(paths, mustWork = FALSE))]
  for_one <- c(
    intersect(verb, c("registration", "reference")), if (given[["format"]] == "html") "--format html",
    paste0("--", intersect(names(given), c("baseline", "write-baseline")), recycle0 = TRUE)
  )
  if (length(paths) > 1L && length(for_one)) abort_usage(for_one[1], " is for one package at a time.")
  if (any(is_source_file(paths) & !dir.exists(paths))) abort_usage("give packages or files, not both.")
  stats::setNames(as.list(paths), make.unique(package_labels(paths)))
}

read_target <- function(paths, chosen) {
  request <- analysis_request(paths)
  settings <- package_settings(request$facts, chosen)
  is_refused <- length(request$facts$failed) > 0L && !settings[["allow-incomplete"]]
  list(request = request, module = request$module, settings = settings, is_refused = is_refused, status = 0L)
}

run_write_baseline <- function(paths, chosen, file) {
  target <- read_target(paths, replace(chosen, "baseline", FALSE))
  if (target$is_refused) abort_incomplete()
  count <- write_baseline(target$request, target$settings, file)
  show_lines(paste0("Wrote ", count_of(count, "finding"), " to ", plain_text(file), "."))
}

# What read_target() gives, with the command's `result` and `status`.
target_outcome <- function(paths, verb, chosen, given) {
  if (verb == "check") return(check_outcome(paths, chosen, given))
  target <- read_target(paths, replace(chosen, "baseline", FALSE))
  report <- switch(verb,
    signatures = inferSignatures, parameters = inferParameters, `blind-spots` = blindSpots,
    registration = registrationCode, reference = routineReference
  )
  c(target, list(result = report(target$module)))
}

check_outcome <- function(paths, chosen, given) {
  check <- function() {
    target <- read_target(paths, chosen)
    target$result <- findings_under(target$request, target$settings)
    target$status <- as.integer(is_failing(target$result, target$settings))
    target
  }
  outcome <- check()
  if (isTRUE(given[["diff"]])) {
    outcome$result <- fixRoutines(paths, outcome$result, preview = TRUE)
  } else if (isTRUE(given[["fix"]]) && nrow(outcome$result) > 0L) {
    # Standard output is for the findings that are left, in any format.
    write_lines(utils::capture.output(print(fixRoutines(paths, outcome$result))), stderr())
    outcome <- check()
  }
  outcome
}

write_outcomes <- function(outcomes, verb, given) {
  if (verb == "check" && !isTRUE(given[["diff"]])) return(write_findings(outcomes, given))
  results <- Filter(Negate(is.null), lapply(outcomes, `[[`, "result"))
  is_several <- length(outcomes) > 1L
  if (given[["format"]] == "text") return(write_texts(results, has_headings = is_several && verb != "check"))
  table <- if (is_several) list2DF(stacked_columns(results, names(results))) else as.data.frame(results[[1]])
  if (given[["format"]] == "csv") write_csv(table) else write_json(table, unbox = FALSE)
}

write_texts <- function(results, has_headings) {
  for (index in seq_along(results)) {
    if (has_headings) writeLines(c(if (index > 1L) "", paste("#", plain_text(names(results)[index]))))
    if (is.character(results[[index]])) write_lines(results[[index]], stdout()) else print(results[[index]])
  }
}

write_findings <- function(outcomes, given) {
  results <- lapply(outcomes, function(one) if (is.null(one$error)) one$result else failure_row(one$error))
  findings <- if (length(results) > 1L) stacked_findings(results, names(results)) else results[[1]]
  is_successful <- all(vapply(outcomes, function(outcome) isFALSE(outcome$is_refused), NA))
  switch(given[["format"]],
    text = print(findings),
    json = write_json(findings_as_data(findings), unbox = FALSE),
    csv = write_csv(findings),
    sarif = write_json(sarif_log(findings, is_successful, isTRUE(given[["with-suppressed"]])), unbox = TRUE),
    github = write_lines(github_lines(findings, is_successful), stdout()),
    html = write_lines(reportPage(outcomes[[1]]$module, findings), stdout())
  )
}

explanation_lines <- function(names) {
  checks <- list2DF(rs_checks())
  if (length(names) == 0L) return(paste(format(checks$name), format(checks$severity), checks$summary, sep = "  "))
  example <- function(code) paste0("    ", strsplit(code, "\n", fixed = TRUE)[[1]])
  lines <- lapply(match(chosen_checks(names), checks$name), function(row) {
    check <- checks[row, ]
    c(
      "", strwrap(paste0(check$name, " (", check$severity, "): ", check$summary)), "", strwrap(check$help), "",
      paste0("This gives the ", check$severity, ":"), "", example(check$faulty), "",
      "This does not:", "", example(check$correct)
    )
  })
  unlist(lines)[-1]
}

findings_as_data <- function(found) {
  is_complete <- length(unread_files(found)) == 0L && !anyNA(found$check)
  list(
    findings = as.data.frame(found), notAnalysed = attr(found, "notAnalysed"), suppressed = attr(found, "suppressed"),
    checked = jsonlite::unbox(attr(found, "checked")), complete = jsonlite::unbox(is_complete)
  )
}

write_json <- function(data, unbox) {
  data <- rapply(data, as_text, "character", how = "replace")
  text <- jsonlite::toJSON(data, auto_unbox = unbox, pretty = TRUE, na = "null", null = "null", digits = NA)
  writeLines(text, useBytes = TRUE)
}
