# The findings of reportPage(), each with its path drawn on the source.

findings_html <- function(findings, facts, graph) {
  if (nrow(findings) == 0L) {
    return(note_html(paste(
      "Nothing was found in the code that was checked.",
      "The checks report a fault only on evidence, so this is not a proof."
    )))
  }
  findings <- as.data.frame(findings)[order(findings$severity != "error"), ]
  paths <- Map(path_steps, findings$steps, findings$file, findings$line, findings$column, findings$endColumn)
  sources <- highlighted_sources(unique(unlist(lapply(paths, `[[`, "file"))), facts)
  checks <- rs_checks()
  check <- match(findings$check, checks$name)
  files <- package_path(findings$file, facts)
  ids <- paste0("finding-", seq_len(nrow(findings)))
  heading <- element(
    "summary", element("span", html_text(findings$severity), class = "badge"), " ",
    element("span", html_prose(findings$message), class = "message"), " ",
    element(
      "span", place_html(findings$file, findings$line, facts), " ",
      element("span", html_text(findings$check), class = "tag"), class = "meta"
    )
  )
  body <- element(
    "div", vapply(paths, path_html, "", sources, facts), element("p", html_prose(findings$fix), class = "fix"),
    element(
      "details", element("summary", "About ", html_text(findings$check)),
      element("p", html_prose(paste(checks$summary[check], checks$help[check]))), class = "about"
    ),
    element("p", graph_link(findings$routine, graph), element("a", "Link", href = paste0("#", ids)), class = "links"),
    class = "body"
  )
  c(
    filter_html("findings", list(severity = findings$severity, check = findings$check, file = files)),
    element(
      "details", heading, body, id = ids, class = paste("card", findings$severity),
      open = ifelse(seq_along(ids) <= 3L, "", NA), `data-severity` = findings$severity, `data-check` = findings$check,
      `data-file` = files
    )
  )
}

# The steps that have a place, numbered. Those on the finding's own line have its columns.
path_steps <- function(steps, file, line, column, end) {
  steps <- steps[!is.na(steps$file) & !is.na(steps$line), c("file", "line", "note", "code")]
  if (nrow(steps) == 0L && !is.na(file) && !is.na(line)) {
    steps <- list2DF(list(file = file, line = line, note = "here", code = NA_character_))
  }
  is_fault <- steps$file %in% file & steps$line %in% line
  list2DF(c(steps, list(
    number = seq_len(nrow(steps)), is_fault = is_fault, column = ifelse(is_fault, column, NA),
    end = ifelse(is_fault, end, NA)
  )))
}

# `files` are paths as findings give them.
highlighted_sources <- function(files, facts) {
  kept <- facts$sources
  if (length(kept)) names(kept) <- openable_path(names(kept), facts)
  reader <- source_reader(source_facts(sources = kept))
  list(files = files, sources = lapply(files, function(file) tokenised_source(reader(file), file)))
}

path_html <- function(steps, sources, facts) {
  joined(vapply(unique(steps$file), function(file) {
    excerpt <- excerpt_html(steps[steps$file == file, ], sources$sources[[match(file, sources$files)]])
    element("figure", element("figcaption", html_text(package_path(file, facts))), excerpt)
  }, ""))
}

# The lines of one file's steps, with a few around each.
excerpt_html <- function(steps, source, context = 2L) {
  current <- source$lines[steps$line]
  # A file that has changed or gone since the check would show the notes on the wrong code.
  is_current <- !anyNA(current) && all(is.na(steps$code) | as_text(steps$code) == current)
  lines <- sort(unique(c(outer(steps$line, if (is_current) -context:context else 0L, `+`))))
  if (is_current) lines <- lines[lines >= 1L & lines <= length(source$lines)]
  step <- match(lines, steps$line)
  code <- if (is_current) {
    mapply(highlighted_line, lines, steps$column[step], steps$end[step], MoreArgs = list(source = source))
  } else {
    html_text(steps$code[step])
  }
  notes <- element("div", element("b", steps$number), element("span", html_prose(steps$note)), class = "note")
  notes <- vapply(split(notes, factor(steps$line, lines)), joined, "")
  on_path <- ifelse(lines >= min(steps$line) & lines < max(steps$line), " path", "")
  kind <- ifelse(is.na(step), "", ifelse(steps$is_fault[step], " step fault", " step"))
  rows <- element(
    "div", element("span", lines, class = "number"), element("div", element("code", code), notes),
    class = paste0("line", kind, on_path)
  )
  skipped <- c(diff(lines) - 1L, 0L)
  gaps <- element(
    "div", element("span", class = "number"), element("div", vapply(skipped, count_of, "", "line")),
    class = "line path gap"
  )
  joined(paste0(rows, ifelse(skipped > 0L, gaps, "")))
}
