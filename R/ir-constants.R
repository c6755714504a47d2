#' The value of a constant
#'
#' `getValue()` is an S4 generic, to which other packages can add methods. For a global variable it reads the
#' initializer.
#'
#' | Constant | Value |
#' |---|---|
#' | Integer | An integer if it fits, else a double up to 2^53, else a string of its digits: it is always exact. |
#' | Floating point | A double. |
#' | Bytes that end in NULs and have no other, or a pointer to such a constant | A string. |
#' | Array or vector | An atomic vector if one can hold the elements, else a list. |
#' | Struct | A list. |
#' | `null` | `NULL` |
#' | `undef`, `poison` | `NA` |
#' | Any other address or expression | The constant itself. |
#' | [Metadata][getMetadata] | A string, the number of an enumerator or dimension, or a list of a node's operands. |
#' | Named metadata | A list of the values of its nodes. |
#'
#' Integers are read as signed, except that `i1 true` is 1. A string that is not UTF-8 has the encoding `"bytes"`. A
#' constant of more than ten million elements, or nested more than 200 deep, is refused.
#'
#' @param x A `Constant`, which may be a `GlobalVariable`.
#' @param ... Passed to methods.
#' @return See the table. `getAsCString()` gives a string or fails. `getInitializer()` gives a `Constant`, or `NULL` for
#'   a global that is defined elsewhere. `isZeroValue()` tells whether a constant is zero, null or filled with those.
#' @examples
#' m <- parseIR(paste(
#'   '@name = constant [3 x i8] c"pi\\00"',
#'   "@entry = global { ptr, double, i64 } { ptr @name, double 3.14, i64 9007199254740993 }",
#'   sep = "\n"
#' ))
#' getValue(m[["entry"]])
#' getAsCString(m[["name"]])
#' isZeroValue(getInitializer(m[["entry"]]))
#' @family constants
#' @aliases getValue,ANY-method
#' @export
setGeneric(
  "getValue",
  function(x, ...) {
    # If dispatch evaluated `x`, an error there would lose its class.
    force(x)
    standardGeneric("getValue")
  },
  useAsDefault = function(x, ...) {
    if (inherits(x, "NamedMDNode")) return(lapply(as.list(x), getValue))
    if (inherits(x, c("Metadata", "MetadataAsValue"))) metadata_value(x) else rs_constant_value(x)
  }
)

#' @rdname getValue
#' @export
getAsCString <- function(x, ...) {
  text <- rs_constant_string(x)
  if (is.null(text)) rllvm_abort("argument", "`x` is not a string that ends in a NUL.")
  text
}

#' @rdname getValue
#' @export
getInitializer <- function(x, ...) rs_global_initializer(x)

#' @rdname getValue
#' @export
isZeroValue <- function(x, ...) rs_constant_is_zero(x)

#' Make a constant
#'
#' These constants belong to no module, and can be used in any.
#'
#' `createConstant()` chooses by `type`, or else by the class of `val`: `i1` for a logical, `i32`
#' for an integer, `double` for a double, and an array of bytes for a string.
#'
#' An integer that its type cannot hold, as signed or as unsigned, is an error. To give one beyond 2^53 exactly, write
#' it as a string of digits. `NA_integer_` and `NA_real_` keep the bits that R gives them.
#'
#' @param val A single number, logical or string.
#' @param type A [Type][types]. For a string, an array of `i8`, which is padded with NULs.
#' @param ... For `createIntegerConstant()`, a `type` or a `bitwidth`. The default is `i32`, or `i64` for a number that
#'   needs it.
#' @param builder,context,id,ir Ignored. If `val` is missing, the first argument is taken as the value.
#' @return A `Constant`.
#' @examples
#' createIntegerConstant(14L)
#' getValue(createIntegerConstant("9007199254740993"))
#' createConstant(val = 2, type = FloatType)
#' createStringConstant("text")
#' getValue(constantAggregateZero(arrayType(DoubleType, 3)))
#' @family constants
#' @export
createConstant <- function(builder, val, type = NULL, context, id = character()) {
  if (missing(val)) val <- builder
  if (inherits(val, "Constant")) {
    rs_value_type(val)
    return(val)
  }
  if (is.null(type)) type <- default_type(val)
  if (isIntegerType(type)) {
    createIntegerConstant(val, type = type)
  } else if (is.character(val)) {
    createStringConstant(val, type = type)
  } else if (isPointerType(type) && (is.null(val) || (is.numeric(val) && isTRUE(val == 0)))) {
    getNULLPointer(type)
  } else {
    createFloatingPointConstant(val, type = type)
  }
}

default_type <- function(val) {
  switch(if (inherits(val, "integer64")) "integer64" else typeof(val),
    logical = Int1Type, integer = Int32Type, integer64 = Int64Type, double = DoubleType, character = StringType,
    `NULL` = pointerType(NULL),
    rllvm_abort("argument", "`val` must be a number, a logical or a string, not of class ", class(val)[1L], ".")
  )
}

#' @rdname createConstant
#' @export
createIntegerConstant <- function(val, context, ...) {
  choose_type <- function(type = NULL, bitwidth = NULL, ...) if (is.null(bitwidth)) type else getIntegerType(bitwidth)
  type <- if (!missing(context) && inherits(context, "Type")) context else choose_type(...)
  val <- plain_integer(val)
  if (is.null(type)) {
    number <- if (is.character(val) || is.numeric(val)) suppressWarnings(as.double(val))
    type <- if (isTRUE(number < -2^31 | number >= 2^31)) Int64Type else Int32Type
  }
  rs_number_constant(val, require_type(type, isIntegerType(type), "an integer type"))
}

# R's other ways to hold an integer, as a number or its digits.
plain_integer <- function(val) {
  if (inherits(val, "integer64")) return(as.character(val))
  if (is.logical(val) && !anyNA(val)) return(as.integer(val))
  if (is.integer(val) && identical(unname(val), NA_integer_)) -2^31 else val
}

require_type <- function(type, fits, wanted) {
  if (!fits) rllvm_abort("argument", "`type` must be ", wanted, ", not `", as.character(type), "`.")
  type
}

#' @rdname createConstant
#' @export
createFloatingPointConstant <- function(val, context, type = DoubleType) {
  if (!missing(context) && inherits(context, "Type")) type <- context
  if (is.integer(val) && !is.factor(val)) val <- as.double(val)
  rs_number_constant(val, require_type(type, !isIntegerType(type), "a floating-point type"))
}

#' @rdname createConstant
#' @export
createLogicalConstant <- function(val, context) {
  truth <- if (is.logical(val) || is.numeric(val)) unname(val != 0)
  if (!isTRUE(truth) && !isFALSE(truth)) rllvm_abort("argument", "`val` must be TRUE or FALSE.")
  rs_number_constant(as.integer(truth), Int1Type)
}

#' @rdname createConstant
#' @export
createStringConstant <- function(val, context, type = NULL) rs_string_constant(val, type)

#' @rdname createConstant
#' @export
getTrue <- function(ir) createLogicalConstant(TRUE)

#' @rdname createConstant
#' @export
getFalse <- function(ir) createLogicalConstant(FALSE)

#' @rdname createConstant
#' @export
getNULLPointer <- function(type) rs_zero_constant(require_type(type, isPointerType(type), "a pointer type"))

#' @rdname createConstant
#' @export
constantAggregateZero <- function(type) rs_zero_constant(type)
