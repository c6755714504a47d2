#' Instructions as a data frame
#'
#' @param x A `Module`, `Function` or `BasicBlock`.
#' @param row.names,optional,... Ignored.
#' @return A data frame with a row for each instruction, parallel to [getInstructions()].
#'
#' | Column | Meaning |
#' |---|---|
#' | `routine`, `block`, `index` | The instruction is `getBlocks(m[[routine]])[[block]][[index]]`. |
#' | `opcode` | Such as `"load"`. |
#' | `type` | The type of the result, as text. |
#' | `callee` | The name of the function called. `NA` for an indirect call, and for other instructions. |
#' | `file`, `line`, `column` | As from [getLocation()]. |
#' @examples
#' m <- parseIR(c(
#'   "declare i32 @rand()",
#'   "define i32 @coin() { %r = call i32 @rand() %c = and i32 %r, 1 ret i32 %c }"
#' ))
#' as.data.frame(m)
#' @export
as.data.frame.Module <- function(x, row.names = NULL, optional = FALSE, ...) {
  if (is_rcpp_module(x)) NextMethod() else as.data.frame.Value(x)
}

#' @rdname as.data.frame.Module
#' @export
as.data.frame.Value <- function(x, row.names = NULL, optional = FALSE, ...) list2DF(rs_instruction_table(x))

#' Where a value came from in the source
#'
#' This needs debug info, which clang adds with `-g`. A block is where its first located instruction is, and a
#' parameter is where its function is.
#'
#' @param x An instruction, block, parameter, function or global variable, or a list of them.
#' @return A data frame of `file`, `line` and `column`, with a row for each value and `NA` for what is not recorded.
#'   `file` is as the compiler was given it.
#' @examples
#' m <- compileIR(text = "int twice(int x) {\n  return 2 * x;\n}")
#' getLocation(m$twice)
#' getLocation(getInstructions(m$twice))
#' @export
getLocation <- function(x) list2DF(rs_location_table(x))
