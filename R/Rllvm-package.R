#' @keywords internal
#' @import methods
#' @importFrom utils str
#' @useDynLib Rllvm, .registration = TRUE
"_PACKAGE"
