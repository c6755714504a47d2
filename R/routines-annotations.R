# Findings for the programs that show them beside the source: GitHub Actions and RStudio.

# Workflow commands, and the line that sums them up.
github_lines <- function(findings, is_successful) {
  annotate <- function(finding) {
    if (is.na(finding$check)) return(github_command("error", NULL, "Rllvm", failure_text(finding)))
    steps <- finding$steps[[1]]
    steps <- steps[!is.na(steps$line), ]
    path <- paste0(as_text(basename(steps$file)), ":", steps$line, ": ", steps$note, recycle0 = TRUE)
    github_command(finding$severity, finding, finding$check, c(finding$message, path, finding$fix))
  }
  gaps <- attr(findings, "notAnalysed")
  levels <- gap_levels(gaps, is_successful, "notice")
  annotate_gap <- function(row) github_command(levels[row], gaps[row, ], "Rllvm", gap_text(gaps[row, ]))
  c(
    vapply(seq_len(nrow(findings)), function(row) annotate(findings[row, ]), ""),
    vapply(seq_len(nrow(gaps)), annotate_gap, ""),
    summary_lines(findings)
  )
}

github_command <- function(level, place, title, lines) {
  escape <- function(text) gsub("%", "%25", plain_text(as_text(text)), fixed = TRUE)
  where <- if (!is.null(place) && !is.na(place$file)) {
    c(file = workspace_path(place$file), line = place$line, col = place$column, endColumn = place$endColumn)
  }
  properties <- c(where[!is.na(where)], title = title)
  values <- gsub(",", "%2C", gsub(":", "%3A", escape(unname(properties)), fixed = TRUE), fixed = TRUE)
  properties <- paste0(names(properties), "=", values, collapse = ",")
  paste0("::", level, " ", properties, "::", paste(escape(lines), collapse = "%0A"))
}

# GitHub looks for a file from the repository's root, whatever the step's working directory.
workspace_path <- function(file) {
  workspace <- Sys.getenv("GITHUB_WORKSPACE")
  if (!dir.exists(workspace) || !file.exists(file)) return(file)
  relative_path(normalizePath(file), normalizePath(workspace))
}

show_source_markers <- function(findings) {
  is_wanted <- identical(.Platform$GUI, "RStudio") && !isFALSE(getOption("Rllvm.markers")) && sink.number() == 0L
  if (!is_wanted || !requireNamespace("rstudioapi", quietly = TRUE)) return()
  markers <- source_markers(findings)
  rstudioapi::sourceMarkers("Rllvm", markers)
  # An empty list clears the markers of the last check, and also takes the focus.
  if (length(markers) == 0L) rstudioapi::executeCommand("activateConsole", quiet = TRUE)
}

source_markers <- function(findings) {
  lapply(which(file.exists(findings$file) & !is.na(findings$line)), function(row) {
    finding <- findings[row, ]
    list(
      type = finding$severity, file = normalizePath(finding$file), line = finding$line, column = start_column(finding),
      message = plain_text(paste0(finding$message, ". ", finding$fix, " [", finding$check, "]"))
    )
  })
}
