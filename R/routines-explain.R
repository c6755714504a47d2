#' Show where a routine's result comes from
#'
#' Lists the source lines from which a signature follows: where the result and its parts are made, the tests that fix
#' the type of an argument, and the `return` statements. For an unknown result, it shows where the type became unknown.
#'
#' @param fn A `Function`, such as `module$name`.
#' @return A data frame of `file`, `line`, `note` and `code`, with the attribute `signature`. It prints as annotated
#'   source.
#' @family routines
#' @examples
#' module <- readPackage(system.file("extdata", "runs", package = "Rllvm"))
#' explainType(module$find_runs)
#' @export
explainType <- function(fn) {
  if (!methods::is(fn, "Function")) {
    rllvm_abort("argument", "`fn` must be a Function, such as `module$name`, not ", class(fn)[1], ".")
  }
  request <- analysis_request(fn)
  found <- rs_explanation(request)
  steps <- with_openable_paths(with_code(found$steps, source_reader(request$facts)), request$facts)
  steps <- report_frame(steps, "rllvm_explanation")
  structure(steps, signature = found$signature, reason = found$reason)
}

#' @export
print.rllvm_explanation <- function(x, ...) {
  if (is.null(attr(x, "signature")) || ncol(x) != 4L) return(NextMethod())
  print_wrapped(attr(x, "signature"))
  if (!is.na(attr(x, "reason"))) print_wrapped(paste("Unknown:", attr(x, "reason")))
  writeLines(annotated_source(x))
  invisible(x)
}
