# The module for anything that the functions which analyse routines accept.
as_module <- function(x) {
  if (inherits(x, "Module")) {
    return(x)
  }
  if (methods::is(x, "Function")) {
    return(getModule(x))
  }
  if (!is.character(x)) abort_not_module(class(x)[1])
  if (length(x) == 0) abort_not_module("an empty vector")
  if (anyNA(x)) abort_not_module("NA")
  module_from_paths(x)
}

module_from_paths <- function(paths) {
  absent <- paths[!file.exists(paths)]
  if (length(absent)) rllvm_abort("file", "'", absent[1], "' does not exist.")

  if (isTRUE(is_package_path(paths))) {
    readPackage(package_root(paths))
  } else if (all(is_source_file(paths))) {
    compileIR(paths)
  } else if (isTRUE(bytes_match(paths, "[.](ll|bc)$"))) {
    parseIR(paths, asText = FALSE)
  } else {
    abort_not_module(toString(sQuote(printable(paths), FALSE), width = 200))
  }
}

is_package_path <- function(paths) {
  dir.exists(paths) | bytes_match(paths, "[.](tar([.](gz|bz2|xz))?|tgz)$", ignore.case = TRUE)
}

# The package that holds a directory. Any other path is given back.
package_root <- function(path) {
  is_root <- function(directory) utils::file_test("-f", join_path(directory, "DESCRIPTION"))
  if (!dir.exists(path) || is_root(path)) return(path)
  c(Find(is_root, enclosing_folders(normalizePath(path))), path)[1]
}

abort_not_module <- function(got) {
  rllvm_abort(
    "argument",
    "`x` must be a Module, a Function, C, C++ or Fortran files, an IR file, or a package's directory or .tar.gz, not ",
    got, "."
  )
}
