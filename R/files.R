# Small helpers for files and shell commands.

# A directory of our own, under its real name: that is the name that child processes report.
new_scratch <- function() {
  scratch <- tempfile("rllvm")
  dir.create(scratch, recursive = TRUE)
  normalizePath(scratch)
}

shell_words <- function(words) paste(shQuote(words), collapse = " ")

write_native_lines <- function(lines, path) writeLines(enc2native(lines), path, useBytes = TRUE)

read_bytes <- function(path) readBin(path, "raw", file.size(path))

# Lines as they are on disk, whatever their encoding, less line ends and a byte-order mark.
read_lines <- function(path) drop_bom(readLines(path, warn = FALSE, skipNul = TRUE))

drop_bom <- function(lines) sub("^\\xef\\xbb\\xbf", "", lines, perl = TRUE, useBytes = TRUE)

# Lines that are safe to print.
read_text <- function(path) iconv(read_lines(path), "UTF-8", "UTF-8", sub = "byte")

# Resolves "." and ".." in a path without looking at the disk.
tidy_path <- function(paths) {
  vapply(strsplit(paths, "/", fixed = TRUE), function(parts) {
    kept <- character()
    for (part in parts[!parts %in% c("", ".")]) {
      kept <- if (part == "..") kept[-length(kept)] else c(kept, part)
    }
    paste0("/", kept, collapse = "")
  }, "")
}

absolute_path <- function(paths, directory) {
  tidy_path(ifelse(startsWith(paths, "/"), paths, file.path(directory, paths)))
}

is_within <- function(paths, directory) startsWith(paths, paste0(directory, "/"))

relative_path <- function(paths, directory) {
  inside <- is_within(paths, directory)
  paths[inside] <- substring(paths[inside], nchar(directory) + 2)
  paths
}
