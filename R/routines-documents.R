#' Write the C file that registers a package's routines
#'
#' Gives the text of a complete `src/init.c`. It has each routine that the R code calls, that `useDynLib()` lists or
#' that the package registers already. Prototypes and counts come from the definitions, so they pass CRAN's link-time
#' check. If the package has an `R_init_` function, the file takes the place of that and of its tables.
#'
#' The file is written so that calls which work today still work:
#'
#' * A `.C` or `.Fortran` routine gets types only if each is sure, because R then refuses any other. An `int *` needs
#'   R code that shows whether it is integer or logical.
#' * A count is `-1`, which R does not check, if a call disagrees with the definition. [checkRoutines()] reports that.
#' * Lookup of unregistered symbols stays on if the R code computes a routine's name, or names another function.
#'
#' What is left for you is a `TODO` comment, and a warning of class `rllvm_registration_warning`: a routine that is
#' static, has C++ linkage or was not compiled, and any other work of the present `R_init_` function.
#'
#' @param x A package's source directory or `.tar.gz`, or a `Module` from [readPackage()].
#' @return A character vector of lines, which prints as text. Save it with [writeLines()].
#' @family routines
#' @examples
#' registrationCode(system.file("extdata", "runs", package = "Rllvm"))
#' @export
registrationCode <- function(x) {
  request <- analysis_request(x)
  code <- rs_registration_code(request, as.character(names(request$facts$failed)))
  if (length(code$warnings)) {
    text <- paste(c("The file is not complete:", plain_text(code$warnings)), collapse = "\n* ")
    warning(warningCondition(text, class = "rllvm_registration_warning", call = user_call()))
  }
  structure(code$lines, class = "rllvm_lines")
}

#' Write a reference of native routines
#'
#' Gives a Markdown page with a section for each routine: the types that it takes, which arguments it writes, what it
#' returns, and the R functions that call it. Names from the source stay text, whatever characters they have.
#'
#' A least length, such as `n * p`, comes from the indices and counted loops that every call runs, in the routine
#' itself. It holds when the counts are positive. The routine may need more, in a helper or a branch.
#'
#' @inheritParams inferSignatures
#' @inherit registrationCode return
#' @family routines
#' @examples
#' routineReference(system.file("extdata", "runs", package = "Rllvm"))
#' @export
routineReference <- function(x) {
  request <- analysis_request(x)
  structure(rs_routine_reference(request, as.character(names(request$facts$failed))), class = "rllvm_lines")
}

#' @export
print.rllvm_lines <- function(x, ...) {
  writeLines(x)
  invisible(x)
}
