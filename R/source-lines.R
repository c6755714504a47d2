# Shows lines of the user's source beside notes about them.

# The path at which a file named in debug info can be opened.
source_path <- function(files, facts) {
  if (is.null(facts$root)) return(files)
  ifelse(startsWith(files, "/"), files, file.path(facts$root, files))
}

# A function from a file and a line to its text, or NA, that reads each file once.
source_reader <- function(facts) {
  files <- facts$sources
  function(file, line) {
    if (is.na(file)) return(NA_character_)
    if (is.null(files[[file]])) {
      path <- source_path(file, facts)
      files[[file]] <<- if (utils::file_test("-f", path)) read_text(path) else character()
    }
    files[[file]][line]
  }
}

# Adds the column `code` to columns that have `file` and `line`.
with_code <- function(steps, reader) {
  c(steps, list(code = vapply(seq_along(steps$file), function(row) reader(steps$file[row], steps$line[row]), "")))
}

# Lines of the form `12 | code   note`. A file other than `current` is named above its lines.
annotated_source <- function(steps, current = NA_character_) {
  if (nrow(steps) == 0L) return(character())
  # Control characters in the source would act on the terminal.
  code <- trimws(gsub("[[:cntrl:]]", " ", ifelse(is.na(steps$code), "", steps$code)))
  previous <- c(current, steps$file[-nrow(steps)])
  is_new_file <- !is.na(steps$file) & (is.na(previous) | steps$file != previous)
  is_repeat <- c(FALSE, diff(steps$line) %in% 0L) & !is_new_file
  code[is_repeat] <- ""
  number <- format(ifelse(is.na(steps$line) | is_repeat, "", steps$line), justify = "right")
  room <- getOption("width") - nchar(number[1]) - 5L
  lines <- if (max(nchar(code, "width")) + max(nchar(steps$note, "width")) + 3L <= room) {
    paste0("  ", number, " | ", format(code), "   ", steps$note)
  } else {
    margin <- paste0("  ", strrep(" ", nchar(number[1])), " |   ^ ")
    paste0(ifelse(nzchar(code), paste0("  ", number, " | ", code, "\n"), ""), margin, steps$note)
  }
  paste0(ifelse(is_new_file, paste0(steps$file, "\n"), ""), lines)
}
