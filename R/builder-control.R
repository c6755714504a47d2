#' Build returns, branches, phi nodes and calls
#'
#' @param builder An [IRBuilder()].
#' @param value,val A value or an R number.
#' @param block,true,false,dest A `BasicBlock` of the same function. `dest` is a switch's default.
#' @param check Whether a branch after the block's terminator is an error.
#' @param cond An `i1`.
#' @param id The result's name.
#' @param fun A `Function`, or a pointer that is declared to point to one.
#' @param ...,.args,.cases The arguments of the call, or the blocks of the cases.
#' @param .values The value for each case. By default they are the blocks' argument names, or else 1, 2 and so on.
#' @param sw A `SwitchInst`.
#' @param phi A `PHINode`.
#' @param type The [type][types] of the phi node.
#' @param numReservedValues,numCases,.ctx Ignored: room is made as it is needed.
#' @return The instruction.
#' @examples
#' s <- simpleFunction("days", Int32Type, month = Int32Type)
#' to <- Block(s$fun, c("february", "done"))
#' addCases(createSwitch(s$ir, s$params$month, to$done), to$february, .values = 2)
#' setInsertBlock(s$ir, to$february)
#' createBr(s$ir, to$done)
#' setInsertBlock(s$ir, to$done)
#' days <- createPHI(s$ir, Int32Type)
#' addIncoming(days, 28, to$february)
#' addIncoming(days, 30, s$block)
#' createRet(s$ir, days)
#' verifyModule(s$module)
#' @family building
#' @export
createRet <- function(builder, value = NULL) build(rs_build_return, builder, value)

#' @rdname createRet
#' @export
createRetVoid <- function(builder) createRet(builder)

#' @rdname createRet
#' @export
createUnreachable <- function(builder, id = character()) build(rs_build_unreachable, builder)

#' @rdname createRet
#' @export
createBr <- function(builder, block, check = TRUE) {
  force(block)
  at <- insertion_point(builder)
  if (validate_boolean(check) && inherits(at, "BasicBlock") && !is.null(getTerminator(at))) {
    rllvm_abort("argument", "The builder's block already has a terminator.")
  }
  build(rs_build_branch, builder, block)
}

#' @rdname createRet
#' @export
createCondBr <- function(builder, cond, true, false) build(rs_build_branch_if, builder, cond, true, false)

#' @rdname createRet
#' @export
createSwitch <- function(builder, val, dest, ..., numCases, id = character()) {
  # A number among the dots is `numCases`, given by position.
  cases <- Filter(Negate(is.numeric), list(...))
  switch <- build(rs_build_switch, builder, val, dest)
  invisible(finish_or_erase(switch, addCases(switch, .cases = cases)))
}

#' @rdname createRet
#' @export
addCases <- function(sw, ..., .cases = list(...), .values = integer(), .ctx) {
  .cases <- unlist(operand_list(.cases))
  if (is_absent(.values)) {
    .values <- suppressWarnings(as.numeric(names(.cases)))
    if (length(.values) == 0L || all(is.na(.values))) .values <- seq_along(.cases)
  }
  rs_add_cases(sw, operand_list(.values), as.list(.cases))
  invisible(sw)
}

#' @rdname createRet
#' @export
createPHI <- function(builder, type, numReservedValues, id = character()) build(rs_build_phi, builder, type, id)

#' @rdname createRet
#' @export
addIncoming <- function(phi, val, block) {
  rs_add_incoming(phi, val, block)
  invisible(phi)
}

#' @rdname createRet
#' @export
createCall <- function(builder, fun, ..., .args = list(...), id = character()) {
  build(rs_build_call, builder, fun, operand_list(.args), id)
}
