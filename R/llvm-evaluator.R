#' Compute a call without running it
#'
#' `evaluateFunction()` interprets a function with LLVM's `Evaluator`, which the optimiser uses to run static
#' constructors at compile time. No machine code runs, so the module may be for any target. Each call starts from the
#' initializers of the module's globals.
#'
#' The evaluator follows branches, locals, and calls to functions that the module defines, and knows some of C's
#' mathematical functions. It declines to go round a loop, to recurse, to call other undefined functions or most
#' intrinsics, or to make a volatile or atomic access. Only the path that the arguments select has to be free of these.
#' clang turns `a * b + c` into an intrinsic unless it is given `-ffp-contract=off`.
#'
#' Rllvm also declines when the address of a local outlives the call, when a struct is passed in memory (`byval`) to a
#' function that might change it, and when the evaluation needs over ten seconds or a gigabyte.
#'
#' @param f A `Function` that has a body, in a valid module.
#' @param ... One argument for each parameter, matched by exact name and then by position. Each is a single number or
#'   logical, a string of digits for a large integer, or a `Constant` of the parameter's type. A pointer is `NULL` or a
#'   global of the module.
#' @param commit Whether to make the new values the globals' initializers. Nothing is written unless the evaluation
#'   succeeds.
#' @return A list. Constants are converted as by [getValue()], except that the address of a global stays a handle.
#' * `ok`: whether the call was evaluated.
#' * `value`: its result, which is `NA` if undefined, as after a division by zero. `NULL` for `void`, or if not `ok`.
#' * `globals`: a named list with the new value of each global that changed.
#' * `invariants`: the names of the globals that the call declared constant from then on, by `llvm.invariant.start`.
#' * `reason`: if not `ok`, the obstacles in `f` and its callees, with their lines if there is debug info. LLVM does not
#'   say which one stopped it, so some may be on paths that were not taken.
#' @family LLVM's analyses
#' @examples
#' m <- parseIR("
#'   @total = global i32 10
#'   declare void @log()
#'   define i32 @add(i32 %n) {
#'     %old = load i32, ptr @total
#'     %new = add i32 %old, %n
#'     store i32 %new, ptr @total
#'     ret i32 %old
#'   }
#'   define void @noisy() {
#'     call void @log()
#'     ret void
#'   }")
#' str(evaluateFunction(m$add, 5))
#' evaluateFunction(m$noisy)$reason
#'
#' invisible(evaluateFunction(m$add, n = 5, commit = TRUE))
#' getValue(m[["total"]])
#' @export
evaluateFunction <- function(f, ..., commit = FALSE) {
  rs_evaluate_function(f, list(...), commit)
}
