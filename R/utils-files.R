# Reading, writing and listing files, whatever their names and encodings.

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

validate_file_sizes <- function(paths, kind) {
  large <- paths[which(file.size(paths) > size_limits[[kind]] * 1e6)]
  if (length(large)) {
    rllvm_abort("file", "Cannot read '", large[1], "': it is larger than the limit of ", size_limits[[kind]], " MB.")
  }
}

read_bytes <- function(path) readBin(path, "raw", file.size(path))

# Lines as they are on disk, whatever their encoding, less line ends and a byte-order mark.
read_lines <- function(path) {
  validate_file_sizes(path, "source")
  drop_bom(readLines(path, warn = FALSE, skipNul = TRUE))
}

write_lines <- function(lines, path) writeLines(lines, path, useBytes = TRUE)

# Like write_lines(), for a path that the user chose.
save_lines <- function(lines, path) {
  # In UTF-8 whatever options(encoding) says, and never to a URL or the clipboard.
  write <- function() {
    connection <- file(absolute_path(expand_path(path), getwd()), "wb", raw = TRUE)
    on.exit(close(connection))
    write_lines(lines, connection)
  }
  problem <- tryCatch(write(), error = identity, warning = identity)
  if (inherits(problem, "condition")) rllvm_abort("file", "Cannot write '", path, "': ", conditionMessage(problem))
}

# Lines that are safe to print.
read_text <- function(path) as_text(read_lines(path))

# Refuses a file that could not be written, before the work that would fill it.
validate_output_file <- function(path, name) {
  validate_string(path, name)
  path <- expand_path(path)
  if (dir.exists(path) || file.access(if (file.exists(path)) path else dirname(path), 2L) != 0L) {
    rllvm_abort("file", "Cannot write '", path, "': it must be a file in a directory that you can write.")
  }
  path
}
