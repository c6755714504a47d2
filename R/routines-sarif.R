# Findings as SARIF 2.1.0, the format that GitHub's code scanning reads.

check_summaries <- c(
  "protect-imbalance" = "A routine returns with the protect stack deeper or shallower than it found it.",
  "unprotected-value" = "An object is used after a call that may have collected it.",
  "unprotected-arguments" = "One argument of a call may collect another.",
  "wrong-accessor" = "An accessor contradicts the type of its object.",
  "index-out-of-bounds" = "An index is outside the length of its vector.",
  "mutated-argument" = "The caller's object is changed in place.",
  "null-return" = "A C null pointer is returned to R or stored in an R object.",
  "leak-on-error" = "Memory is lost when an R error jumps out.",
  "registration" = "A routine's registration, definition and calls disagree.",
  "suppression" = "A comment that should suppress a finding does nothing."
)

sarif_log <- function(findings, is_successful) {
  rule <- function(id) list(id = id, shortDescription = list(text = check_summaries[[id]]))
  version <- format(utils::packageVersion("Rllvm"))
  gaps <- attr(findings, "notAnalysed")
  notifications <- lapply(seq_len(nrow(gaps)), function(row) {
    text <- paste(as_text(gap_subjects(gaps[row, ])), "was not analysed:", gaps$reason[row])
    level <- if (!is.na(gaps$routine[row])) "note" else if (is_successful) "warning" else "error"
    list(level = level, message = sarif_message(text), locations = sarif_locations(gaps[row, ]))
  })
  list(
    `$schema` = "https://json.schemastore.org/sarif-2.1.0.json",
    version = "2.1.0",
    runs = list(list(
      tool = list(driver = list(name = "Rllvm", version = version, rules = lapply(names(check_summaries), rule))),
      invocations = list(list(executionSuccessful = is_successful, toolExecutionNotifications = notifications)),
      results = lapply(seq_len(nrow(findings)), function(row) sarif_result(findings[row, ]))
    ))
  )
}

sarif_result <- function(finding) {
  steps <- finding$steps[[1]]
  step <- function(location, note) list(location = c(location, list(message = sarif_message(note))))
  flow <- Map(step, sarif_locations(steps), steps$note[!is.na(steps$file)])
  c(
    list(
      ruleId = finding$check, ruleIndex = match(finding$check, names(check_summaries)) - 1L, level = finding$severity,
      message = sarif_message(paste0(finding$message, ". ", finding$fix)), locations = sarif_locations(finding)
    ),
    if (length(flow)) list(codeFlows = list(list(threadFlows = list(list(locations = flow)))))
  )
}

# Brackets would start a link, and braces a placeholder.
sarif_message <- function(text) {
  list(text = gsub("([{}])", "\\1\\1", gsub("([][\\\\])", "\\\\\\1", as_text(text))))
}

sarif_locations <- function(places) {
  lapply(which(!is.na(places$file)), function(row) {
    file <- places$file[row]
    uri <- paste0(if (startsWith(file, "/")) "file://", encode_path(file))
    region <- if (!is.na(places$line[row])) list(region = list(startLine = places$line[row]))
    list(physicalLocation = c(list(artifactLocation = list(uri = uri)), region))
  })
}
