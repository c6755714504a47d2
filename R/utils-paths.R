# Small helpers for files. Paths and commands are unmarked strings, whose bytes R passes on as they are.
# In the C locale, R cannot join such a string to a marked one, or use a marked one as a path.

unmarked <- function(x) if (length(x)) `Encoding<-`(x, "unknown") else x

# Anything but text is left for the binding to refuse.
expand_path <- function(path) if (is.character(path)) unmarked(path.expand(path)) else path

# Code or flags as a tool should get them: in UTF-8 if their encoding is declared, and otherwise unchanged.
source_bytes <- function(text) {
  is_latin1 <- Encoding(text) == "latin1"
  text[is_latin1] <- enc2utf8(text[is_latin1])
  unmarked(text)
}

# Valid UTF-8, in which any other byte is spelt like `<e9>`.
as_text <- function(x) iconv(source_bytes(x), "UTF-8", "UTF-8", sub = "byte")

# Spells out the bytes that would stop R's string functions.
printable <- function(x) replace(x, !validEnc(x), as_text(x[!validEnc(x)]))

replace_bytes <- function(x, old, new) unmarked(gsub(old, new, x, fixed = TRUE, useBytes = TRUE))

# Unlike file.path(), this takes names that are not valid in the locale.
join_path <- function(...) paste(..., sep = "/", recycle0 = TRUE)

bytes_match <- function(x, pattern, ...) grepl(pattern, x, useBytes = TRUE, ...)

# A directory of our own, under its real name: that is the name that child processes report.
new_scratch <- function() {
  scratch <- tempfile("rllvm")
  dir.create(scratch, recursive = TRUE)
  normalizePath(scratch)
}

remove_scratch <- function(scratch) unlink(scratch, recursive = TRUE, force = TRUE, expand = FALSE)

# The paths of everything under a directory. Unlike list.files(), this does not follow links, which may loop.
list_tree <- function(directory) {
  paths <- join_path(directory, list.files(directory, all.files = TRUE, no.. = TRUE))
  c(paths, unlist(lapply(paths[dir.exists(paths) & !nzchar(Sys.readlink(paths))], list_tree)))
}

# In megabytes.
size_limits <- c(source = 100, tarball = 1000)

check_file_sizes <- function(paths, kind) {
  large <- paths[which(file.size(paths) > size_limits[[kind]] * 1e6)]
  if (length(large)) {
    rllvm_abort("file", "Cannot read '", large[1], "': it is larger than the limit of ", size_limits[[kind]], " MB.")
  }
}

read_bytes <- function(path) readBin(path, "raw", file.size(path))

# Lines as they are on disk, whatever their encoding, less line ends and a byte-order mark.
read_lines <- function(path) {
  check_file_sizes(path, "source")
  drop_bom(readLines(path, warn = FALSE, skipNul = TRUE))
}

write_lines <- function(lines, path) writeLines(lines, path, useBytes = TRUE)

drop_bom <- function(lines) unmarked(sub("^\\xef\\xbb\\xbf", "", lines, perl = TRUE, useBytes = TRUE))

# Lines that are safe to print.
read_text <- function(path) as_text(read_lines(path))

# Resolves "." and ".." in a path without looking at the disk.
tidy_path <- function(paths) {
  vapply(strsplit(paths, "/", fixed = TRUE, useBytes = TRUE), function(parts) {
    kept <- character()
    for (part in unmarked(parts[!parts %in% c("", ".")])) {
      kept <- if (part == "..") kept[-length(kept)] else c(kept, part)
    }
    paste0("/", kept, collapse = "")
  }, "")
}

absolute_path <- function(paths, directory) {
  tidy_path(as.character(ifelse(startsWith(paths, "/"), paths, join_path(directory, paths))))
}

is_within <- function(paths, directory) startsWith(paths, paste0(directory, "/"))

relative_path <- function(paths, directory) {
  inside <- is_within(paths, directory)
  paths[inside] <- unmarked(sub(paste0(directory, "/"), "", paths[inside], fixed = TRUE, useBytes = TRUE))
  paths
}
