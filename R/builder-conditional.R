#' Build an `if`
#'
#' Makes the blocks and branches of a choice. Each arm is R code that builds instructions, and is evaluated with the
#' builder in that arm's block. An arm that does not end its block, as a return does, goes on to the block where they
#' join, and the builder is left there. If an arm fails, what has been built so far stays.
#'
#' @param builder An [IRBuilder()] at the end of a block that has no terminator.
#' @param cond An `i1`.
#' @param then,otherwise The code of each arm.
#' @param likely Whether `cond` is nearly always true, or nearly always false, or `NA` if that is not known.
#' @return The block where the arms join, invisibly. It needs a terminator even if neither reaches it.
#' @examples
#' s <- simpleFunction("inverse", DoubleType, x = DoubleType)
#' createIf(s$ir, createFCmp(s$ir, FCMP_OEQ, s$params$x, 0), createRet(s$ir, NA_real_), likely = FALSE)
#' createRet(s$ir, binOp(s$ir, FDiv, 1, s$params$x))
#' sapply(c(0, 4), makeRFunction(s$fun))
#' @family building
#' @export
createIf <- function(builder, cond, then, otherwise, likely = NA) {
  force(cond)
  if (!is_single_na(likely)) validate_boolean(likely)
  is_open <- function(at = insertion_point(builder)) inherits(at, "BasicBlock") && is.null(getTerminator(at))
  if (!is_open()) rllvm_abort("argument", "`builder` must be at the end of a block that has no terminator.")
  # The condition is checked before any block is made.
  start <- getInsertBlock(builder)
  branch <- createCondBr(builder, cond, start, start)
  to <- Block(getParent(start), c("then", if (!missing(otherwise)) "else", "endif"))
  setOperand(branch, 3L, to[[1L]])
  setOperand(branch, 2L, to[[2L]])
  if (!is.na(likely)) setMetadata(branch, "prof", c(list("branch_weights"), if (likely) c(2000L, 1L) else c(1L, 2000L)))
  arm <- function(block, code) {
    setInsertBlock(builder, block)
    force(code)
    if (is_open()) createBr(builder, to$endif)
  }
  arm(to$then, then)
  if (!missing(otherwise)) arm(to$`else`, otherwise)
  setInsertBlock(builder, to$endif)
  invisible(to$endif)
}
