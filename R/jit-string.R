#' A blank string
#'
#' Room for text, as the initial value of a global or as an argument that a routine fills in.
#'
#' @param length The number of characters.
#' @return A string of that many spaces.
#' @examples
#' string(8)
#' @export
string <- function(length) {
  if (!is.numeric(length) || !isTRUE(length >= 0 & length < 2^31 & length == trunc(length))) {
    rllvm_abort("argument", "`length` must be one whole number, from 0 to 2^31 - 1.")
  }
  strrep(" ", length)
}
