#' Build arithmetic and comparisons
#'
#' Both operands must have one type, which suits the operator: `Add` is for integers, and `FAdd` for floating point.
#'
#' @param builder An [IRBuilder()].
#' @param op An [operator or predicate][operators].
#' @param x,y,lhs,rhs,val,value,true,false Values or R numbers. `createNeg()` and `createNot()` also take a builder
#'   first, and then the value.
#' @param id The result's name.
#' @param block A `BasicBlock` to add to. By default, the instruction goes at the end of the block of `val`.
#' @param flags [Wrap or fast-math flags][setFlags], such as `"nsw"` or `"fast"`.
#' @param cond An `i1`.
#' @param vec A vector.
#' @param idx A position, from 0.
#' @return The new `Value`.
#' @examples
#' s <- simpleFunction("positivePart", DoubleType, x = DoubleType)
#' positive <- createFCmp(s$ir, FCMP_OGT, s$params$x, 0)
#' createRet(s$ir, createSelect(s$ir, positive, s$params$x, 0))
#' s$fun
#' @family building
#' @export
binOp <- function(builder, op, x, y, id = character(), flags = NULL) {
  with_flags(flags, build(rs_build_binary, builder, names(find_operator(op, binary_operators)), x, y, id))
}

#' @rdname binOp
#' @export
createICmp <- function(builder, op, lhs, rhs, id = character()) {
  build(rs_build_compare, builder, find_operator(op, integer_predicates), lhs, rhs, id)
}

#' @rdname binOp
#' @export
createFCmp <- function(builder, op, lhs, rhs, id = character(), flags = NULL) {
  with_flags(flags, build(rs_build_compare, builder, find_operator(op, real_predicates), lhs, rhs, id))
}

#' @rdname binOp
#' @export
createIsNull <- function(builder, val, id = character()) build(rs_build_unary, builder, "IsNull", val, id)

#' @rdname binOp
#' @export
createIsNotNull <- function(builder, val, id = character()) build(rs_build_unary, builder, "IsNotNull", val, id)

#' @rdname binOp
#' @export
createFNeg <- function(builder, val, id = character()) build(rs_build_unary, builder, "FNeg", val, id)

#' @rdname binOp
#' @export
createNeg <- function(val, id = character(), block = NULL) build_unary("Neg", val, id, block)

#' @rdname binOp
#' @export
createNot <- function(val, id = character(), block = NULL, builder = NULL) {
  build_unary("Not", val, id, if (is.null(builder)) block else builder)
}

build_unary <- function(op, val, id, where) {
  if (inherits(val, "IRBuilder")) {
    # The builder has pushed the value along, into `id` unless that was given by name.
    if (is.character(id)) return(build_unary(op, where, id, val))
    return(build_unary(op, id, where, val))
  }
  if (is.null(where)) where <- if (inherits(val, "Argument")) getEntryBlock(getParent(val)) else rs_enclosing_block(val)
  build(rs_build_unary, if (inherits(where, "IRBuilder")) where else setInsertBlock(IRBuilder(), where), op, val, id)
}

#' @rdname binOp
#' @export
createSelect <- function(builder, cond, true, false, id = character()) {
  build(rs_build_select, builder, cond, true, false, id)
}

#' @rdname binOp
#' @export
createExtractElement <- function(builder, vec, idx, id = character()) build(rs_build_extract, builder, vec, idx, id)

#' @rdname binOp
#' @export
createInsertElement <- function(builder, vec, value, idx, id = character()) {
  build(rs_build_insert, builder, vec, value, idx, id)
}

#' Build a conversion
#'
#' A number that already has the type is returned as it is. A bitcast between pointers changes only what the result is
#' declared to point to.
#'
#' @param builder An [IRBuilder()].
#' @param op The name of one of LLVM's casts, such as `"SIToFP"`, `"FPExt"` or `"PtrToInt"`, or its opcode.
#' @param from,val,value A value or an R number.
#' @param to,type The result's [type][types].
#' @param id The result's name.
#' @param isSigned Whether a wider integer repeats the sign bit.
#' @param Z If `FALSE`, the value may be truncated too.
#' @return The new `Value`.
#' @examples
#' s <- simpleFunction("asDouble", DoubleType, n = Int32Type)
#' createRet(s$ir, createSIToFP(s$ir, s$params$n, DoubleType))
#' s$fun
#' @family building
#' @export
createCast <- function(builder, op, from, to, id = character()) {
  build(rs_build_cast, builder, names(find_operator(op, cast_operators)), from, to, id)
}

cast_builder <- function(op) {
  force(op)
  function(builder, val, type, id = character()) build(rs_build_cast, builder, op, val, type, id)
}

#' @rdname createCast
#' @export
createBitCast <- cast_builder("BitCast")

#' @rdname createCast
#' @export
createSExt <- cast_builder("SExt")

#' @rdname createCast
#' @export
createFPToSI <- cast_builder("FPToSI")

#' @rdname createCast
#' @export
createFPToUI <- cast_builder("FPToUI")

#' @rdname createCast
#' @export
createSIToFP <- cast_builder("SIToFP")

#' @rdname createCast
#' @export
createUIToFP <- cast_builder("UIToFP")

#' @rdname createCast
#' @export
createTrunc <- function(builder, value, type, id = "") createCast(builder, "Trunc", value, type, id)

#' @rdname createCast
#' @export
createFPTrunc <- function(builder, value, type, id = "") createCast(builder, "FPTrunc", value, type, id)

#' @rdname createCast
#' @export
createZExt <- function(builder, val, type, id = character(), Z = TRUE) {
  build(rs_build_cast, builder, if (validate_boolean(Z)) "ZExt" else "UIntCast", val, type, id)
}

#' @rdname createCast
#' @export
createIntCast <- function(builder, val, type, isSigned = TRUE, id = character()) {
  build(rs_build_cast, builder, if (validate_boolean(isSigned)) "IntCast" else "UIntCast", val, type, id)
}
