#' A place to add instructions
#'
#' A builder adds instructions at the end of a block, or before an instruction. `ir$createRet(x)` is short for
#' `createRet(ir, x)`, and so for each function that takes a builder first.
#'
#' Wherever a value is wanted, an R number will do, and takes the type that is needed there. So will a
#' [constant][createConstant] that belongs to no module, and a string where a pointer is wanted. An operand of the wrong
#' type, module or function is an error at once. What needs the whole function, such as a missing terminator, is left to
#' [verifyModule()]. An operation on constants alone may give a constant, not an instruction.
#'
#' @param block A `BasicBlock`. `IRBuilder()` also takes a `Function`, for its last block, or a module or context, for a
#'   builder that has no place yet.
#' @param builder An `IRBuilder`.
#' @param instruction An `Instruction` to insert before, or a `BasicBlock`.
#' @return The builder. `getInsertBlock()` gives a `BasicBlock`, or `NULL` if there is none yet.
#' @examples
#' f <- Function("next", Int32Type, list(x = Int32Type))
#' ir <- IRBuilder(Block(f))
#' ir$createRet(ir$binOp(Add, f$x, 1))
#' getInsertBlock(ir)
#' @family building
#' @aliases IRBuilder-class
#' @exportClass IRBuilder
#' @aliases show,IRBuilder-method
#' @export
IRBuilder <- function(block) {
  builder <- blank_builder
  attr(builder, "ref") <- new.env(parent = emptyenv())
  if (missing(block) || inherits(block, "LLVMContext") || (inherits(block, "Module") && rs_is_live(block))) {
    return(builder)
  }
  if (inherits(block, "Function")) {
    blocks <- rs_blocks(block)
    block <- if (length(blocks) > 0L) blocks[[length(blocks)]] else Block(block)
  }
  setInsertBlock(builder, block)
  builder
}

blank_builder <- setClass("IRBuilder", contains = "RC++Reference", slots = c(ref = "environment"))()

builder_state <- function(builder) {
  if (!inherits(builder, "IRBuilder")) {
    rllvm_abort("argument", "`builder` must be an IRBuilder, not of class ", class(builder)[1L], ".")
  }
  builder@ref
}

# A builder holds only a handle, which goes stale if its block or instruction is erased.
insertion_point <- function(builder) {
  at <- builder_state(builder)$place
  if (is.null(at)) rllvm_abort("argument", "`builder` has no place yet: call setInsertBlock().")
  at
}

# Evaluating an operand may move the builder, so its place is read last.
build <- function(binding, builder, ...) {
  force(builder)
  list(...)
  binding(located(builder), ...)
}

# The place `at`, with the builder's location in the source if it has one.
located <- function(builder, at = insertion_point(builder)) {
  location <- builder_state(builder)$location
  if (is.null(location)) at else list(at, location)
}

#' @rdname IRBuilder
#' @export
setInsertBlock <- function(builder, block) {
  rs_check_place(block)
  assign("place", block, builder_state(builder))
  invisible(builder)
}

#' @rdname IRBuilder
#' @export
setInsertPoint <- function(builder, instruction) setInsertBlock(builder, instruction)

#' @rdname IRBuilder
#' @export
getInsertBlock <- function(builder) {
  if (!is.null(builder_state(builder)$place)) rs_enclosing_block(insertion_point(builder))
}

#' @export
`$.IRBuilder` <- function(x, name) {
  method <- if (name %in% names(getNamespaceInfo(topenv(), "exports"))) get(name, topenv())
  if (!is.function(method)) rllvm_abort("argument", "An IRBuilder has no function `", name, "`.")
  function(...) method(x, ...)
}

#' @export
as.character.IRBuilder <- function(x, ...) {
  at <- x@ref$place
  if (is.null(at) || !rs_is_live(at)) return("with no place")
  if (inherits(at, "Instruction")) return(paste("before", trimws(as.character(at))))
  paste("at the end of a block of", getName(getParent(at)))
}

#' @export
print.IRBuilder <- function(x, ...) print_summary(x, as.character(x))

setMethod("show", "IRBuilder", function(object) print.IRBuilder(object))

setAs("IRBuilder", "BasicBlock", function(from) rs_enclosing_block(insertion_point(from)))
setAs("IRBuilder", "Function", function(from) rs_enclosing_function(insertion_point(from)))
setAs("IRBuilder", "Module", function(from) rs_enclosing_module(insertion_point(from)))

# Gives `value`, which is new, once `finish` has succeeded. A refused call leaves nothing behind in the module.
finish_or_erase <- function(value, finish) {
  force(value)
  on.exit(rs_erase(value))
  force(finish)
  on.exit()
  value
}
