type_classes <- list(
  Type = c(
    "ArrayType", "DoubleType", "FunctionType", "IntegerType", "PointerType", "StringType", "StructType", "VectorType"
  ),
  PointerType = "SEXPType",
  SEXPType = c("CHARSXPType", "INTSXPType", "LGLSXPType", "REALSXPType", "STRSXPType", "VECSXPType"),
  VectorType = c("FixedVectorType", "ScalableVectorType")
)

predefined_type_names <- c(
  "VoidType", "LabelType", "FloatType", "DoubleType", "Int1Type", "Int8Type", "Int16Type", "Int32Type", "Int64Type",
  "FloatPtrType", "DoublePtrType", "Int32PtrType", "StringType", "SEXPType", type_classes$SEXPType
)

#' Types
#'
#' A `Type` describes one of LLVM's types. It belongs to no module, so `Int32Type` serves in all of them, and
#' `identical(getType(x), Int32Type)` holds for every `i32`. Like a [handle][handles], a type does not survive being
#' saved.
#'
#' LLVM has one pointer type, `ptr`. A `Type` can say more: `DoublePtrType` points to doubles, `StringType` to text that
#' ends in a NUL, `SEXPType` to any R object, and `REALSXPType` and its kin to one of that kind. Each is `ptr` in IR.
#'
#' `as.character()` gives a type as IR spells it, and `==` is [sameType()].
#'
#' @examples
#' DoublePtrType
#' as.character(DoublePtrType)
#' getElementType(DoublePtrType) == DoubleType
#' @name types
#' @family types
#' @aliases show,Type-method
#' @eval family_tags(predefined_type_names)
#' @eval class_tags(c("Type", "StructTypeWithNames", unlist(type_classes)))
NULL

setClass("Type", contains = "RC++Reference", slots = c(ref = "externalptr"))
define_classes(type_classes)
setClass("StructTypeWithNames", contains = "StructType", slots = c(names = "character"))

predefined_types <- function() {
  types <- rs_predefined_types()
  pointees <- types[c("FloatType", "DoubleType", "Int32Type")]
  c(types, structure(lapply(pointees, pointerType), names = sub("Type", "PtrType", names(pointees))))
}

#' @export
as.character.Type <- function(x, ...) rs_type_text(x)

#' @export
format.Type <- function(x, ...) unless_stale(describe_type(x))

describe_type <- function(x) {
  pointers <- 0L
  while (identical(class(x)[1L], "PointerType") && length(rs_type_parts(x)) > 0L) {
    pointers <- pointers + 1L
    x <- getElementType(x)
  }
  text <- if (inherits(x, c("SEXPType", "StringType"))) sub("Type$", "", class(x)) else as.character(x)
  if (pointers > 0L && !is.na(rs_type_name(x))) text <- paste0("%", rs_type_name(x))
  paste0(strrep("ptr to ", pointers), text)
}

#' @export
print.Type <- function(x, ...) {
  fields <- if (is(x, "StructTypeWithNames")) paste0(" (", toString(x@names), ")")
  print_summary(x, paste0(format(x), fields))
}

setMethod("show", "Type", function(object) print.Type(object))

#' @export
`==.Type` <- function(e1, e2) sameType(e1, e2)

#' @export
`!=.Type` <- function(e1, e2) !sameType(e1, e2)

#' @export
name_of.Type <- function(obj) rs_type_name(obj)

#' Make a type
#'
#' Types can nest at most 1000 deep.
#'
#' @param size The width in bits.
#' @param elType The type of the elements, or of what is pointed to. `pointerType(NULL)` is the opaque `ptr`.
#' @param num The number of elements. A vector has at most 65535.
#' @param addrspace The pointer's address space.
#' @param elTypes,argTypes A list of types. The names of `elTypes`, if it has any, name the fields.
#' @param name The struct's name, or `NA` for a literal struct.
#' @param isPacked Whether the fields have no padding between them. `NA` is `FALSE`.
#' @param withNames Whether to keep the names of the fields, which gives a `StructTypeWithNames`.
#' @param returnType The type of the result.
#' @param varArgs Whether more arguments may follow.
#' @param type The kind of R object: `"SEXP"` for any, a name such as `"REAL"` or `"REALSXP"`, or one of R's such as
#'   `"double"`.
#' @param ctxt,context,rawPointer,useClass Ignored: a type belongs to no context, and always has its class.
#' @return A [Type][types].
#' @examples
#' arrayType(getIntegerType(128), 4)
#' structType(list(length = Int32Type, data = pointerType(DoubleType)), "series")
#' functionType(getSEXPType("REAL"), list(SEXPType))
#' @name make-types
#' @family types
NULL

#' @rdname make-types
#' @export
getIntegerType <- function(size, ctxt) rs_integer_type(size)

#' @rdname make-types
#' @export
pointerType <- function(elType, rawPointer = FALSE, addrspace = 0L) rs_pointer_type(elType, addrspace)

#' @rdname make-types
#' @export
arrayType <- function(elType, num) rs_array_type(elType, num)

#' @rdname make-types
#' @export
vectorType <- function(elType, num) rs_vector_type(elType, num)

#' @rdname make-types
#' @export
structType <- function(elTypes, name = NA, context = NULL, isPacked = NA, rawPointer = FALSE, withNames = TRUE) {
  elTypes <- as_type_list(elTypes)
  unless_na <- function(x, default) if (is_single_na(x)) default else x
  fields <- if (validate_boolean(withNames)) names(elTypes)
  rs_struct_type(elTypes, fields, unless_na(name, NULL), unless_na(isPacked, FALSE))
}

#' @rdname make-types
#' @export
functionType <- function(returnType, argTypes, varArgs = FALSE) {
  rs_function_type(returnType, if (missing(argTypes)) list() else as_type_list(argTypes), varArgs)
}

# A lone type stands for a list of one, and `c()` for a list of none.
as_type_list <- function(x) if (is(x, "Type") || is.null(x)) c(list(), x) else x

#' @rdname make-types
#' @export
getSEXPType <- function(type = "SEXP", useClass = FALSE) {
  kinds <- c(
    SEXP = "SEXP", LGL = "LGLSXP", INT = "INTSXP", REAL = "REALSXP", STR = "STRSXP", VEC = "VECSXP", CHAR = "CHARSXP",
    logical = "LGLSXP", integer = "INTSXP", double = "REALSXP", numeric = "REALSXP", character = "STRSXP",
    list = "VECSXP"
  )
  kind <- if (is.character(type) && length(type) == 1L) kinds[sub("SXP(Type)?$", "", type)] else NA
  if (is.na(kind)) rllvm_abort("argument", "`type` must be one of ", toString(dQuote(names(kinds), FALSE)), ".")
  get(paste0(kind, "Type"), topenv())
}
