# Tables as CSV.

# write.table() is not generic and refuses list columns, but it reads a data frame's columns through lapply(). Giving
# it text there lets write.csv() work, while the columns stay plain lists for every other caller.
#' @export
as.list.rllvm_table <- function(x, ...) {
  if (!identical(sys.function(sys.parent(2L)), utils::write.table)) return(NextMethod())
  # Later versions of R replace only the columns that have a class.
  lapply(flat_columns(x), function(column) if (is.character(column)) I(column) else column)
}

# The result prints as any data frame does, and keeps only the class by which write.csv() takes it.
#' @export
as.data.frame.rllvm_table <- function(x, ...) {
  plain <- NextMethod()
  class(plain) <- c("rllvm_table", class(plain))
  plain
}

write_csv <- function(table) {
  columns <- lapply(flat_columns(table), function(column) if (is.character(column)) unmarked(column) else column)
  utils::write.csv(list2DF(columns), row.names = FALSE, na = "")
}

flat_columns <- function(table) {
  Map(function(column, name) {
    if (is.list(column)) column <- vapply(column, cell_text, "", cell_separator(name))
    if (is.character(column)) spreadsheet_text(column) else column
  }, unclass(table), names(table))
}

type_columns <- c("types", "accepts", "usedAs", "passed")

cell_separator <- function(column) if (column %in% type_columns) "|" else ", "

cell_text <- function(cell, separator) {
  if (is.data.frame(cell)) return(places_text(cell))
  if (is.list(cell)) return(as.character(jsonlite::toJSON(cell, na = "null", null = "null", digits = NA)))
  if (anyNA(cell)) NA_character_ else paste(cell, collapse = separator)
}

# Steps, edits or calls.
places_text <- function(places) {
  if (nrow(places) == 0L) return("")
  columns <- lapply(places, function(column) as_text(as.character(column)))
  place <- do.call(paste, c(columns[names(columns) %in% c("file", "line", "column")], sep = ":"))
  paste(do.call(paste, c(list(place), columns[names(columns) %in% c("note", "text")], sep = ": ")), collapse = "; ")
}

# A spreadsheet would run a cell that starts like a formula.
spreadsheet_text <- function(text) sub("^(\\s*[-=+@]|[\t\r])", "'\\1", as_text(text))
