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

  is_package <- dir.exists(paths) | bytes_match(paths, "[.](tar([.](gz|bz2|xz))?|tgz)$", ignore.case = TRUE)
  if (isTRUE(is_package)) {
    readPackage(paths)
  } else if (all(is_source_file(paths))) {
    compileIR(paths)
  } else if (isTRUE(bytes_match(paths, "[.](ll|bc)$"))) {
    parseIR(paths, asText = FALSE)
  } else {
    abort_not_module(toString(sQuote(printable(paths), FALSE), width = 200))
  }
}

abort_not_module <- function(got) {
  rllvm_abort(
    "argument",
    "`x` must be a Module, a Function, C, C++ or Fortran files, an IR file, or a package's directory or .tar.gz, not ",
    got, "."
  )
}
