# Asking clang for the warnings that the check `compiler-warning` reports.

warning_flags <- function() {
  rows <- readLines(system.file("api", "checks", "compiler-warning.tsv", package = "Rllvm"))
  names <- unlist(strsplit(sub("\t.*", "", rows[!startsWith(rows, "#")]), " ", fixed = TRUE))
  c(
    # Older versions of clang lack a few, and some groups hold a warning that is an error by default.
    "-Wno-unknown-warning-option", paste0("-W", names), paste0("-Wno-error=", names),
    if (getRversion() < "4.4.0") paste0("-I", system.file("format-headers", package = "Rllvm"))
  )
}

# The warnings and notes in the log of a compile, as one string, without the code that they quote.
read_warnings <- function(log) {
  if (!isTRUE(file.size(log) > 0)) return("")
  lines <- read_text(log)
  is_kept <- grepl(":[0-9]+:[0-9]+: (warning|note): ", lines) & !grepl("^ *[0-9]* [|] ", lines)
  without_stand_ins(paste(lines[is_kept], collapse = "\n"))
}
