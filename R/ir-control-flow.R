#' The edges between blocks
#'
#' @param x A `BasicBlock` or its terminator. Predecessors need a block, and `getNormalDest()` and `getUnwindDest()`
#'   an `InvokeInst`.
#' @param block A `BasicBlock`.
#' @param notSelf Whether to leave out the block itself, if it loops.
#' @param ... For `getSuccessor()`, which successor, from 1.
#' @param genericClass Ignored.
#' @return `getSuccessors()` and `getPredecessors()` give a list with a block for each edge. A branch has its true
#'   block first, and a switch its default. `getPredecessor()`, and `getSuccessor()` without an index, give the only
#'   such block, or `NULL` if there is not exactly one. `getTerminator()` gives `NULL` for an unfinished block.
#' @family control flow
#' @examples
#' f <- parseIR("define void @f(i1 %c) {
#'   entry: br i1 %c, label %yes, label %end
#'   yes: br label %end
#'   end: ret void
#' }")$f
#' b <- getBlocks(f)
#' sapply(getSuccessors(b$entry), getName)
#' sapply(getPredecessors(b$end), getName)
#' getSuccessor(getTerminator(b$entry), 2)
#' @export
getSuccessors <- function(x, ...) rs_successors(x)

#' @rdname getSuccessors
#' @export
getSuccessor <- function(x, ...) if (...length() > 0L) rs_successor_at(x, ..1) else only_block(getSuccessors(x))

#' @rdname getSuccessors
#' @export
getNumSuccessors <- function(x) length(getSuccessors(x))

#' @rdname getSuccessors
#' @export
getPredecessors <- function(x, notSelf = FALSE, ...) rs_predecessors(x, notSelf)

#' @rdname getSuccessors
#' @export
getPredecessor <- function(x, ...) only_block(getPredecessors(x))

#' @rdname getSuccessors
#' @export
getTerminator <- function(block, genericClass = FALSE) rs_terminator(block)

#' @rdname getSuccessors
#' @export
getNormalDest <- function(x) rs_invoke_successors(x)[[1L]]

#' @rdname getSuccessors
#' @export
getUnwindDest <- function(x) rs_invoke_successors(x)[[2L]]

only_block <- function(blocks) {
  if (length(blocks) > 0L && all(blocks == blocks[[1L]])) blocks[[1L]]
}

#' What a branch or switch decides by
#'
#' @param x For `isConditional()` a `BranchInst`, and for `getCases()` a `SwitchInst`. `getCondition()` takes a
#'   conditional branch, a switch or a select.
#' @return `getCondition()` gives a value. `getCases()` gives a list of `values` (`ConstantInt`s), the parallel
#'   `blocks` that they lead to, and the `default` block.
#' @family control flow
#' @examples
#' f <- parseIR("define void @f(i32 %n) { switch i32 %n, label %other [i32 13, label %int]
#'   int: ret void
#'   other: ret void }")$f
#' choice <- getTerminator(getEntryBlock(f))
#' getCondition(choice)
#' getCases(choice)
#' @export
getCondition <- function(x) rs_condition(x)

#' @rdname getCondition
#' @export
isConditional <- function(x) rs_is_conditional(x)

#' @rdname getCondition
#' @export
getCases <- function(x) {
  values <- rs_case_values(x)
  targets <- getSuccessors(x)
  list(values = values, blocks = targets[-1L], default = targets[[1L]])
}

#' The values that a phi node takes, and the blocks that they come from
#'
#' @param phi A `PHINode`.
#' @param index A position among the incoming blocks. It counts **from 0**, as in LLVM.
#' @param block A `BasicBlock`.
#' @return `blocks()` and `incoming_values()` give parallel lists. `getBasicBlockIndex()` counts from 0, and gives -1 if
#'   no value comes from `block`.
#' @family control flow
#' @examples
#' f <- parseIR("define i32 @f(i1 %c) { entry: br i1 %c, label %yes, label %end
#'   yes: br label %end
#'   end: %r = phi i32 [1, %yes], [0, %entry] ret i32 %r }")$f
#' phi <- getBlocks(f)$end[[1]]
#' sapply(blocks(phi), getName)
#' incoming_values(phi)
#' getIncomingValueForBlock(phi, getIncomingBlock(phi, 0))
#' getBasicBlockIndex(phi, getEntryBlock(f))
#' @export
blocks <- function(phi) rs_phi_blocks(phi)

#' @rdname blocks
#' @export
incoming_values <- function(phi) rs_phi_values(phi)

#' @rdname blocks
#' @export
getIncomingBlock <- function(phi, index) rs_phi_block_at(phi, index)

#' @rdname blocks
#' @export
getBasicBlockIndex <- function(phi, block) rs_phi_block_index(phi, block)

#' @rdname blocks
#' @export
getIncomingValueForBlock <- function(phi, block) rs_phi_value_from(phi, block)
