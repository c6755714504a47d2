# Paths as unmarked strings. Nothing here looks at the disk.

# Anything but text is left for the binding to refuse.
expand_path <- function(path) if (is.character(path)) unmarked(path.expand(path)) else path

# Unlike file.path(), this takes names that are not valid in the locale.
join_path <- function(...) paste(..., sep = "/", recycle0 = TRUE)

# Resolves "." and ".." in a path.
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

# An absolute folder and those above it, nearest first.
enclosing_folders <- function(folder) c(folder, if (dirname(folder) != folder) enclosing_folders(dirname(folder)))

is_within <- function(paths, directory) startsWith(paths, paste0(directory, "/"))

relative_path <- function(paths, directory) {
  inside <- is_within(paths, directory)
  paths[inside] <- unmarked(sub(paste0(directory, "/"), "", paths[inside], fixed = TRUE, useBytes = TRUE))
  paths
}
