# Runs the installed script in a new process.
rllvm_script <- function(..., env = character()) {
  script <- system.file("bin", "rllvm", package = "Rllvm")
  rscript <- file.path(R.home("bin"), "Rscript")
  output <- suppressWarnings(system2(rscript, shQuote(c(script, ...)), TRUE, FALSE, env = env))
  list(status = max(0L, attr(output, "status")), text = paste(output, collapse = "\n"))
}

# The same in this process, which is quicker.
rllvm <- function(...) {
  output <- utils::capture.output(status <- suppressWarnings(suppressMessages(command_line(as.character(c(...))))))
  list(status = status, text = paste(output, collapse = "\n"))
}

# An error in `f`, and a warning in each of `g` and `h`.
faulty_routines <- c(
  "#include <Rinternals.h>",
  "SEXP f(SEXP x) { return PROTECT(x); }",
  "SEXP g(SEXP x) { REAL(x)[0] = 1; return x; }",
  "SEXP h(SEXP x) { REAL(x)[0] = 2; return x; }"
)

local_faulty_package <- function(..., code = faulty_routines, envir = parent.frame()) {
  calls <- sprintf('%1$s <- function(x) .Call("%1$s", x)', c("f", "g", "h"))
  local_source_package(`src/a.c` = code, `R/a.R` = calls, ..., envir = envir)
}

set_fields <- function(package, ...) {
  fields <- c(...)
  fields <- paste0("Config/Rllvm/", names(fields), ": ", fields)
  writeLines(c("Package: probe", "Version: 1.0", fields), file.path(package, "DESCRIPTION"))
}
