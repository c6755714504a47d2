#' Optimise a module or a function
#'
#' Runs a pipeline of LLVM's passes in place. To keep the original, optimise a [clone()].
#'
#' Code for this machine's architecture is tuned for its processor. A module without a target triple or a data layout is
#' given this machine's. clang's `-O0` marks every function `noinline`, and usually `optnone`; those marks are removed
#' first, even where the source asked for them.
#'
#' Passes delete instructions, unused declarations and unused `static` functions, whose [handles] then become stale.
#' Optimising one function keeps every other definition, and inlines none of them.
#'
#' A pipeline that LLVM cannot parse or run is an `rllvm_pass_error`, and leaves the module as it was.
#'
#' @param obj A `Module` or `Function`. It may also be passed as `x`.
#' @param ... An `ExecutionEngine`, which is accepted and not needed.
#' @param passes A pipeline as `opt -passes` takes it, such as `"default<O3>"` or `"mem2reg,instcombine"`. Several
#'   strings are run in turn.
#' @param remarks Whether to return what the passes report.
#' @return `obj`, invisibly. With `remarks = TRUE`, a data frame with a row for each remark: its `routine`, `pass`,
#'   `kind` (`"passed"`, `"missed"`, or the `"analysis"` that explains a miss), LLVM's `name` for it, its `file`, `line`
#'   and `column` (`NA` without debug information), and its `message`.
#' @examples
#' m <- compileIR(text = "double total(double *x, int n) {
#'   double sum = 0;
#'   for (int i = 0; i < n; i++) sum += x[i];
#'   return sum;
#' }")
#' getInstructionCount(m)
#' getInstructionCount(Optimize(clone(m), passes = "mem2reg"))
#'
#' remarks <- Optimize(m, remarks = TRUE)
#' remarks[remarks$pass == "loop-vectorize", c("line", "message")]
#' @export
Optimize <- function(obj, ..., passes = "default<O2>", remarks = FALSE) {
  others <- list(...)
  if (missing(obj)) {
    obj <- others[["x"]]
    others[["x"]] <- NULL
  }
  if (!all(vapply(others, function(other) is.null(other) || inherits(other, "ExecutionEngine"), NA))) {
    rllvm_abort("argument", "`...` takes only an ExecutionEngine. Give a pipeline by name, as `passes`.")
  }
  columns <- rs_optimize(obj, passes, remarks)
  if (remarks) list2DF(columns) else invisible(obj)
}
