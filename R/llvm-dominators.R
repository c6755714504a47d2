#' Dominators and post-dominators
#'
#' `a` *dominates* `b` if every path from the function's entry to `b` passes `a`. It *post-dominates* `b` if every path
#' from `b` to an exit passes `a`. Each holds of a block or instruction and itself, and of a block and its instructions.
#' As in LLVM, everything dominates a block that cannot be reached. Only branches count: a call that might not return
#' ends no path.
#'
#' A tree is good until its module is edited. After that, using it is an `rllvm_stale_handle_error`.
#'
#' @param fun A `Function` with a body, in a valid module.
#' @param x,y,z A tree and two blocks or instructions, to ask whether `y` dominates `z` in that tree. Or two blocks or
#'   instructions, to ask whether `x` dominates `y`.
#' @param tree A tree of either kind.
#' @param block A `BasicBlock`.
#' @param ... Ignored.
#' @return `getIDom()` gives the block's parent in the tree, or `NULL` if it has none. A tree is also a
#'   [graph][toDot()], with an edge from each parent to each child.
#' @family control flow
#' @examples
#' f <- parseIR("define void @f(i1 %c) {
#'   entry: br i1 %c, label %yes, label %end
#'   yes: br label %end
#'   end: ret void
#' }")$f
#' b <- getBlocks(f)
#' tree <- DominatorTree(f)
#' dominates(tree, b$yes, b$end)
#' postDominates(b$end, b$yes)
#' getName(getIDom(tree, b$end))
#' as.data.frame(PostDominatorTree(f))
#' @export
DominatorTree <- function(fun, ...) new_snapshot(fun, c("DominatorTree", "LLVMGraph"))

#' @rdname DominatorTree
#' @export
PostDominatorTree <- function(fun, ...) new_snapshot(fun, c("PostDominatorTree", "LLVMGraph"))

#' @rdname DominatorTree
#' @export
dominates <- function(x, y, z, ...) {
  if (missing(z)) return(dominates_directly(x, y, FALSE))
  rs_dominates(snapshot_function(x, tree_classes), is_post_tree(x), y, z)
}

#' @rdname DominatorTree
#' @export
postDominates <- function(x, y, z, ...) {
  if (missing(z)) dominates_directly(x, y, TRUE) else rs_dominates(snapshot_function(x, tree_classes), TRUE, y, z)
}

#' @rdname DominatorTree
#' @export
getIDom <- function(tree, block) {
  rs_immediate_dominator(snapshot_function(tree, tree_classes), is_post_tree(tree), block)
}

tree_classes <- c("DominatorTree", "PostDominatorTree")

is_post_tree <- function(x) inherits(x, "PostDominatorTree")

dominates_directly <- function(x, y, post) {
  if (!inherits(x, c("BasicBlock", "Instruction"))) abort_class("x", c("BasicBlock", "Instruction"), x)
  rs_dominates(rs_enclosing_function(x), post, x, y)
}
