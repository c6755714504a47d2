#' A package's findings and contracts as a web page
#'
#' Makes one HTML file to attach to a review. It needs no network and no other file.
#'
#' | Part | What it shows |
#' |---|---|
#' | Findings | Each with its path drawn on the source. Filter them by text, severity, check and file. |
#' | Routines | What [inferSignatures()] and [inferParameters()] give, and where R calls each routine. |
#' | Call graph | The callers and callees of any of the package's functions. A small graph is also drawn whole. |
#' | Not checked | What was not analysed, the findings that were suppressed, and the [blindSpots()]. |
#'
#' The page quotes the source around each finding, so share it only with those who may read that. It names the
#' package's files relative to the package.
#'
#' @inheritParams inferSignatures
#' @param findings What [checkRoutines()] gave for `x`, or some of its rows.
#' @param file The path of a file to write, or `NULL`.
#' @return The lines of the page, in UTF-8. They are invisible if `file` is given.
#' @family routines
#' @examples
#' page <- tempfile(fileext = ".html")
#' reportPage(system.file("extdata", "runs", package = "Rllvm"), file = page)
#' if (interactive()) browseURL(page)
#' @export
reportPage <- function(x, findings = checkRoutines(x), file = NULL) {
  if (!is.null(file)) validate_output_file(file, "file")
  # The default of `findings` sees this `x`, so that a package is read once.
  if (!methods::is(x, "Function")) x <- as_module(x)
  validate_findings(findings)
  lines <- strsplit(page_text(x, findings), "\n", fixed = TRUE)[[1]]
  if (is.null(file)) return(lines)
  save_lines(lines, file)
  invisible(lines)
}

validate_findings <- function(findings) {
  if (!inherits(findings, "rllvm_findings")) abort_class("findings", "rllvm_findings", findings)
  is_whole <- all(names(rs_empty_report()$findings) %in% names(findings)) && !is.null(attr(findings, "notAnalysed"))
  if (!is_whole || anyNA(findings$check)) {
    rllvm_abort("argument", "`findings` must be rows of a result of checkRoutines(), with all its columns.")
  }
}

page_text <- function(x, findings) {
  request <- analysis_request(x)
  facts <- request$facts
  signatures <- inferSignatures(x)
  graph <- own_call_graph(x, request, signatures, findings)
  sections <- list(
    findings = page_section("Findings", nrow(findings), findings_html(findings, facts, graph)),
    routines = page_section("Routines", nrow(signatures), contracts_html(signatures, inferParameters(x), facts, graph)),
    calls = page_section("Call graph", nrow(graph$nodes), call_graph_html(graph)),
    unchecked = page_section(
      "Not checked", nrow(attr(findings, "notAnalysed")), unchecked_html(findings, blindSpots(x), facts)
    )
  )
  part <- function(name) vapply(sections, `[[`, "", name)
  title <- html_text(c(facts$package, "Native code")[1])
  script <- page_asset("page.js")
  paste(collapse = "\n", c(
    "<!DOCTYPE html>", '<html lang="en">', "<head>", '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    sprintf('<meta http-equiv="Content-Security-Policy" content="%s">', content_policy(script)),
    element("title", title, ": Rllvm report"), element("style", page_asset("page.css")), "</head>", "<body>",
    element("header", element("h1", title), verdict_html(findings)),
    element("nav", joined(element("a", part("label"), href = paste0("#", names(sections))))),
    "<main>", element("section", part("html"), id = names(sections)), "</main>",
    element("footer", "Made by Rllvm ", format(utils::packageVersion("Rllvm")), "."),
    element("script", script), "</body>", "</html>"
  ))
}

page_section <- function(title, count, html) {
  list(
    label = paste(title, element("span", count, class = "count")),
    html = paste(c(element("h2", title), html), collapse = "\n")
  )
}

page_asset <- function(name) paste(read_text(system.file("page", name, package = "Rllvm")), collapse = "\n")

# The browser then loads nothing, and runs no script but this one.
content_policy <- function(script) {
  hash <- cli::hash_sha256(script)
  bytes <- as.raw(strtoi(substring(hash, seq(1L, 63L, 2L), seq(2L, 64L, 2L)), 16L))
  sprintf("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'", jsonlite::base64_enc(bytes))
}

verdict_html <- function(findings) {
  is_bad <- any(findings$severity == "error") || length(unread_files(findings)) > 0L
  state <- if (is_bad) "error" else if (nrow(findings) > 0L) "warning" else "clean"
  element("p", html_text(paste(rev(summary_lines(findings)), collapse = " ")), class = paste("verdict", state))
}

unchecked_html <- function(findings, spots, facts) {
  gaps <- attr(findings, "notAnalysed")
  suppressed <- attr(findings, "suppressed")
  spots_html <- function(rows) {
    places <- list(Place = place_html(rows$file, rows$line, facts), Function = element("code", html_text(rows$routine)))
    heading <- paste(element("b", html_text(rows$reason[1])), element("span", nrow(rows), class = "count"))
    element(
      "details", element("summary", heading, " ", html_prose(rows$explanation[1])),
      element("div", html_table(places), class = "body"), class = "card"
    )
  }
  c(
    if (nrow(gaps) == 0L) note_html("No file or function was left out.") else element("div", html_table(list(
      What = ifelse(is.na(gaps$routine), "The whole file", element("code", html_text(gaps$routine), "()")),
      Place = place_html(gaps$file, gaps$line, facts), Reason = html_prose(gaps$reason)
    )), class = "card body"),
    if (NROW(suppressed) > 0L) {
      c(element("h3", "Suppressed findings"), element("div", html_table(list(
        Place = place_html(suppressed$file, suppressed$line, facts), Finding = html_prose(suppressed$message),
        Check = html_text(suppressed$check), By = html_text(suppressed$by)
      )), class = "card body"))
    },
    if (nrow(spots) > 0L) {
      c(
        element("h3", "Blind spots"),
        note_html("Here an unprotected object left the checks' view, and they trusted it. Most are correct code."),
        vapply(split(as.data.frame(spots), spots$reason), spots_html, "")
      )
    }
  )
}

note_html <- function(text) element("p", html_text(text), class = "aside")

# The reader has the package, but not the folders above it.
package_path <- function(files, facts) {
  on_disk <- !is.na(files) & files != text_file_name
  if (is.null(facts$root) || !any(on_disk)) return(files)
  replace(files, on_disk, relative_path(absolute_path(files[on_disk], normalizePath(getwd())), facts$root))
}

place_html <- function(files, lines, facts) {
  lines <- ifelse(is.na(files) | is.na(lines), "", paste0(":", lines))
  element("span", html_text(package_path(files, facts)), lines, class = "place")
}

# Controls with which page.js hides cards. `choices` has the values of each of the cards' `data-` attributes.
filter_html <- function(noun, choices) {
  menu <- function(name, values) {
    counts <- table(as_text(values))
    if (length(counts) < 2L) return("")
    options <- element("option", html_text(names(counts)), " (", counts, ")", value = names(counts))
    element("select", element("option", "Any ", name, value = ""), joined(options), name = name, `aria-label` = name)
  }
  element(
    "div", sprintf('<input type="search" placeholder="Search %s" aria-label="Search %s">', noun, noun),
    joined(unlist(Map(menu, names(choices), choices))), element("button", type = "button"),
    element("output"), class = "filter"
  )
}
