#' The parameters, blocks and instructions of a function
#'
#' @param fun A `Function`.
#' @param x A `Module`, `Function` or `BasicBlock`.
#' @param block A `BasicBlock`.
#' @param addNames Whether to name the list.
#' @param debug Whether to include calls to `llvm.dbg.*`. LLVM now keeps debug records apart from instructions, so
#'   these are rare.
#' @param cast,... Ignored.
#' @return `getParameters()` gives a `ParameterList` and `getBlocks()` a `BasicBlockList`. Both are lists, in which an
#'   unnamed value has the name `""`. A function that is only declared has no blocks. Instructions come as a plain
#'   list. `getLandingPadInst()` gives `NULL` unless the block starts with a `landingpad`.
#' @examples
#' f <- parseIR("define i32 @twice(i32 %x) { entry: %y = add i32 %x, %x ret i32 %y }")$twice
#' getParameters(f)
#' getBlocks(f)
#' getInstructions(f)
#' getFirstNonPHI(getEntryBlock(f))
#' @eval class_tags(c("BasicBlockList", "ParameterList"))
#' @export
getBlocks <- function(x, ...) classed_list(rs_blocks(x), block_list_class)

block_list_class <- setClass("BasicBlockList", contains = "list")@className
parameter_list_class <- setClass("ParameterList", contains = "list")@className

# What `new()` gives, in a fraction of its time.
classed_list <- function(elements, class) {
  attr(elements, "class") <- class
  asS4(elements, complete = FALSE)
}

#' @rdname getBlocks
#' @export
getParameters <- function(fun, addNames = TRUE, ...) {
  classed_list(rs_function_parameters(fun, addNames), parameter_list_class)
}

#' @rdname getBlocks
#' @export
getEntryBlock <- function(fun) rs_entry_block(fun)

#' @rdname getBlocks
#' @export
getInstructions <- function(x, debug = TRUE, ...) rs_instructions(x, debug)

#' @rdname getBlocks
#' @export
getInstructionCount <- function(x, ...) rs_instruction_count(x)

#' @rdname getBlocks
#' @export
getBlockInstructions <- function(block, cast = FALSE) rs_block_instructions(block)

#' @rdname getBlocks
#' @export
getFirstNonPHI <- function(block) rs_first_non_phi(block)

#' @rdname getBlocks
#' @export
getLandingPadInst <- function(block, ...) {
  first <- getFirstNonPHI(block)
  if (is(first, "LandingPadInst")) first
}

#' @rdname getBlocks
#' @export
isLandingPad <- function(block) !is.null(getLandingPadInst(block))
