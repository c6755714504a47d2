# What each routine takes and returns, for reportPage().

contracts_html <- function(signatures, parameters, facts, graph) {
  if (nrow(signatures) == 0L) return(note_html("No routines that R calls were found."))
  key <- function(table) paste(table$routine, table$interface)
  tables <- lapply(split(as.data.frame(parameters), key(parameters)), parameters_html, facts)[key(signatures)]
  has_reason <- !is.na(signatures$reason) & !signatures$interface %in% c(".C", ".Fortran")
  reasons <- element("p", "Why the result is not known: ", html_prose(signatures$reason), class = "aside")
  heading <- element(
    "summary", element("code", html_text(signatures$signature), class = "message"), " ",
    element(
      "span", place_html(signatures$file, signatures$line, facts), " ",
      element("span", html_text(signatures$interface), class = "tag"), class = "meta"
    )
  )
  body <- element(
    "div", ifelse(has_reason, reasons, ""), vapply(tables, joined, ""),
    element("p", graph_link(signatures$routine, graph), class = "links"), class = "body"
  )
  c(
    note_html("A type that a parameter does not accept raises an error or is misread. A ? is not known."),
    filter_html("routines", list(interface = signatures$interface)),
    element(
      "details", heading, body, class = "card", open = if (nrow(signatures) <= 10L) "" else NA,
      `data-interface` = signatures$interface
    )
  )
}

# The parameters of one routine, and its callers in R.
parameters_html <- function(parameters, facts) {
  cells <- function(column, separator = " | ") {
    html_text(vapply(column, function(cell) if (anyNA(cell)) "?" else paste(cell, collapse = separator), ""))
  }
  optional <- list(
    `Least length` = html_text(parameters$minLength), Fields = cells(parameters$fields, ", "),
    Slots = cells(parameters$slots, ", "), `R passes` = cells(parameters$passed)
  )
  names <- ifelse(is.na(parameters$name), paste0("..", parameters$position), parameters$name)
  columns <- list(
    Parameter = element("code", html_text(names)), Accepts = cells(parameters$accepts),
    `Used as` = cells(parameters$usedAs),
    Written = ifelse(is.na(parameters$written), "?", ifelse(parameters$written, element("b", "yes"), "no"))
  )
  calls <- parameters$calls[[1]]
  callers <- paste(unique(place_html(calls$file, calls$line, facts)), collapse = ", ")
  joined(
    html_table(c(columns, Filter(function(column) !all(column %in% c("", "?")), optional))),
    if (nrow(calls) > 0L) element("p", "Called from ", callers, class = "aside")
  )
}
