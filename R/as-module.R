# The module for anything that the functions which analyse routines accept.
as_module <- function(x) {
  if (methods::is(x, "Module")) {
    return(x)
  }
  if (methods::is(x, "Function")) {
    return(getModule(x))
  }
  expected <- "`x` must be a Module, a Function, C or C++ files, an IR file, or a package's directory or .tar.gz"
  if (!is.character(x) || length(x) == 0 || anyNA(x)) {
    got <- if (!is.character(x)) class(x)[1] else if (length(x)) "NA" else "an empty vector"
    rllvm_abort("argument", sprintf("%s, not %s.", expected, got))
  }
  absent <- x[!file.exists(x)]
  if (length(absent)) rllvm_abort("file", sprintf("'%s' does not exist.", absent[1]))

  if (length(x) == 1 && (dir.exists(x) || grepl("[.](tar([.](gz|bz2|xz))?|tgz)$", x))) {
    readPackage(x)
  } else if (all(is_source_file(x))) {
    compileIR(x)
  } else if (length(x) == 1 && grepl("[.](ll|bc)$", x)) {
    parseIR(x)
  } else {
    rllvm_abort("argument", sprintf("%s, not %s.", expected, toString(sQuote(x, FALSE), width = 200)))
  }
}
