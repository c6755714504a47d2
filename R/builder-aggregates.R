#' Build with structs, arrays and vectors
#'
#' `createExtractValue()` reads a part of a struct or an array that is held as a value, such as the result of
#' `llvm.sadd.with.overflow`. `createInsertValue()` gives a copy with one part changed. For a part in memory, use
#' [createGEP()]; for one lane of a vector, [createExtractElement()].
#'
#' @param builder An [IRBuilder()].
#' @param vec A struct or an array. `createInsertValue()` also takes its [type][types], to start a value whose other
#'   parts are [poison][getPoison].
#' @param indices Positions from 0, or the names of fields: one for each level, in a vector or a list.
#' @param value,val A value or an R number.
#' @param id The result's name.
#' @param x,y Vectors of one type. `y` may be `NULL`.
#' @param mask For each lane of the result, a position from 0 among the lanes of `x` and then `y`. `NA` gives poison.
#' @param num The number of lanes, each of which holds `val`.
#' @param module The `Module` in which the constant can be used.
#' @param type A struct, array or vector type.
#' @param values A constant, an R number or a string for each element, in order.
#' @return The new `Value`.
#' @examples
#' s <- simpleFunction("checkedSum", Int32Type, x = Int32Type, y = Int32Type)
#' add <- getIntrinsic(s$module, "sadd.with.overflow", Int32Type)
#' sum <- createCall(s$ir, add, s$params$x, s$params$y)
#' overflowed <- createExtractValue(s$ir, sum, 1)
#' createRet(s$ir, createSelect(s$ir, overflowed, NA_integer_, createExtractValue(s$ir, sum, 0)))
#' .llvm(s$fun, .Machine$integer.max, 1L)
#'
#' createAggregateConstant(s$module, vectorType(DoubleType, 2), c(1, -1))
#' @family building
#' @export
createExtractValue <- function(builder, vec, indices, id = character()) {
  build(rs_build_extract_value, builder, vec, operand_list(indices), id)
}

#' @rdname createExtractValue
#' @export
createInsertValue <- function(builder, vec, value, indices, id = character()) {
  binding <- if (inherits(vec, "Type")) rs_build_start_value else rs_build_insert_value
  build(binding, builder, vec, value, operand_list(indices), id)
}

#' @rdname createExtractValue
#' @export
createShuffleVector <- function(builder, x, y, mask, id = character()) {
  lanes <- lapply(operand_list(mask), function(lane) if (identical(lane, NA)) NA_integer_ else lane)
  build(rs_build_shuffle, builder, x, y, lanes, id)
}

#' @rdname createExtractValue
#' @export
createVectorSplat <- function(builder, num, val, id = character()) build(rs_build_splat, builder, num, val, id)

#' @rdname createExtractValue
#' @export
createAggregateConstant <- function(module, type, values) rs_aggregate_constant(module, type, operand_list(values))

#' Undefined values
#'
#' `poison` is the result of a broken promise, such as an overflow in an `add nsw`, and spreads to whatever is computed
#' from it. `undef` may be any value, and another at each use. Prefer poison for a value that is never read. Like other
#' [constants][createConstant], both can be used in any module.
#'
#' `createFreeze()` gives its operand, or one arbitrary but fixed value if that is undefined.
#'
#' @param type A [type][types] that a value can have.
#' @param builder An [IRBuilder()].
#' @param val A value.
#' @param id The result's name.
#' @return A `PoisonValue`, an `UndefValue` or a `FreezeInst`.
#' @examples
#' s <- simpleFunction("anything", Int32Type)
#' createRet(s$ir, createFreeze(s$ir, getPoison(Int32Type)))
#' s$fun
#' getUndef(DoubleType)
#' @family building
#' @export
getPoison <- function(type) rs_undefined_constant(type, TRUE)

#' @rdname getPoison
#' @export
getUndef <- function(type) rs_undefined_constant(type, FALSE)

#' @rdname getPoison
#' @export
createFreeze <- function(builder, val, id = character()) build(rs_build_unary, builder, "Freeze", val, id)
