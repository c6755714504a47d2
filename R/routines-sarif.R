# Findings as SARIF 2.1.0, the format that GitHub's code scanning reads.

# GitHub takes no notice of `suppressions` and would raise an alert for each, so those results are given on request.
sarif_log <- function(findings, is_successful = TRUE, with_suppressed = FALSE) {
  checks <- list2DF(rs_checks())
  rules <- lapply(seq_len(nrow(checks)), function(row) sarif_rule(checks[row, ]))
  version <- format(utils::packageVersion("Rllvm"))
  gaps <- attr(findings, "notAnalysed")
  levels <- gap_levels(gaps, is_successful, "note")
  notifications <- c(
    lapply(which(is.na(findings$check)), function(row) {
      list(level = "error", message = sarif_message(failure_text(findings[row, ])))
    }),
    lapply(seq_len(nrow(gaps)), function(row) {
      gap <- gaps[row, ]
      list(level = levels[row], message = sarif_message(gap_text(gap)), locations = sarif_locations(gap))
    })
  )
  results <- function(rows) lapply(which(!is.na(rows$check)), function(row) sarif_result(rows[row, ], checks$name))
  list(
    `$schema` = "https://json.schemastore.org/sarif-2.1.0.json",
    version = "2.1.0",
    runs = list(list(
      tool = list(driver = list(name = "Rllvm", version = version, rules = rules)),
      columnKind = "unicodeCodePoints",
      invocations = list(list(executionSuccessful = is_successful, toolExecutionNotifications = notifications)),
      results = c(results(findings), if (with_suppressed) results(attr(findings, "suppressed")))
    ))
  )
}

sarif_rule <- function(check) {
  examples <- sprintf("Faulty:\n```c\n%s\n```\nCorrect:\n```c\n%s\n```", check$faulty, check$correct)
  list(
    id = check$name, shortDescription = list(text = check$summary), defaultConfiguration = list(level = check$severity),
    fullDescription = list(text = check$help),
    help = list(text = check$help, markdown = paste0(check$help, "\n\n", examples))
  )
}

sarif_result <- function(finding, check_names) {
  steps <- finding$steps[[1]]
  step <- function(location, note) list(location = c(location, list(message = sarif_message(note))))
  flow <- Map(step, sarif_locations(steps), steps$note[!is.na(steps$file)])
  c(
    list(
      ruleId = finding$check, ruleIndex = match(finding$check, check_names) - 1L, level = finding$severity,
      message = sarif_message(paste0(finding$message, ". ", finding$fix)), locations = sarif_locations(finding)
    ),
    if (length(flow)) list(codeFlows = list(list(threadFlows = list(list(locations = flow))))),
    if (nrow(finding$edits[[1]])) list(fixes = list(sarif_fix(finding$fix, finding$edits[[1]]))),
    if (!is.null(finding[["by"]])) list(suppressions = list(sarif_suppression(finding[["by"]])))
  )
}

sarif_suppression <- function(by) {
  if (by == "comment") return(list(kind = "inSource"))
  list(kind = "external", justification = paste0("Left out by the setting `", by, "`."))
}

sarif_fix <- function(advice, edits) {
  change <- function(edits) {
    replacement <- function(row) {
      list(deletedRegion = sarif_region(edits[row, ]), insertedContent = list(text = edits$text[row]))
    }
    list(artifactLocation = sarif_file(edits$file[1]), replacements = lapply(seq_len(nrow(edits)), replacement))
  }
  files <- split(edits, match(edits$file, edits$file))
  list(description = sarif_message(advice), artifactChanges = unname(lapply(files, change)))
}

# Brackets would start a link, and braces a placeholder.
sarif_message <- function(text) {
  list(text = gsub("([{}])", "\\1\\1", gsub("([][\\\\])", "\\\\\\1", as_text(text))))
}

sarif_locations <- function(places) {
  lapply(which(!is.na(places$file)), function(row) {
    region <- if (!is.na(places$line[row])) list(region = sarif_region(places[row, ]))
    list(physicalLocation = c(list(artifactLocation = sarif_file(places$file[row])), region))
  })
}

sarif_file <- function(file) list(uri = paste0(if (startsWith(file, "/")) "file://", encode_path(file)))

sarif_region <- function(place) {
  region <- c(startLine = place$line, startColumn = place$column, endLine = place$line, endColumn = place$endColumn)
  as.list(region[!is.na(region)])
}
