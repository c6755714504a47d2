#' @section Bounds:
#' The original's scripts call `getBounds(loop, analysis)`. With that second argument, the list also has
#' `initialValue`, `finalValue`, `stepValue` and `stepInstruction`. Its `predicate` and `direction` are then equal, by
#' `==`, both to their strings and to LLVM's numbers: `ICMP_SLT` and its kin, and 0 for increasing, 1 for decreasing
#' and 2 for unknown.
#'
#' @name original
NULL

original_bounds <- function(bounds, loop) {
  predicate <- ICmpInst.Predicate[paste0("ICMP_", toupper(bounds$predicate))]
  bounds$predicate <- numbered_name(bounds$predicate, unname(predicate))
  bounds$direction <- numbered_name(bounds$direction, match(bounds$direction, c("increasing", "decreasing", NA)) - 1L)
  back <- latch(loop)
  c(bounds, list(
    initialValue = bounds$initial, finalValue = bounds$final, stepValue = bounds$step,
    stepInstruction = if (!is.null(back)) getIncomingValueForBlock(bounds$variable, back)
  ))
}

numbered_name <- function(name, number) structure(name, number = number, class = "rllvm_numbered_name")

#' @export
`==.rllvm_numbered_name` <- function(e1, e2) {
  facing <- function(x, other) {
    if (!inherits(x, "rllvm_numbered_name")) x else if (is.numeric(other)) attr(x, "number") else as.vector(x)
  }
  facing(e1, e2) == facing(e2, e1)
}

#' @export
`!=.rllvm_numbered_name` <- function(e1, e2) !(e1 == e2)

#' @export
print.rllvm_numbered_name <- function(x, ...) {
  print(as.vector(x), ...)
  invisible(x)
}
