#' Build calls that may unwind
#'
#' `createInvoke()` ends a block with a call, which goes on at `normal` if it returns and at `unwind` if it throws. That
#' block starts with a landing pad, whose value is a struct of the exception and the number of the clause that matched.
#' `createResume()` lets the exception go on.
#'
#' A C++ exception reaches a landing pad, and so does an error or interrupt in an [R function][makeNativeFunction] that
#' the code calls. A direct call of R's API, such as `Rf_error()`, jumps past it.
#'
#' A function with a landing pad needs a *personality*, the routine that reads its clauses. If it has none,
#' `createLandingPad()` gives it that of C++. A pad that catches must then call `__cxa_begin_catch()` and
#' `__cxa_end_catch()`.
#'
#' @param builder An [IRBuilder()].
#' @param fun A `Function`. `createInvoke()` also takes a pointer that is declared to point to one.
#' @param normal,unwind,dest A `BasicBlock` of the same function.
#' @param ...,.args The arguments of the call.
#' @param id The result's name.
#' @param clauses,clause A list of clauses, or one. A constant pointer catches exceptions with that type information,
#'   and `NULL` catches all. A [constant array][createAggregateConstant] of pointers is a filter.
#' @param cleanup Whether the pad is entered even if no clause matches.
#' @param pad,value A `LandingPadInst`. `createResume()` takes any value of its type.
#' @param x An `InvokeInst`.
#' @param personality A `Function`.
#' @return The new instruction. `getPersonalityFn()` gives a `Function` or `NULL`. The rest give their first argument,
#'   invisibly.
#' @examples
#' s <- simpleFunction("guarded", VoidType, work = pointerType(functionType(VoidType, list())))
#' failures <- createGlobalVariable("failures", s$module, Int32Type, 0)
#' to <- Block(s$fun, c("done", "failed"))
#' createInvoke(s$ir, s$params$work, to$done, to$failed)
#' createRetVoid(IRBuilder(to$done))
#' setInsertBlock(s$ir, to$failed)
#' pad <- createLandingPad(s$ir)
#' createAtomicRMW(s$ir, Add, failures, 1)
#' createResume(s$ir, pad)
#'
#' try(.llvm(s$fun, function() stop("no luck")))
#' getGlobalValue(failures)
#' @family building
#' @export
createInvoke <- function(builder, fun, normal, unwind, ..., .args = list(...), id = character()) {
  build(rs_build_invoke, builder, fun, normal, unwind, operand_list(.args), id)
}

#' @rdname createInvoke
#' @export
createLandingPad <- function(builder, clauses = list(), cleanup = length(clauses) == 0L, id = character()) {
  if (!is.list(clauses)) clauses <- list(clauses)
  build(rs_build_landing_pad, builder, clauses, cleanup, id)
}

#' @rdname createInvoke
#' @export
addClause <- function(pad, clause) after_edit(pad, rs_add_clause(pad, clause))

#' @rdname createInvoke
#' @export
createResume <- function(builder, value) build(rs_build_resume, builder, value)

#' @rdname createInvoke
#' @export
setNormalDest <- function(x, dest) after_edit(x, rs_set_invoke_destination(x, dest, FALSE))

#' @rdname createInvoke
#' @export
setUnwindDest <- function(x, dest) after_edit(x, rs_set_invoke_destination(x, dest, TRUE))

#' @rdname createInvoke
#' @export
getPersonalityFn <- function(fun) rs_personality(fun)

#' @rdname createInvoke
#' @export
setPersonalityFn <- function(fun, personality) after_edit(fun, rs_set_personality(fun, personality))
