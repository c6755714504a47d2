# HTML as character vectors. Whatever comes from a user's files goes through html_text().

html_text <- function(text) {
  text <- gsub("(?!\t)\\p{Cc}", " ", as_text(as.character(text)), perl = TRUE)
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", '"' = "&quot;")
  for (character in names(entities)) text <- gsub(character, entities[[character]], text, fixed = TRUE)
  # These would make source read in another order than it compiles.
  gsub("[\u202a-\u202e\u2066-\u2069]", "\ufffd", replace(text, is.na(text), ""), perl = TRUE)
}

# Like html_text(), for a message that has code between backticks.
html_prose <- function(text) gsub("`([^`]+)`", "<code>\\1</code>", html_text(text))

# Elements, vectorised. The unnamed arguments are HTML, and the named ones the text of attributes. NA leaves one out.
element <- function(.name, ...) {
  parts <- list(...)
  is_attribute <- if (is.null(names(parts))) logical(length(parts)) else nzchar(names(parts))
  attribute <- function(name, value) ifelse(is.na(value), "", paste0(" ", name, '="', html_text(value), '"'))
  attributes <- unname(Map(attribute, names(parts)[is_attribute], parts[is_attribute]))
  content <- Filter(Negate(is.null), unname(parts[!is_attribute]))
  do.call(paste0, c("<", .name, attributes, ">", content, "</", .name, ">", recycle0 = TRUE))
}

joined <- function(...) paste(c(...), collapse = "")

# `columns` is a list of HTML, named by heading. On a narrow screen each cell shows its heading.
html_table <- function(columns) {
  cells <- Map(function(heading, column) element("td", column, `data-heading` = heading), names(columns), columns)
  element(
    "table",
    element("thead", element("tr", joined(element("th", html_text(names(columns)))))),
    element("tbody", joined(element("tr", do.call(paste0, unname(cells)))))
  )
}
