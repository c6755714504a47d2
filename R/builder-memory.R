#' Build local variables, loads, stores and addresses
#'
#' Without `type`, a load or an address takes it from the local variable, global, address or declared parameter that the
#' pointer came from. A store must have that type too: use [createBitCast()] to store another.
#'
#' `createGEP()` computes an address. Its first index steps over whole objects, and each later one goes into an array or
#' a struct. `getGetElementPtr()` is its constant form, which for indices of zero is the global itself.
#'
#' @param builder An [IRBuilder()].
#' @param type The [type][types] of the variable, or of what the pointer points to.
#' @param id The result's name.
#' @param beforeTerminator Whether to put the variable before the block's terminator, if it has one.
#' @param size The number of elements.
#' @param val For `createStore()`, a value or an R number. Otherwise a pointer.
#' @param ptr,value A pointer.
#' @param isVolatile,volatile Whether the optimiser must keep the access.
#' @param index Integer values or R numbers, from 0: one, a vector or a list.
#' @param field A field's name, or its position from 0.
#' @param cons A constant pointer, such as a global variable.
#' @param inBounds Whether the address is promised to stay within the object.
#' @param ctx Ignored.
#' @return The new `Value`.
#' @examples
#' point <- structType(list(x = DoubleType, y = DoubleType), "point")
#' s <- simpleFunction("height", DoubleType, p = pointerType(point))
#' createRet(s$ir, createLoad(s$ir, createStructGEP(s$ir, s$params$p, "y")))
#' s$fun
#' @family building
#' @export
createLoad <- function(builder, val, isVolatile = FALSE, id = character(), type = NULL) {
  build(rs_build_load, builder, val, type, isVolatile, id)
}

#' @rdname createLoad
#' @export
createStore <- function(builder, val, ptr, volatile = FALSE) build(rs_build_store, builder, val, ptr, volatile)

#' @rdname createLoad
#' @export
createLocalVariable <- function(builder, type, id = character(), beforeTerminator = FALSE) {
  at <- insertion_point(builder)
  last <- if (validate_boolean(beforeTerminator) && inherits(at, "BasicBlock")) getTerminator(at)
  rs_build_alloca(located(builder, if (is.null(last)) at else last), type, NULL, id)
}

#' @rdname createLoad
#' @export
createLocalArrayVariable <- function(builder, type, id = character(), size = NULL) {
  build(rs_build_alloca, builder, type, size, id)
}

#' @rdname createLoad
#' @export
createGEP <- function(builder, val, index, id = character(), type = NULL) {
  build(rs_build_address, builder, val, operand_list(index), type, id)
}

operand_list <- function(x) if (is.list(x) || is.atomic(x) || is.null(x)) as.list(x) else list(x)

#' @rdname createLoad
#' @export
createStructGEP <- function(builder, value, field) {
  record <- getElementType(getType(value))
  if (!isStructType(record)) rllvm_abort("argument", "`value` must point to a struct, not `", format(record), "`.")
  if (is.character(field)) {
    field <- match(field, names(rs_type_parts(record))) - 1L
    if (anyNA(field)) rllvm_abort("argument", "`field` is not the name of one of the struct's fields.")
  }
  createGEP(builder, value, list(0L, field))
}

#' @rdname createLoad
#' @export
getGetElementPtr <- function(cons, index = c(0L, 0L), inBounds = FALSE, ctx, type = NULL) {
  rs_constant_address(cons, operand_list(index), type, inBounds)
}
