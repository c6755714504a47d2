#' Where the checks of protection are blind
#'
#' [checkRoutines()] reports a fault only on evidence. When an unprotected object drops out of its view, it trusts that
#' something protects the object, and says no more of it. This lists those places, for you to read yourself. Most are
#' correct code.
#'
#' | `reason` | What happened to the object |
#' |---|---|
#' | `stored` | It was put in a global, in C memory or in an object that others can reach. |
#' | `merged` | Paths that disagree about it were merged. |
#' | `stack-unknown` | Its place on the protect stack is not known. |
#' | `stack-limit` | More objects were protected than the analysis follows. |
#' | `unknown-callee` | It was given to a function with neither a body nor a row; see `vignette("api-tables")`. |
#' | `library` | It was given to a C++ library, whose code is not followed. |
#'
#' @inheritParams inferSignatures
#' @return A data frame of `routine`, `file`, `line`, `reason` and `explanation`, with a row for each line and reason.
#'   It prints the places by reason, with their counts.
#' @family routines
#' @examples
#' blindSpots(compileIR(text = "#include <Rinternals.h>
#' void remember(SEXP value);
#' SEXP note(void) {
#'     remember(ScalarReal(1));
#'     return R_NilValue;
#' }"))
#' @export
blindSpots <- function(x) {
  request <- analysis_request(x)
  report_frame(with_openable_paths(rs_blind_spots(request), request$facts), "rllvm_blind_spots")
}

#' @export
print.rllvm_blind_spots <- function(x, ...) {
  if (!all(c("routine", "file", "line", "reason", "explanation") %in% names(x))) return(NextMethod())
  for (reason in names(sort(table(x$reason), decreasing = TRUE))) {
    rows <- which(x$reason == reason)
    print_wrapped(sprintf("%s, %s. %s", reason, count_of(length(rows), "place"), x$explanation[rows[1]]))
    place <- function(row) if (is.na(x$file[row])) "" else paste0(location_text(x$file[row], x$line[row]), " ")
    writeLines(c(paste0("  ", vapply(rows, place, ""), "in ", plain_text(x$routine[rows]), "()"), ""))
  }
  writeLines(paste0(count_of(nrow(x), "blind spot"), "."))
  invisible(x)
}
