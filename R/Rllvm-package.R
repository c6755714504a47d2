#' @keywords internal
#' @import methods
#' @useDynLib Rllvm, .registration = TRUE
"_PACKAGE"
