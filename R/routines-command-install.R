#' Put the command `rllvm` on the path
#'
#' Writes a small script, `rllvm`, that runs this installation of Rllvm with this R and its libraries. `rllvm --help`
#' lists its commands, and `vignette("checking-a-package")` shows them in use. Call this again after you upgrade R or
#' move a library.
#'
#' @param directory Where to put the script. It is made if need be. A message says so if it is not on the `PATH`.
#' @return The script's path, invisibly.
#' @family routines
#' @examples
#' script <- installCommandLine(tempfile("bin"))
#' system2(script, "--version")
#' @export
installCommandLine <- function(directory = "~/.local/bin") {
  validate_string(directory, "directory")
  directory <- expand_path(directory)
  dir.create(directory, showWarnings = FALSE, recursive = TRUE)
  script <- validate_output_file(join_path(normalizePath(directory, mustWork = FALSE), "rllvm"), "directory")
  if (file.exists(script) && !any(bytes_match(suppressWarnings(readLines(script, 3L)), "Rllvm"))) {
    rllvm_abort("file", "'", script, "' is some other program. Remove it, or choose another directory.")
  }
  program <- system.file("bin", "rllvm", package = "Rllvm")
  # The packages that Rllvm needs may be in any of these.
  libraries <- paste(unique(c(dirname(system.file(package = "Rllvm")), .libPaths())), collapse = ":")
  # It may be a link to the program itself.
  unlink(script, expand = FALSE)
  save_lines(c(
    "#!/bin/sh",
    "# Written by Rllvm::installCommandLine().",
    paste0("export R_LIBS=", shQuote(libraries), "\"${R_LIBS:+:$R_LIBS}\""),
    paste("exec", shQuote(file.path(R.home("bin"), "Rscript")), shQuote(program), "\"$@\"")
  ), script)
  Sys.chmod(script, "755")
  message("Wrote ", plain_text(script), ".", path_advice(script))
  invisible(script)
}

path_advice <- function(script) {
  found <- Sys.which("rllvm")
  if (nzchar(found) && normalizePath(found) == script) return("")
  paste0(
    if (nzchar(found)) " Another rllvm comes first on the PATH." else " Its directory is not on the PATH.",
    " Add this to your shell's profile:\n  export PATH=", plain_text(shQuote(dirname(script))), ":\"$PATH\""
  )
}
