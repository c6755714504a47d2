#' Split blocks, copy instructions and change operands
#'
#' With the [other edits][eraseFromParent], these are what a pass needs. `vignette("building-and-running")` has one.
#'
#' `splitBasicBlock()` moves an instruction and all that follow it to a new block, and ends the old block with a branch
#' there. Phi nodes that named the old block then name the new one. A builder at the end of the old block stays there.
#'
#' `cloneInstruction()` inserts a copy that has the same operands, flags and metadata. [clone()] gives a copy that is in
#' no block yet, for [insertBefore()].
#'
#' @param inst An `Instruction`.
#' @param id The name of the new block or value.
#' @param to Where the copy goes, in the same function: before an `Instruction`, at the end of a `BasicBlock`, or at an
#'   [IRBuilder()].
#' @param index For `setOperand()`, a position from 1, as for [getOperand()]. For `setIncomingBlock()`, a position
#'   from 0, as for [getIncomingBlock()].
#' @param value A value of the operand's type, or an R number. The constants that select a struct's field or a switch's
#'   case cannot be changed.
#' @param phi A `PHINode`.
#' @param block A `BasicBlock`. `removeIncoming()` removes one edge from it.
#' @return The new block or instruction. The rest give their first argument, invisibly.
#' @examples
#' f <- parseIR("define i32 @f(i32 %x) {\n %y = mul i32 %x, 2\n ret i32 %y\n}")$f
#' code <- getInstructions(f)
#' again <- cloneInstruction(code[[1]], code[[2]], "z")
#' setOperand(again, 1, code[[1]])
#' setOperand(code[[2]], 1, again)
#' splitBasicBlock(again, "rest")
#' llvmDump(f)
#' @family building
#' @export
splitBasicBlock <- function(inst, id = character()) rs_split_block(inst, id)

#' @rdname splitBasicBlock
#' @export
cloneInstruction <- function(inst, to = inst, id = character()) {
  if (inherits(to, "IRBuilder")) build(rs_build_copy, to, inst, id) else rs_build_copy(to, inst, id)
}

detached_clone <- function(inst) {
  copy <- cloneInstruction(inst)
  finish_or_erase(copy, removeFromParent(copy))
}

#' @rdname splitBasicBlock
#' @export
setOperand <- function(inst, index, value) after_edit(inst, rs_set_operand(inst, index, value))

#' @rdname splitBasicBlock
#' @export
setIncomingBlock <- function(phi, index, block) after_edit(phi, rs_set_incoming_block(phi, index, block))

#' @rdname splitBasicBlock
#' @export
removeIncoming <- function(phi, block) after_edit(phi, rs_remove_incoming(phi, block))
