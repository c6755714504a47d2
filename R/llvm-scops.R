#' Static control parts, as Polly models them
#'
#' A static control part (SCoP) is a region whose loop bounds, branches and subscripts are affine in its loop counters
#' and in parameters that do not change within it. `getScops()` gives the SCoPs that LLVM's Polly finds in a function,
#' and its reason for leaving out each other loop.
#'
#' Polly works on a copy, after its own canonicalisation passes, so plain `-O0` output will do and `f` is not changed.
#' Unprofitable regions and the hoisting of invariant loads are switched on. Calls are not inlined. Blocks and values
#' are named as in the copy, whose text is `ir`: an unnamed value such as `%5` may have another number in `f`.
#'
#' Polly runs in a child process with 30 seconds of CPU time and, on Linux, 2 GB of memory. Beyond those, or if Polly
#' fails, the result is an `rllvm_pass_error`. If Rllvm was built without Polly, it is an `rllvm_dependency_error` that
#' says what to install.
#'
#' @param f A `Function` that has a body, in a valid module.
#' @return A list of class `rllvm_scops`, with five data frames and `ir`. Sets and relations are in isl's notation.
#'   `file` and `line` are `NA` without debug information.
#'
#'   * `scops`: the number `scop`, the `entry` and `exit` blocks, the `depth` of its loops and the `context` known of
#'     its parameters. The model holds for parameters that are in `assumed` and not in `invalid`, and for arrays that
#'     do not overlap.
#'   * `parameters`: each parameter's `name` in the sets, and its `value` as a scalar evolution.
#'   * `statements`: each `statement`, its first `block`, the `domain` of iterations in which it runs, and the
#'     `schedule` that orders them.
#'   * `accesses`: the `type` (`"read"`, `"write"` or `"may write"`), the `kind` (`"array"`, or `"value"` and `"phi"`
#'     for scalars that pass between statements), the `base` value and the `relation` from iterations to elements. A
#'     load that is hoisted out of the SCoP has `NA` as its `statement`.
#'   * `rejected`: the natural loops that are in no SCoP. Each has its header `loop`, its `loopLine`, and the first
#'     obstacle that Polly met in the smallest region around it: a `kind`, a `reason`, a `detail` in terms of the IR,
#'     and the obstacle's `file` and `line`, or else the loop's. The kinds are Polly's, with three more: `"NoRegion"`
#'     (no region holds the loop), `"Dismissed"` (its model was given up) and `"Unexplained"` (Polly logged nothing).
#' @seealso [virtualUses()]
#' @examples
#' m <- compileIR(text = "
#'   void twice(double *x, int n) { for (int i = 0; i < n; i++) x[i] *= 2; }
#'   void scatter(double *x, int *at, int n) { for (int i = 0; i < n; i++) x[at[i]] = 0; }
#' ")
#' tryCatch(list(getScops(m$twice), getScops(m$scatter)), rllvm_dependency_error = conditionMessage)
#' @export
getScops <- function(f) {
  model <- rs_polly_model(f, TRUE)
  tables <- lapply(model[c("scops", "parameters", "statements", "accesses", "rejected")], list2DF)
  structure(c(tables, model$code), class = "rllvm_scops")
}

#' @export
format.rllvm_scops <- function(x, ...) {
  at <- function(rows) ifelse(is.na(rows$line), "", sprintf(" (%s:%d)", rows$file, rows$line))
  rows_of <- function(table, column, key) table[table[[column]] %in% key, ]
  access_lines <- function(rows) sprintf("    %-9s %s", rows$type, rows$relation)
  scop_lines <- function(id) {
    scop <- x$scops[id, ]
    statements <- rows_of(x$statements, "scop", id)
    accesses <- rows_of(x$accesses, "scop", id)
    headings <- c("  hoisted", sprintf("  %s%s", statements$domain, at(statements)))
    groups <- lapply(c(NA, statements$statement), function(name) access_lines(rows_of(accesses, "statement", name)))
    if (length(groups[[1L]]) == 0L) headings[[1L]] <- NA
    lines <- unlist(Map(c, headings, groups), use.names = FALSE)
    c(sprintf("SCoP %d: %s to %s, depth %d%s", id, scop$entry, scop$exit, scop$depth, at(scop)), lines[!is.na(lines)])
  }
  c(
    if (nrow(x$scops) == 0L) "No SCoPs.",
    unlist(lapply(x$scops$scop, scop_lines)),
    sprintf("Rejected loop %s: %s%s", x$rejected$loop, x$rejected$reason, at(x$rejected))
  )
}

#' @export
print.rllvm_scops <- function(x, ...) {
  writeLines(plain_text(format(x)))
  invisible(x)
}

use_kinds <- c("Constant", "Block", "Synthesizable", "Hoisted", "ReadOnly", "Intra", "Inter")

#' How the statements of static control parts get their values
#'
#' Classifies each operand of each instruction in the statements of [getScops()], by Polly's `VirtualUse`.
#' Instructions that Polly folds into domains and subscripts belong to no statement, and have no rows.
#'
#' | Kind | The value is |
#' |---|---|
#' | `Constant` | A constant, or the address of a global. |
#' | `Block` | The target of a branch, inside a statement that covers a branch which is not affine. |
#' | `Synthesizable` | Computable from loop counters and parameters, as `scev` shows. |
#' | `Hoisted` | An invariant load, done once before the SCoP. |
#' | `ReadOnly` | Defined before the SCoP. |
#' | `Intra` | Defined in the same statement. |
#' | `Inter` | Defined in another statement, or passed to a phi at the start of this one. |
#'
#' @inherit getScops params details
#' @param virtual Whether to go by Polly's memory accesses. With `FALSE`, only the places of instructions count, and
#'   `access` is `NA`.
#' @return A data frame with a row for each use: `scop` and `statement` as in [getScops()], the text of the `user`
#'   instruction and of the `value`, the factor `kind`, `scev`, the `access` that brings a scalar into the statement,
#'   and the user's `file` and `line`. What does not apply is `NA`. The attribute `ir` is the text of the copy.
#' @examples
#' m <- compileIR(text = "void scale(double *x, int n, double a) {
#'   for (int i = 0; i < n; i++) x[i] *= a;
#' }")
#' tryCatch(virtualUses(m$scale)[c("user", "value", "kind")],
#'   rllvm_dependency_error = conditionMessage
#' )
#' @export
virtualUses <- function(f, virtual = TRUE) {
  model <- rs_polly_model(f, validate_boolean(virtual))
  model$uses$kind <- factor(model$uses$kind, use_kinds)
  structure(list2DF(model$uses), ir = model$code$ir)
}
