# Findings as SARIF 2.1.0, the format that GitHub's code scanning reads.

sarif_log <- function(findings, is_successful) {
  checks <- list2DF(rs_checks())
  rules <- lapply(seq_len(nrow(checks)), function(row) sarif_rule(checks[row, ]))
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
      tool = list(driver = list(name = "Rllvm", version = version, rules = rules)),
      columnKind = "unicodeCodePoints",
      invocations = list(list(executionSuccessful = is_successful, toolExecutionNotifications = notifications)),
      results = lapply(seq_len(nrow(findings)), function(row) sarif_result(findings[row, ], checks$name))
    ))
  )
}

sarif_rule <- function(check) {
  examples <- sprintf("Faulty:\n```c\n%s\n```\nCorrect:\n```c\n%s\n```", check$faulty, check$correct)
  list(
    id = check$name, shortDescription = list(text = check$summary), defaultConfiguration = list(level = check$severity),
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
    if (nrow(finding$edits[[1]])) list(fixes = list(sarif_fix(finding$fix, finding$edits[[1]])))
  )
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
  as.list(stats::na.omit(c(startLine = place$line, startColumn = place$column, endColumn = place$endColumn)))
}
