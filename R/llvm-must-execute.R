#' The instructions that run whenever one does
#'
#' These functions query LLVM's `MustBeExecutedContextExplorer`. The *context* of an instruction is the instruction
#' itself, those that must have run before it, and those that must run after it, all within its function.
#'
#' An instruction that is left out may still always run. Going forward, LLVM stops at a call that might throw or not
#' return, which is any call without the attributes `nounwind` and `willreturn`, and at a loop that might not end.
#' The module must be valid, and is not changed.
#'
#' @param inst,point An `Instruction`.
#' @param block A `BasicBlock`.
#' @param interBlock Whether to look beyond the instruction's own block.
#' @param forward,backward Whether to look at what runs after it, and at what runs before it.
#' @param predicate A function of an `Instruction` that gives `TRUE` or `FALSE`.
#' @return
#' * `mustExecute()` gives a list with each instruction of the context once: `inst`, then those after it, then those
#'   before it, nearest first.
#' * `findInContextOf()` tells whether `inst` is in the context of `point`.
#' * `checkForAllContext()` tells whether `predicate` holds throughout the context of `point`. It stops at the first
#'   `FALSE`.
#' * `getMustBeExecutedNextInstruction()` and `getMustBeExecutedPrevInstruction()` give the nearest instruction that
#'   must run after or before `inst`, or `NULL`.
#' * `findForwardJoinPoint()` gives the block at which the paths that leave `block` are sure to meet, and
#'   `findBackwardJoinPoint()` the last block that all paths to `block` share. Both give `NULL` if LLVM finds none.
#' @family LLVM's analyses
#' @examples
#' f <- parseIR("
#'   define i32 @f(i1 %flag, i32 %x) {
#'   entry:
#'     %always = add i32 %x, 1
#'     br i1 %flag, label %then, label %join
#'   then:
#'     %sometimes = mul i32 %always, 2
#'     br label %join
#'   join:
#'     ret i32 %always
#'   }")$f
#' b <- getBlocks(f)
#' always <- b$entry[[1]]
#' sometimes <- b$then[[1]]
#'
#' mustExecute(always)
#' findInContextOf(always, sometimes)
#' checkForAllContext(always, function(i) getName(getParent(i)) != "then")
#' getMustBeExecutedNextInstruction(getTerminator(b$entry))
#' getName(findForwardJoinPoint(b$entry))
#' @export
mustExecute <- function(inst, interBlock = TRUE, forward = TRUE, backward = TRUE) {
  rs_must_execute(inst, interBlock, forward, backward)
}

#' @rdname mustExecute
#' @export
findInContextOf <- function(inst, point, interBlock = TRUE, forward = TRUE, backward = TRUE) {
  rs_in_context(inst, point, interBlock, forward, backward)
}

#' @rdname mustExecute
#' @export
checkForAllContext <- function(point, predicate, interBlock = TRUE, forward = TRUE, backward = TRUE) {
  if (!is.function(predicate)) rllvm_abort("argument", "`predicate` must be a function.")
  for (instruction in rs_context_of(point, interBlock, forward, backward)) {
    holds <- predicate(instruction)
    if (isFALSE(holds)) return(FALSE)
    if (!isTRUE(holds)) rllvm_abort("argument", "`predicate` must return TRUE or FALSE.")
  }
  TRUE
}

#' @rdname mustExecute
#' @export
getMustBeExecutedNextInstruction <- function(inst, interBlock = TRUE) { # nolint: object_length_linter.
  rs_must_execute_next(inst, interBlock)
}

#' @rdname mustExecute
#' @export
getMustBeExecutedPrevInstruction <- function(inst, interBlock = TRUE) { # nolint: object_length_linter.
  rs_must_execute_previous(inst, interBlock)
}

#' @rdname mustExecute
#' @export
findForwardJoinPoint <- function(block) rs_forward_join_point(block)

#' @rdname mustExecute
#' @export
findBackwardJoinPoint <- function(block) rs_backward_join_point(block)
