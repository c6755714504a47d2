# The cache on disk. An entry is one file, named KEY-SUM after what it answers and the checksum of its own bytes. It
# appears by a rename and never changes, so no lock is needed. A cache that cannot be read or written only costs time.

#' The cache of compiled packages
#'
#' [readPackage()] keeps what it compiles, and so does each function that is given a package's path. After an edit,
#' only the files that it affects are compiled again. `clearCache()` empties the cache.
#'
#' @section What is reused:
#' * A C or C++ file, while its text, its headers, its flags and the compilers are the same, and no new header
#'   could be found in place of one that it read. Contents are compared, not times.
#' * A Fortran file likewise, if it neither defines nor uses a module and includes no file.
#' * The parsed R code, until one of its files changes.
#' * Rcpp's or RcppArmadillo's headers, parsed, for each C++ file that includes them before anything else.
#' * The list of files and flags that R's build gives, if the build runs no command of the package's or yours.
#'   A `configure` script, a `Makefile`, or a `Makevars` with recipes or shell commands may read anything on the
#'   machine, so such a build runs each time.
#' * The results of a run of [checkPackages()] that was interrupted, until it is complete.
#'
#' The package in Rllvm's own examples is never cached.
#'
#' @section Settings:
#' | Setting | Effect |
#' |---|---|
#' | `options(Rllvm.cache = FALSE)` | The cache is neither read nor written. |
#' | The environment variable `RLLVM_CACHE=false` | The same, unless the option is set. |
#' | `options(Rllvm.cacheSize = 500)` | The limit in megabytes. What was used longest ago goes first. |
#' | The environment variable `R_USER_CACHE_DIR` | Moves the cache, which is in `tools::R_user_dir("Rllvm", "cache")`. |
#'
#' The cache is on by default, except under `R CMD check`. Any number of R processes may share it. A damaged entry
#' is compiled again, and one that is not used for 60 days is removed.
#'
#' @return The number of bytes freed, invisibly.
#' @examples
#' \dontshow{before <- Sys.getenv("R_USER_CACHE_DIR"); Sys.setenv(R_USER_CACHE_DIR = tempfile())}
#' clearCache()
#' \dontshow{Sys.setenv(R_USER_CACHE_DIR = before)}
#' @export
clearCache <- function() {
  files <- cache_files(c(cache_directory(), journal_directory()))
  sizes <- file.size(files)
  unlink(files, expand = FALSE)
  left <- files[file.exists(files) & file.access(dirname(files), 2) != 0]
  if (length(left)) rllvm_abort("file", "Cannot remove '", left[1], "'.")
  invisible(sum(sizes, na.rm = TRUE))
}

# Raise this when an entry's fields or their meaning change.
cache_format <- 1L

cache_days <- 60

cache_directory <- function() expand_path(tools::R_user_dir("Rllvm", "cache"))

# Entries, and what a killed process left half written. Nothing else in the directory is ever removed.
cache_files <- function(directory) list.files(directory, "^([0-9a-f]{32}|partial)-[0-9a-f]+$", full.names = TRUE)

is_cache_on <- function() {
  option <- getOption("Rllvm.cache")
  if (!is.null(option)) {
    if (!isTRUE(option) && !isFALSE(option)) rllvm_abort("argument", "The option `Rllvm.cache` must be TRUE or FALSE.")
    return(option)
  }
  variable <- tolower(as_text(Sys.getenv("RLLVM_CACHE")))
  if (!nzchar(variable)) return(!nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_")))
  if (variable %in% c("true", "yes", "on", "1")) return(TRUE)
  if (variable %in% c("false", "no", "off", "0")) return(FALSE)
  rllvm_abort("argument", "The environment variable `RLLVM_CACHE` must be true or false.")
}

cache_size_limit <- function() {
  size <- getOption("Rllvm.cacheSize", 500)
  if (!is.numeric(size) || length(size) != 1 || !isTRUE(size >= 0)) {
    rllvm_abort("argument", "The option `Rllvm.cacheSize` must be a number of megabytes.")
  }
  size * 1e6
}

# The cache as one reading of a package sees it, or NULL if it is not to be used.
open_cache <- function(package, scratch) {
  is_example <- !is.null(package$root) && is_within(package$root, normalizePath(system.file(package = "Rllvm")))
  if (!is_cache_on() || is_example) return(NULL)
  cache_in(cache_directory(), scratch)
}

cache_in <- function(directory, scratch) {
  files <- cache_files(directory)
  list(
    directory = directory, scratch = scratch, limit = cache_size_limit(), opened = as.numeric(Sys.time()),
    entries = split(files, substr(basename(files), 1, 32)),
    # The installed DESCRIPTION says when Rllvm was built.
    maker = c(cache_format, R.version.string, R.home(), checksums(system.file("DESCRIPTION", package = "Rllvm")))
  )
}

# NA for what cannot be read.
checksums <- function(files) unname(suppressWarnings(tools::md5sum(files)))

# The scratch directory has a new name each time, so keys and entries hold a mark in its place.
scratch_mark <- "/\001scratch"

without_scratch <- function(x, cache) replace_in_strings(x, cache$scratch, scratch_mark)

with_scratch <- function(x, cache) replace_in_strings(x, scratch_mark, cache$scratch)

replace_in_strings <- function(x, old, new) {
  replace <- function(strings) {
    at <- which(bytes_match(strings, old, fixed = TRUE))
    strings[at] <- replace_bytes(strings[at], old, new)
    strings
  }
  rapply(list(x), replace, "character", how = "replace")[[1]]
}

# `parts` is a list of all the character vectors on which an answer depends.
cache_key <- function(cache, parts) {
  file <- file.path(cache$scratch, "key")
  strings <- c(cache$maker, length(parts), lengths(parts), unlist(parts, use.names = FALSE))
  writeBin(without_scratch(strings, cache), file, useBytes = TRUE)
  checksums(file)
}

# `value`, which is evaluated only if the cache has none for these `parts`.
cached <- function(cache, parts, value) {
  if (is.null(cache)) return(value)
  key <- cache_key(cache, parts)
  kept <- cache_get(cache, key)
  if (!is.null(kept)) return(kept)
  force(value)
  cache_put(cache, key, value)
  value
}

# The value most lately used under `key` that `is_current` accepts, or NULL.
cache_get <- function(cache, key, is_current = function(value) TRUE) {
  files <- as.character(cache$entries[[key]])
  # Each edit of a header adds an entry, and trying all of them could cost more than compiling.
  for (file in utils::head(files[order(file.mtime(files), decreasing = TRUE)], 8)) {
    value <- with_scratch(read_entry(file, key), cache)
    if (!is.null(value) && is_current(value)) {
      Sys.setFileTime(file, Sys.time())
      return(value)
    }
  }
  NULL
}

# Both R's reader and LLVM's trust their input, so neither sees bytes that have changed.
read_entry <- function(file, key) {
  if (!identical(basename(file), paste0(key, "-", checksums(file)))) {
    unlink(file, expand = FALSE)
    return(NULL)
  }
  entry <- or_null(unserialize(read_bytes(file)))
  if (identical(entry$key, key)) entry$value
}

cache_put <- function(cache, key, value) {
  dir.create(cache$directory, showWarnings = FALSE, recursive = TRUE, mode = "700")
  partial <- tempfile("partial-", cache$directory)
  on.exit(unlink(partial, expand = FALSE))
  # A full disk gives a warning, so a short file is never renamed.
  or_null({
    writeBin(serialize(list(key = key, value = without_scratch(value, cache)), NULL, version = 2), partial)
    file.rename(partial, join_path(cache$directory, paste0(key, "-", checksums(partial))))
  })
}

or_null <- function(code) tryCatch(code, error = function(e) NULL, warning = function(w) NULL)

trim_cache <- function(cache) {
  if (is.null(cache)) return(invisible())
  files <- cache_files(cache$directory)
  info <- file.info(files, extra_cols = FALSE)
  by_use <- order(info$mtime, decreasing = TRUE, na.last = NA)
  days <- (cache$opened - as.numeric(info$mtime[by_use])) / 86400
  is_old <- days > ifelse(startsWith(basename(files[by_use]), "partial"), 1, cache_days)
  unlink(files[by_use][is_old | cumsum(info$size[by_use]) > cache$limit], expand = FALSE)
}
