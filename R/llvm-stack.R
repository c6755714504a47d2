#' The stack frame of a function
#'
#' Runs code generation on a copy of `f`, as far as the insertion of its prologue and epilogue.
#'
#' A *call frame* is the stack space for the arguments of one call. It may open in one machine block and close in
#' another, as when a loop copies a large struct that is passed by value. Blocks are visited depth first: each starts
#' with what its predecessor left open, and an unreachable one starts from zero.
#'
#' @param f A `Function` with a body.
#' @inheritParams getAssemblyCode
#' @return A list of class `StackFrame`. All sizes are in bytes.
#'
#' * `routine` and `triple` say what was compiled.
#' * `size` is what the prologue allocates. It leaves out a return address that the call pushes, and the red zone
#'   beyond the stack pointer, which a function that calls nothing may use.
#' * `objects` is a data frame of `name`, `kind`, `size`, `offset` (from the stack pointer before the call) and
#'   `alignment`. The kinds are `"local"`, `"spill"`, `"saved"` (a register of the caller), `"fixed"` (placed by the
#'   calling convention, as arguments are) and `"dynamic"` (sized at run time, so that `size` and `offset` are `NA`).
#' * `blocks` is a data frame with a row for each machine block: the `name` of its IR block, whether it is `reachable`,
#'   the call frame open at its start and end (`entryAdjustment`, `exitAdjustment`), LLVM's own figure for the start
#'   (`recorded`), and the row numbers of its `successors`.
#' * `problems` is a data frame of `block`, `kind` and `message`, with a row for each call frame that is `"unpaired"`,
#'   or `"conflicting"` between two ways into a block.
#' @examples
#' m <- compileIR(text = "void fill(double *); void f(void) { double work[100]; fill(work); }")
#' stackFrame(m$f)
#' @family code generation
#' @export
stackFrame <- function(f, triple = NULL, cpu = NULL, level = 2L) {
  frame <- rs_stack_frame(f, machine_parts(triple, cpu), level)
  tables <- c("objects", "blocks", "problems")
  frame[tables] <- lapply(frame[tables], list2DF)
  structure(frame, class = "StackFrame")
}

#' @export
print.StackFrame <- function(x, ...) {
  size <- format(x$size, scientific = FALSE)
  cat("Stack frame of ", plain_text(x$routine), " on ", plain_text(x$triple), ": ", size, " bytes\n", sep = "")
  if (nrow(x$objects)) print(x$objects, ...)
  open <- x$blocks$entryAdjustment != 0 | x$blocks$exitAdjustment != 0
  if (any(open)) {
    cat("Call frames that cross blocks:\n")
    print(x$blocks[open, c("name", "entryAdjustment", "exitAdjustment")], ...)
  }
  writeLines(sprintf("Block %d %s.", x$problems$block, x$problems$message))
  invisible(x)
}

#' How much C stack each routine needs
#'
#' Adds up stack frames along the deepest chain of calls. When R says "C stack usage is too close to the limit", look
#' for a `depth` near `Cstack_info()[["size"]]`, and at the routines that are `recursive` or `dynamic`.
#'
#' The frames are those of the IR as it is. For figures like those of an installed package, compile with
#' `optimize = 2`. A tail call counts as an ordinary call, and what inline assembly does to the stack is not seen.
#'
#' @param module A `Module`, or anything else that [inferSignatures()] accepts.
#' @inheritParams getAssemblyCode
#' @return A data frame with a row for each function that is defined, deepest first. `depth` is an upper bound if
#'   `recursive`, `dynamic` and `unknown` are all `FALSE`, and otherwise covers the part that is known.
#'
#' | Column | Meaning |
#' |---|---|
#' | `routine` | The function's name. |
#' | `frame` | Its own bytes: its [stackFrame()], return address, red zone, padding and the arguments that it pushes. |
#' | `depth` | The bytes that it and its callees need. Routines that call each other in a cycle count once each. |
#' | `via` | The next routine on the deepest chain, beyond any such cycle, or `NA`. |
#' | `recursive` | It may reach a cycle of calls. |
#' | `dynamic` | It may reach a variable-length array or `alloca()`. |
#' | `unknown` | It may reach a call through a pointer, or to a function outside the module. |
#' | `unknownCallees` | A list of the unknown functions that it calls itself. `NA` is a call through a pointer. |
#' @examples
#' stackUsage(compileIR(text = "
#'   int leaf(int i) { volatile char buffer[4096]; return buffer[i] = 1; }
#'   int walk(int n) { return n ? walk(n - 1) + leaf(n) : 0; }
#' "))
#' @family code generation
#' @export
stackUsage <- function(module, triple = NULL, cpu = NULL, level = 2L) {
  usage <- rs_stack_usage(as_module(module), machine_parts(triple, cpu), level)
  list2DF(lapply(usage, `[`, order(usage$depth, decreasing = TRUE)))
}
