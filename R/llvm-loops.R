#' The loops of a function
#'
#' These are LLVM's *natural* loops: cycles that are entered only through one block, the header. A cycle that a `goto`
#' enters in the middle is not one. Loops are good until their module is edited. After that, using them is an
#' `rllvm_stale_handle_error`. A function whose loops nest more than 256 deep is refused.
#'
#' @param fun A `Function` with a body, in a valid module.
#' @param x,loopInfo Such a function, or its `LoopInfo`.
#' @param toplevel Whether to leave out the loops that are inside others.
#' @param loop A `Loop`. With a `block`, `getLoopDepth()` takes a `LoopInfo` too.
#' @param block A `BasicBlock` or an instruction.
#' @param row.names,optional,... Ignored.
#' @return `loopAnalysis()` and `getLoopInfo()` give a `LoopInfo`. `getLoops()` and `subLoops()` give a list of `Loop`s;
#'   `getLoops()` has them in the order of their headers. `getLoopFor()` gives the innermost loop around a block, and
#'   `getParentLoop()` the one around a loop, or `NULL`. An outermost loop has depth 1, and a block outside loops 0.
#'
#'   `as.data.frame()` has a row for each loop: its `header`, source `line`, `depth` and number of `blocks`; `trips` and
#'   `maxTrips`, as from [getTripCount()]; and `backEdges`, a formula for one less than the trip count.
#' @family loops
#' @examples
#' f <- compileIR(text = "void step(int, int);
#'   void f(int n) {
#'     for (int i = 0; i < n; i++) for (int j = 0; j < 500; j++) step(i, j);
#'   }", optimize = 1)$f
#' info <- loopAnalysis(f)
#' info
#' outer <- getLoops(info, toplevel = TRUE)[[1]]
#' inner <- subLoops(outer)[[1]]
#' getLoopDepth(inner)
#' identical(getParentLoop(getLoopFor(info, getHeader(inner))), outer)
#' @export
loopAnalysis <- function(fun) new_snapshot(fun, "LoopInfo")

#' @rdname loopAnalysis
#' @export
getLoopInfo <- function(x, ...) {
  loopAnalysis(if (inherits(x, "Function")) x else snapshot_function(x, c("Function", "LoopInfo", "Loop")))
}

#' @rdname loopAnalysis
#' @export
getLoops <- function(x, toplevel = FALSE, ...) {
  info <- getLoopInfo(x)
  loops <- lapply(rs_loop_headers(info$fun), new_loop, info)
  if (validate_boolean(toplevel)) Filter(function(loop) getLoopDepth(loop) == 1L, loops) else loops
}

#' @rdname loopAnalysis
#' @export
getLoopFor <- function(loopInfo, block) {
  info <- getLoopInfo(loopInfo)
  new_loop(rs_loop_header_for(info$fun, block), info)
}

#' @rdname loopAnalysis
#' @export
getLoopDepth <- function(loop, block = NULL, ...) {
  rs_loop_depth(getLoopInfo(loop)$fun, if (is.null(block)) loop_header(loop) else block)
}

#' @rdname loopAnalysis
#' @export
subLoops <- function(loop) lapply(loop_part(loop, "children"), new_loop, loop)

#' @rdname loopAnalysis
#' @export
getParentLoop <- function(loop) new_loop(only_block(loop_part(loop, "parent")), loop)

#' @rdname loopAnalysis
#' @export
as.data.frame.LoopInfo <- function(x, row.names = NULL, optional = FALSE, ...) loop_table(getLoops(x), x$fun)

#' @export
print.LoopInfo <- function(x, ...) {
  print_snapshot(x, function() {
    loops <- as.data.frame(x)
    cat("<LoopInfo> ", plain_text(getName(x$fun)), ": ", count_of(nrow(loops), "loop"), "\n", sep = "")
    if (nrow(loops) > 0L) print(loops, ...)
  })
}

#' @export
print.Loop <- function(x, ...) {
  print_snapshot(x, function() {
    loop <- loop_table(list(x), snapshot_function(x, "Loop"))
    cat("<Loop> in ", plain_text(getName(x$fun)), "\n", sep = "")
    print(loop, row.names = FALSE)
  })
}

new_loop <- function(header, within) {
  if (!is.null(header)) structure(list(fun = within$fun, edits = within$edits, header = header), class = "Loop")
}

loop_header <- function(loop) {
  snapshot_function(loop, "Loop")
  loop$header
}

loop_part <- function(loop, part) rs_loop_part(loop_header(loop), part)

loop_table <- function(loops, fun) {
  headers <- lapply(loops, loop_header)
  trips <- lapply(headers, rs_loop_trips)
  data.frame(
    header = block_names(fun)[match(headers, getBlocks(fun))],
    line = getLocation(headers)$line,
    depth = vapply(loops, getLoopDepth, 0L),
    blocks = vapply(loops, numBlocks, 0L),
    trips = vapply(trips, `[[`, 0, "exact"),
    maxTrips = vapply(trips, `[[`, 0, "most"),
    backEdges = vapply(trips, `[[`, "", "backEdges")
  )
}

#' The blocks and shape of a loop
#'
#' | Function | Gives |
#' |---|---|
#' | `getHeader()` | The block through which the loop is entered. |
#' | `getLoopBlocks()`, `numBlocks()` | Its blocks, header first, with those of inner loops; and their number. |
#' | `getLatches()`, `numBackEdges()` | The blocks that branch back to the header, one an edge; and their number. |
#' | `latch()` | The only latch, or `NULL`. |
#' | `getExitingBlocks()`, `getExitBlocks()` | The blocks inside that branch out, and those outside that they reach. |
#' | `getExitEdges()` | Each edge out of the loop, as a list of the blocks `from` and `to`. |
#' | `preHeader()` | The only block that enters the loop, provided that it goes nowhere else; or `NULL`. |
#' | `getIncomingAndBackEdge()` | The `incoming` and the `backEdge` block, if there is one of each; or `NULL`. |
#' | `getGuardBranch()`, `isGuarded()` | The branch around a simplified, rotated loop, or `NULL`; and if one does. |
#' | `isLoopSimplifyForm()` | Whether it has a preheader, one latch, and exit blocks that only it reaches. |
#' | `isRotatedForm()` | Whether its latch is exiting, as in a do-while loop. |
#' | `isAnnotatedParallel()` | Whether metadata says that its iterations are independent. |
#' | `isLatch()`, `isExiting()` | Whether `block` is one of those. |
#' | `isLoopInvariant()` | Whether `val` is defined outside the loop. |
#' | `hasLoopInvariantOperands()` | Whether all the operands of the instruction `val` are. |
#'
#' @param x,loop A `Loop`, from [getLoops()]. `getLoopBlocks()` also takes the result of `getIncomingAndBackEdge()`.
#' @param block A `BasicBlock`.
#' @param val A `Value`.
#' @param ... Ignored.
#' @return See the table.
#' @family loops
#' @examples
#' f <- compileIR(text = "void step(int); void f(int n) { for (int i = 0; i < n; i++) step(i); }")$f
#' loop <- getLoops(f)[[1]]
#' sapply(getLoopBlocks(loop), getName)
#' isExiting(loop, getHeader(loop))
#' isRotatedForm(loop)
#' isLoopInvariant(loop, f$n)
#' @export
getHeader <- function(x, ...) loop_header(x)

#' @rdname getHeader
#' @export
getLoopBlocks <- function(x, ...) {
  loop_part(if (is.list(x) && identical(names(x), c("incoming", "backEdge"))) loop_between(x) else x, "blocks")
}

loop_between <- function(ends) {
  loops <- getLoops(rs_enclosing_function(ends$backEdge))
  Find(function(loop) identical(getIncomingAndBackEdge(loop), ends), loops)
}

#' @rdname getHeader
#' @export
numBlocks <- function(x, ...) length(getLoopBlocks(x))

#' @rdname getHeader
#' @export
getLatches <- function(loop) loop_part(loop, "latches")

#' @rdname getHeader
#' @export
numBackEdges <- function(loop) length(getLatches(loop))

#' @rdname getHeader
#' @export
latch <- function(loop) only_block(getLatches(loop))

#' @rdname getHeader
#' @export
getExitingBlocks <- function(loop) loop_part(loop, "exiting")

#' @rdname getHeader
#' @export
getExitBlocks <- function(loop) loop_part(loop, "exits")

#' @rdname getHeader
#' @export
getExitEdges <- function(loop) {
  edges_from <- function(from) {
    outside <- Filter(function(to) isLoopInvariant(loop, to), getSuccessors(from))
    lapply(unname(outside), function(to) list(from = from, to = to))
  }
  do.call(c, c(list(list()), lapply(unname(getExitingBlocks(loop)), edges_from)))
}

#' @rdname getHeader
#' @export
preHeader <- function(loop) only_block(loop_part(loop, "preheader"))

#' @rdname getHeader
#' @export
getIncomingAndBackEdge <- function(loop) {
  ends <- list(incoming = only_block(loop_part(loop, "entering")), backEdge = latch(loop))
  if (!is.null(ends$incoming) && !is.null(ends$backEdge)) ends
}

#' @rdname getHeader
#' @export
getGuardBranch <- function(loop) Find(Negate(is.null), loop_part(loop, "guard"))

#' @rdname getHeader
#' @export
isGuarded <- function(loop) !is.null(getGuardBranch(loop))

#' @rdname getHeader
#' @export
isLoopSimplifyForm <- function(loop) rs_loop_has(loop_header(loop), "simplified")

#' @rdname getHeader
#' @export
isRotatedForm <- function(loop) rs_loop_has(loop_header(loop), "rotated")

#' @rdname getHeader
#' @export
isAnnotatedParallel <- function(loop) rs_loop_has(loop_header(loop), "parallel")

#' @rdname getHeader
#' @export
isLatch <- function(loop, block) is_loop_part(loop, "latches", block)

#' @rdname getHeader
#' @export
isExiting <- function(loop, block) is_loop_part(loop, "exiting", block)

#' @rdname getHeader
#' @export
isLoopInvariant <- function(loop, val) rs_loop_invariant(loop_header(loop), val)

#' @rdname getHeader
#' @export
hasLoopInvariantOperands <- function(loop, val) {
  header <- loop_header(loop)
  if (!inherits(val, "Instruction")) abort_class("val", "Instruction", val)
  all(vapply(val[], rs_loop_invariant, NA, header = header))
}

is_loop_part <- function(loop, part, block) {
  if (!inherits(block, "BasicBlock")) abort_class("block", "BasicBlock", block)
  !isLoopInvariant(loop, block) && list(block) %in% loop_part(loop, part)
}

#' Induction variables, bounds and trip counts
#'
#' These come from LLVM's scalar evolution, which follows registers and not memory. clang's `-O0` output keeps its
#' counters in memory, so compile with `optimize = 1`, or run the pass `mem2reg` first. Its time grows with the cube of
#' the number of loops, so in a function with more than 250 loops every bound and count is unknown.
#'
#' @param x,loop A `Loop`, from [getLoops()].
#' @param max Whether to give an upper bound rather than the exact count.
#' @param y If it is given, the bounds also answer to the [original's][original] names and numbers.
#' @param se,... Ignored.
#' @return `getInductionVariable()` gives the `PHINode` that moves by a fixed step and that every iteration compares
#'   with a fixed limit to decide whether to go on, or `NULL`. `getBounds()` gives `NULL` too, or a list:
#'
#'   | Element | Meaning |
#'   |---|---|
#'   | `variable`, `initial` | The induction variable and its first value. |
#'   | `step` | What each iteration adds, in bytes for a pointer. `NULL` if no one value holds that. |
#'   | `compared`, `predicate`, `final` | The loop goes on while this comparison, such as `"slt"`, holds. |
#'   | `direction` | `"increasing"`, `"decreasing"` or `NA`. |
#'
#'   `compared` is the variable or its next value. `isCanonical()` tells whether it starts at 0 and adds 1.
#'
#'   `getTripCount()` gives how often the header runs between entering the loop and branching out of it, or `NA` unless
#'   LLVM knows a constant. A loop that tests at its top runs its header once more than its body.
#' @family loops
#' @examples
#' m <- compileIR(text = "void step(int);
#'   void f(void) { for (int i = 0; i < 900; i += 3) step(i); }", optimize = 1)
#' loop <- getLoops(m$f)[[1]]
#' getInductionVariable(loop)
#' getValue(getBounds(loop)$step)
#' getTripCount(loop)
#' @export
getInductionVariable <- function(loop, se = NULL, ...) getBounds(loop)$variable

#' @rdname getInductionVariable
#' @export
getBounds <- function(x, y, ...) {
  bounds <- rs_loop_bounds(loop_header(x))
  if (missing(y) || is.null(bounds)) bounds else original_bounds(bounds, x)
}

#' @rdname getInductionVariable
#' @export
isCanonical <- function(x, ...) {
  bounds <- getBounds(x)
  equals <- function(value, number) inherits(value, "ConstantInt") && getValue(value) == number
  equals(bounds$initial, 0L) && equals(bounds$step, 1L)
}

#' @rdname getInductionVariable
#' @export
getTripCount <- function(loop, max = FALSE) {
  rs_loop_trips(loop_header(loop))[[if (validate_boolean(max)) "most" else "exact"]]
}
