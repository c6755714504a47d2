# Shows lines of the user's source beside notes about them.

# The bytes of a file's name in debug info, where those that are not UTF-8 are spelt like `\E9`.
file_name_bytes <- function(files) {
  files <- unmarked(files)
  # gregexpr() allocates kilobytes for each string.
  escaped <- unique(files[bytes_match(files, "\\", fixed = TRUE)])
  escapes <- unique(unlist(regmatches(escaped, gregexpr("\\\\[89A-F][0-9A-F]", escaped, useBytes = TRUE))))
  for (escape in escapes) files <- replace_bytes(files, escape, rawToChar(as.raw(strtoi(substring(escape, 2L), 16L))))
  files
}

# The path at which a file named in debug info can be opened, relative if it is below the working directory.
openable_path <- function(files, facts) {
  files <- file_name_bytes(files)
  on_disk <- !is.na(files) & files != text_file_name
  if (is.null(facts$root) || !any(on_disk)) return(files)
  distinct <- unique(files[on_disk])
  paths <- relative_path(absolute_path(distinct, facts$root), normalizePath(getwd()))
  files[on_disk] <- paths[match(files[on_disk], distinct)]
  files
}

with_openable_paths <- function(columns, facts) {
  columns$file <- openable_path(columns$file, facts)
  columns
}

# A data frame for each list of columns. There may be thousands, so their paths are found together.
frames_with_openable_paths <- function(tables, facts) {
  files <- lapply(tables, `[[`, "file")
  owners <- factor(rep(seq_along(tables), lengths(files)), seq_along(tables))
  paths <- split(openable_path(as.character(unlist(files)), facts), owners)
  Map(function(columns, paths) list2DF(replace(columns, "file", list(paths))), tables, paths)
}

# A function from a file's name in debug info to its lines, that reads each file once.
source_reader <- function(facts) {
  files <- facts$sources
  function(file) {
    if (is.na(file)) return(character())
    file <- file_name_bytes(file)
    if (is.null(files[[file]])) {
      path <- openable_path(file, facts)
      files[[file]] <<- if (utils::file_test("-f", path)) read_text(path) else character()
    }
    files[[file]]
  }
}

# The files in whose text a check may look: `compiled`, and all of a package's R code and sources. The first `names` go
# with `texts`, and the rest with `paths`.
source_files <- function(compiled, facts) {
  kept <- as.character(names(facts$sources))
  names <- c(compiled, facts$files)
  names <- names[!duplicated(file_name_bytes(names)) & !file_name_bytes(names) %in% kept]
  paths <- openable_path(names, facts)
  is_readable <- utils::file_test("-f", paths) & file.size(paths) <= size_limits[["source"]] * 1e6
  list(
    names = c(kept, names[is_readable]), texts = vapply(facts$sources, paste, "", collapse = "\n", USE.NAMES = FALSE),
    paths = paths[is_readable], unread = as.character(names(facts$failed))
  )
}

# Adds the column `code` to columns that have `file` and `line`.
with_code <- function(steps, reader) {
  c(steps, list(code = vapply(seq_along(steps$file), function(row) reader(steps$file[row])[steps$line[row]], "")))
}

# `file:line` or `file:line:column`, as a link where the console has them.
location_text <- function(file, line, column = NULL) {
  text <- paste(c(plain_text(file), line, column), collapse = ":")
  if (!file.exists(file)) return(text)
  url <- paste0("file://", encode_path(normalizePath(file)))
  as.character(cli::style_hyperlink(text, url, params = c(line = line, col = max(1L, column))))
}

# utils::URLencode() works on characters, which a path need not consist of.
encode_path <- function(path) {
  bytes <- charToRaw(path)
  is_plain <- bytes %in% charToRaw(paste(c(letters, LETTERS, 0:9, "/._~-"), collapse = ""))
  paste(ifelse(is_plain, rawToChar(bytes, multiple = TRUE), sprintf("%%%02X", as.integer(bytes))), collapse = "")
}

# Lines of the form `12 | code   note`. A file other than `current` is named above its lines.
annotated_source <- function(steps, current = NA_character_) {
  if (nrow(steps) == 0L) return(character())
  code <- trimws(plain_text(ifelse(is.na(steps$code), "", steps$code)))
  steps$note <- plain_text(steps$note)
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
  paste0(ifelse(is_new_file, paste0("  ", plain_text(steps$file), "\n"), ""), lines)
}
