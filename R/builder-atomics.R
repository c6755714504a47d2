#' Build atomic accesses to memory
#'
#' An atomic access is to a pointer, or to a number of 8, 16, 32 or more bits, which must be aligned to its size. Its
#' ordering says which other accesses may be moved past it.
#'
#' | Access | Orderings, besides `"seq_cst"` |
#' |---|---|
#' | Load | `"unordered"`, `"monotonic"`, `"acquire"` |
#' | Store | `"unordered"`, `"monotonic"`, `"release"` |
#' | Update, exchange | `"monotonic"`, `"acquire"`, `"release"`, `"acq_rel"` |
#' | Failed exchange | `"monotonic"`, `"acquire"` |
#' | Fence | `"acquire"`, `"release"`, `"acq_rel"` |
#'
#' `setOrdering()` also makes a plain load or store atomic, and raises its alignment to the size of its number.
#' `"not_atomic"` makes it plain again.
#'
#' @param builder An [IRBuilder()].
#' @param op `"Xchg"`; for integers `"Add"`, `"Sub"`, `"And"`, `"Nand"`, `"Or"`, `"Xor"`, `"Max"`, `"Min"`, `"UMax"` or
#'   `"UMin"`; for floating point `"FAdd"`, `"FSub"`, `"FMax"` or `"FMin"`. An [operator][operators] will do.
#' @param ptr A pointer.
#' @param val,cmp Values or R numbers. An exchange stores `val` if memory holds `cmp`.
#' @param ordering,failureOrdering An ordering's name, or LLVM's number for it. That of a failed exchange is by default
#'   `ordering` without its release.
#' @param weak Whether the exchange may fail even though memory holds `cmp`.
#' @param id The result's name.
#' @param type What the pointer points to, as for [createLoad()].
#' @param x A load, a store, an update, an exchange or a fence.
#' @param scope `"System"` (1), or `"SingleThread"` (0) to synchronise only with the thread's own signal handlers.
#' @param ... Ignored.
#' @return The instruction. An update's value is what memory held before. That of an exchange is a struct of this and of
#'   whether it stored, for [createExtractValue()]. The getters give named integers, and the setters `x`, invisibly.
#' @examples
#' s <- simpleFunction("ticket", Int32Type)
#' count <- createGlobalVariable("count", s$module, Int32Type, 0)
#' old <- createAtomicRMW(s$ir, Add, count, 1, "monotonic")
#' createRet(s$ir, old)
#' replicate(3, .llvm(s$fun))
#' getOrdering(old)
#' @family building
#' @export
createAtomicRMW <- function(builder, op, ptr, val, ordering = "seq_cst", id = character()) {
  if (is.numeric(op)) op <- names(find_operator(op, binary_operators))
  build(rs_build_atomic_update, builder, op, ptr, val, ordering, id)
}

#' @rdname createAtomicRMW
#' @export
createAtomicCmpXchg <- function(builder, ptr, cmp, val, ordering = "seq_cst", failureOrdering = NULL, weak = FALSE,
                                id = character()) {
  build(rs_build_compare_exchange, builder, ptr, cmp, val, ordering, failureOrdering, weak, id)
}

#' @rdname createAtomicRMW
#' @export
createAtomicLoad <- function(builder, ptr, ordering = "seq_cst", id = character(), type = NULL) {
  build(rs_build_atomic_load, builder, ptr, type, ordering, id)
}

#' @rdname createAtomicRMW
#' @export
createAtomicStore <- function(builder, val, ptr, ordering = "seq_cst") {
  build(rs_build_atomic_store, builder, val, ptr, ordering)
}

#' @rdname createAtomicRMW
#' @export
createFence <- function(builder, ordering = "seq_cst") build(rs_build_fence, builder, ordering)

#' @rdname createAtomicRMW
#' @export
getOrdering <- function(x, ...) rs_atomic_ordering(x)

#' @rdname createAtomicRMW
#' @export
setOrdering <- function(x, ordering, ...) after_edit(x, rs_set_atomic_ordering(x, ordering))

sync_scopes <- c(SingleThread = 0L, System = 1L)

#' @rdname createAtomicRMW
#' @export
getSyncScopeID <- function(x, ...) sync_scopes[if (rs_is_single_thread(x)) "SingleThread" else "System"]

#' @rdname createAtomicRMW
#' @export
setSyncScopeID <- function(x, scope, ...) {
  scope <- enum_number(scope, sync_scopes)
  if (!is.numeric(scope) || !isTRUE(scope %in% sync_scopes)) {
    rllvm_abort("argument", "`scope` must be \"SingleThread\" (0) or \"System\" (1).")
  }
  after_edit(x, rs_set_single_thread(x, scope == 0))
}
