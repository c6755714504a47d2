#' Wrap and fast-math flags
#'
#' A flag is a promise that lets the optimiser do more. If it is broken, the result is [poison][getPoison].
#'
#' | Flag | On | Promise or permission |
#' |---|---|---|
#' | `nsw`, `nuw` | `add`, `sub`, `mul`, `shl`, `trunc` | No signed, or unsigned, overflow |
#' | `exact` | `sdiv`, `udiv`, `ashr`, `lshr` | No remainder |
#' | `disjoint` | `or` | No bit is set in both |
#' | `nneg` | `zext`, `uitofp` | The operand is not negative |
#' | `inbounds` | `getelementptr` | The address stays in its object |
#' | `nnan`, `ninf` | Floating point | No `NaN`, or no infinity. R's `NA` is a `NaN`. |
#' | `nsz` | Floating point | The sign of zero does not matter |
#' | `reassoc`, `contract`, `arcp`, `afn` | Floating point | May regroup, fuse, use a reciprocal, approximate |
#' | `fast` | Floating point | All seven |
#'
#' Floating point means arithmetic and comparisons, and a call, phi node or select with such a result. [binOp()] and
#' [createFCmp()] also take `flags`.
#'
#' @param x An `Instruction`.
#' @param flags Names from the table. The instruction's other flags stay as they are.
#' @param val `TRUE` to set them, or `FALSE` to clear them.
#' @return `getFlags()` gives the names of those that are set. `setFlags()` gives `x`, invisibly.
#' @examples
#' s <- simpleFunction("f", DoubleType, x = DoubleType)
#' sum <- binOp(s$ir, FAdd, s$params$x, 1, flags = "fast")
#' setFlags(sum, c("nnan", "ninf"), FALSE)
#' getFlags(sum)
#' @family building
#' @export
setFlags <- function(x, flags, val = TRUE) after_edit(x, rs_set_instruction_flags(x, flags, val))

#' @rdname setFlags
#' @export
getFlags <- function(x) rs_instruction_flags(x)

# Gives the new `value` with `flags`. One that was folded to a constant needs none.
with_flags <- function(flags, value) {
  if (is_absent(flags)) return(value)
  rs_check_flags(flags)
  if (inherits(value, "Instruction")) finish_or_erase(value, setFlags(value, flags)) else value
}
