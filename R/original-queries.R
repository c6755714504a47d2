# The original's small functions, each of which a line of today's says as well.

#' @section Attributes:
#' `FuncAttributes` is [LLVMAttributes], and `NoCapture` is that element of it. `setArgByVal(call, paramNum)` is
#' [`byVal(call, paramNum) <- TRUE`][byVal]. `getTailCallKind()` gives one of
#' `c(None = 0L, Tail = 1L, MustTail = 2L, NoTail = 3L)`.
#'
#' @param call A call.
#' @param paramNum Which of its arguments, from 1.
#' @name original
#' @eval family_tags(c("FuncAttributes", "NoCapture"))
NULL

#' @rdname original
#' @export
setArgByVal <- function(call, paramNum) {
  rs_set_argument_by_value(call, paramNum, TRUE)
  invisible(call)
}

#' @rdname original
#' @export
getTailCallKind <- function(call) {
  if (!inherits(call, "CallInst")) abort_class("call", "CallInst", call)
  kind <- if (isMustTailCall(call)) "MustTail" else if (isTailCall(call)) "Tail" else if (isNoTailCall(call)) "NoTail"
  c(None = 0L, Tail = 1L, MustTail = 2L, NoTail = 3L)[c(kind, "None")[1L]]
}

#' @section Instructions and blocks:
#' `isExceptionalTerminator()` is true of `invoke`, `resume`, `catchswitch`, `catchret` and `cleanupret`.
#' `hasConstantValue()` gives the one value, other than itself, that a phi node takes from every block, or `NULL`.
#' `isUsedInBasicBlock()` tells whether an instruction of `block` has `val` as an operand.
#'
#' @param phi A `PHINode`.
#' @param val A `Value`.
#' @param block A `BasicBlock`.
#' @rdname original
#' @export
isExceptionalTerminator <- function(x, ...) {
  isTerminator(x) && names(getOpcode(x)) %in% c("invoke", "resume", "catchswitch", "catchret", "cleanupret")
}

#' @rdname original
#' @export
hasConstantValue <- function(phi) {
  others <- Filter(function(value) value != phi, unique(incoming_values(phi)))
  if (length(others) == 1L) others[[1L]]
}

#' @rdname original
#' @export
isUsedInBasicBlock <- function(val, block) {
  code <- getBlockInstructions(block)
  any(getAllUsers(val) %in% code)
}
