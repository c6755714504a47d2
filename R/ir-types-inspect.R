#' The type of a value
#'
#' `getType()` gives the type of the value itself. For a local variable, a global, a function or a `getelementptr` that
#' is a pointer, and [getElementType()] tells what it points to. Other pointers are opaque, and it infers that.
#'
#' `getAllocatedType()` is what an `alloca` holds, `getValueType()` what a global holds, and `getSourceElementType()`
#' what a `getelementptr` steps over.
#'
#' @param obj,x A `Value`.
#' @param ... Ignored.
#' @return A [Type][types].
#' @examples
#' m <- parseIR("@table = global [4 x double] zeroinitializer")
#' getType(m[["table"]])
#' getValueType(m[["table"]])
#' @family types
#' @export
getType <- function(obj, ...) {
  if (!inherits(obj, "Type")) return(rs_value_type(obj))
  rs_type_id(obj)
  obj
}

#' @rdname getType
#' @export
getAllocatedType <- function(x) rs_allocated_type(x)

#' @rdname getType
#' @export
getValueType <- function(x) rs_global_value_type(x)

#' @rdname getType
#' @export
getSourceElementType <- function(x) rs_source_element_type(x)

#' The signature of a function
#'
#' @param obj,fun A `Function`, a call or a `FunctionType`.
#' @param ... Ignored.
#' @return The [Type][types] of the result, or for `isVarArg()` whether more arguments may follow the parameters.
#' @examples
#' m <- parseIR("declare i32 @printf(ptr, ...)")
#' getReturnType(m$printf)
#' isVarArg(m$printf)
#' @family types
#' @export
getReturnType <- function(obj, ...) rs_signature(obj)$result

#' @rdname getReturnType
#' @export
getFunctionReturnType <- function(fun) getReturnType(fun)

#' @rdname getReturnType
#' @export
isVarArg <- function(fun) rs_signature(fun)$variadic

#' The parts of a type
#'
#' | Function | Gives |
#' |---|---|
#' | `getElementType()` | What an array or vector holds, or a pointer points to. |
#' | `getScalarType()` | What a vector holds, or any other type itself. |
#' | `getNumElements()` | The length of an array or vector, or the number of a struct's fields. |
#' | `getElementTypes()`, `getFields()` | A list of the types of a struct's fields, named if they are. |
#' | `getTypes()` | A module's named structs, a struct's fields, or the types of a function's parameters. |
#' | `getIntegerBitWidth()` | The width in bits of an integer type or value. |
#'
#' For an opaque pointer `p`, `getElementType(getType(p))` goes by the evidence that [inferParamTypes()] uses, and by
#' R's API: what is passed to it or returned by it as a `SEXP` points to a `struct.SEXPREC`. Where nothing tells, the
#' answer is `VoidType`, as for C's `void *`.
#'
#' @param type,x,obj A [Type][types]. `getTypes()` also takes a `Module` or a `Function`, and `getNumElements()` a
#'   value.
#' @param direct If `FALSE`, go through every level of pointers, arrays and vectors.
#' @param ... Ignored.
#' @return See the table.
#' @examples
#' m <- parseIR("%point = type { i32, [3 x double] }\n@origin = global %point zeroinitializer")
#' fields <- getElementTypes(getTypes(m)$point)
#' getIntegerBitWidth(fields[[1]])
#' getElementType(fields[[2]])
#' getNumElements(fields[[2]])
#' @family types
#' @export
getElementType <- function(type, direct = TRUE, ...) {
  element <- rs_type_element(type)
  has_element <- function(x) !isStructType(x) && !isFunctionType(x) && length(rs_type_parts(x)) == 1L
  while (!validate_boolean(direct) && has_element(element)) element <- rs_type_element(element)
  element
}

#' @rdname getElementType
#' @export
getScalarType <- function(x, ...) if (isVectorType(x)) getElementType(x) else x

#' @rdname getElementType
#' @export
getNumElements <- function(x, ...) rs_type_length(getType(x))

#' @rdname getElementType
#' @export
getElementTypes <- function(x, ...) {
  if (!isStructType(x)) rllvm_abort("argument", "The type `", as.character(x), "` is not a struct.")
  rs_type_parts(x)
}

#' @rdname getElementType
#' @export
getFields <- function(obj, ...) getElementTypes(obj)

#' @rdname getElementType
#' @export
getTypes <- function(x, ...) {
  if (inherits(x, "StructType")) return(getElementTypes(x))
  if (inherits(x, "Function")) return(lapply(getParameters(x), getType))
  if (inherits(x, "Type")) rs_signature(x)$parameters else rs_module_struct_types(x)
}

#' @rdname getElementType
#' @export
getIntegerBitWidth <- function(x, ...) rs_type_bits(getType(x))

type_kinds <- list(
  isArrayType = "Array", isDoubleType = "Double", isFloatType = "Float", isFP128Type = "FP128",
  isFunctionType = "Function", isIntegerType = "Integer", isLabelType = "Label", isMetadataType = "Metadata",
  isPointerType = "Pointer", isPPC_FP128Type = "PPC_FP128", isStructType = "Struct",
  isVectorType = c("FixedVector", "ScalableVector"), isVoidType = "Void", isX86_FP80Type = "X86_FP80"
)

#' The kind of a type
#'
#' `isStringType()` is true of `StringType`, and of a pointer to or an array of `i8`.
#'
#' @param type,x,ty A [Type][types].
#' @param ...,asIs Ignored.
#' @return `TRUE` or `FALSE`. `getTypeID()` gives a named integer, such as `c(IntegerTyID = 13L)`, which is the same
#'   with every version of LLVM.
#' @examples
#' isPointerType(StringType)
#' getTypeID(Int64Type)
#' @name type-kinds
#' @family types
#' @eval family_tags(names(type_kinds), "type")
NULL

list2env(envir = environment(), lapply(type_kinds, function(kinds) {
  ids <- paste0(kinds, "TyID")
  function(type) names(rs_type_id(type)) %in% ids
}))

#' @rdname type-kinds
#' @export
isStringType <- function(ty, asIs = FALSE) {
  (isPointerType(ty) || isArrayType(ty)) && identical(rs_type_parts(ty), list(Int8Type))
}

#' @rdname type-kinds
#' @export
getTypeID <- function(x, ...) rs_type_id(x)

#' Whether two types are the same
#'
#' They are when LLVM sees one type and nothing declared about their pointers differs. So the opaque `ptr` of parsed IR
#' is the same as both `DoublePtrType` and `SEXPType`, but those two differ from each other. [identical()] is stricter:
#' it also asks that both types say the same about their pointers and fields.
#'
#' @param a,b [Type][types]s.
#' @return `TRUE` or `FALSE`.
#' @examples
#' sameType(pointerType(DoubleType), DoublePtrType)
#' sameType(DoublePtrType, Int32PtrType)
#' @family types
#' @export
sameType <- function(a, b) rs_types_agree(a, b)

#' What a function's pointers point to
#'
#' Debug information is used first: it tells a `SEXP`, a string and a pointer to numbers. Without it, a parameter
#' points to the one type through which it is read, written and indexed, in this function and those that it is passed
#' to. A pointer stays opaque if there is no such evidence, or if the evidence disagrees.
#'
#' @param fun A `Function`.
#' @param params A list of its parameters. The default is all of them.
#' @param ... Ignored.
#' @return `inferParamTypes()` gives a list of [Type][types]s, parallel to `params`. `inferReturnPointerType()` gives
#'   the type of the result. `inferRoutinePointerTypes()` gives both, as a list of `returnType` and `params`.
#' @examples
#' m <- parseIR("define double @first(ptr %x) {\n %v = load double, ptr %x\n ret double %v\n}")
#' inferParamTypes(m$first)
#' @family types
#' @export
inferParamTypes <- function(fun, params = getParameters(fun)) {
  lapply(if (is.list(params)) params else list(params), rs_inferred_parameter_type)
}

#' @rdname inferParamTypes
#' @export
inferReturnPointerType <- function(fun, ...) rs_inferred_return_type(fun)

#' @rdname inferParamTypes
#' @export
inferRoutinePointerTypes <- function(fun) list(returnType = inferReturnPointerType(fun), params = inferParamTypes(fun))
