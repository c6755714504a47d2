#' The version of LLVM in use
#'
#' @return An integer vector with the elements `major` and `minor`.
#' @examples
#' llvmVersion()
#' @export
llvmVersion <- function() structure(rs_llvm_version()[1:2], names = c("major", "minor"))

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
  if (check_flag(status)) attr(plain, "status") <- ifelse(known & plain != str, 0L, -2L)
  plain
}

#' Contexts
#'
#' In LLVM, a context owns types and constants. Rllvm gives each module its own and frees them together, and types work
#' in any module, so there is nothing to manage. These functions give a token that every `context` argument accepts.
#'
#' @param x A `Module`, `Value` or `Type`.
#' @param new,... Ignored.
#' @return An `LLVMContext`.
#' @examples
#' Module("m", context = getGlobalContext())
#' @eval class_tags("LLVMContext")
#' @export
LLVMContext <- function() methods::new("LLVMContext")

setClass("LLVMContext", contains = "RC++Reference", slots = c(ref = "externalptr"))

#' @rdname LLVMContext
#' @export
getGlobalContext <- function(new = FALSE) LLVMContext()

#' @rdname LLVMContext
#' @export
getContext <- function(x, ...) {
  if (inherits(x, c("Value", "Module")) || !is(x, "RC++Reference")) getModule(x)
  LLVMContext()
}
