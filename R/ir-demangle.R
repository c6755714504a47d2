#' C++ symbols as their source spells them
#'
#' @param str Symbol names, or a `Function`. Names that are not mangled, or are over 8192 bytes long, and `NA`, come
#'   back unchanged.
#' @param status Whether to add the attribute `"status"`: 0 where a name was demangled, and -2 elsewhere.
#' @return A character vector.
#' @examples
#' demangle(c("_ZN4Rcpp4stopEPKc", "main"))
#' @export
demangle <- function(str, status = FALSE) {
  if (isS4(str)) str <- getName(str)
  known <- if (is.character(str)) !is.na(str) else rllvm_abort("argument", "`str` must be a character vector.")
  plain <- str
  plain[known] <- rs_demangle(str[known])
  if (validate_boolean(status)) attr(plain, "status") <- ifelse(known & plain != str, 0L, -2L)
  plain
}
