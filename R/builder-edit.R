#' Edit IR
#'
#' These change parsed and built code alike, in place. Nothing can be erased or removed while something else uses it.
#' Whether each value still comes before its uses is left to [verifyModule()].
#'
#' `removeFromParent()` takes an instruction out of its block, to be inserted elsewhere. Until then its operands read
#' as `poison`. An instruction that is in a block can be moved directly, within its function.
#'
#' @param x An `Instruction`, a `BasicBlock`, a `Function` or a `GlobalVariable`. Its handles become stale.
#' @param delete If `FALSE`, an instruction is only removed. Anything else is always deleted.
#' @param inst,user An `Instruction`. `removeFromParent()` deletes anything else.
#' @param to For `replaceUsesOfWith()`, the new operand. Otherwise the `Instruction` to go before or after.
#' @param block A `BasicBlock`.
#' @param val,from The value to replace.
#' @param other A value of the same type, or an R number. For a global, another of its class.
#' @param obj For `setName()`, a `Value` or a `Module`. For `setCalledFunction()`, a call.
#' @param name The new name. If it is taken, LLVM adds a suffix.
#' @param fun A `Function` with the call's signature.
#' @param check,... Ignored.
#' @return The first argument, invisibly, or `NULL` if it was deleted. `replaceUsesOfWith()` tells whether `from` was an
#'   operand.
#' @examples
#' f <- parseIR("define i32 @f(i32 %x) {\n %y = mul i32 %x, 2\n ret i32 %y\n}")$f
#' product <- getInstructions(f)[[1]]
#' replaceAllUsesWith(product, binOp(IRBuilder(product), Shl, f$x, 1))
#' eraseFromParent(product)
#' f
#' @family building
#' @export
eraseFromParent <- function(x, delete = TRUE, ...) {
  if (validate_boolean(delete) || !inherits(x, "Instruction")) invisible(rs_erase(x)) else after_edit(x, rs_detach(x))
}

after_edit <- function(x, edit) {
  force(edit)
  invisible(x)
}

#' @rdname eraseFromParent
#' @export
removeFromParent <- function(inst, ...) eraseFromParent(inst, delete = FALSE)

#' @rdname eraseFromParent
#' @export
insertBefore <- function(inst, to) after_edit(inst, rs_move_before(inst, to))

#' @rdname eraseFromParent
#' @export
moveBefore <- insertBefore

#' @rdname eraseFromParent
#' @export
insertAfter <- function(inst, to) after_edit(inst, rs_move_after(inst, to))

#' @rdname eraseFromParent
#' @export
insertAtEnd <- function(inst, block) after_edit(inst, rs_move_to_end(inst, block))

#' @rdname eraseFromParent
#' @export
replaceAllUsesWith <- function(val, other) after_edit(val, rs_replace_all_uses(val, other))

#' @rdname eraseFromParent
#' @export
replaceUsesOfWith <- function(user, to, from) invisible(rs_replace_operand(user, from, to))

#' @rdname eraseFromParent
#' @export
setCalledFunction <- function(obj, fun, check = FALSE) after_edit(obj, rs_set_callee(obj, fun))

#' @rdname eraseFromParent
#' @export
setName <- function(obj, name, ...) after_edit(obj, rs_set_name(obj, name))
