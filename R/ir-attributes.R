#' Whether LLVM knows that no memory is written
#'
#' This reports LLVM's attribute, which clang adds when it optimises. `FALSE` means only that the attribute is absent,
#' as it is from nearly all unoptimised code.
#'
#' @param x An `Argument`, for the memory that it points to; or a `Function` or a call, for all memory.
#' @param ... Ignored.
#' @return `TRUE` or `FALSE`.
#' @examples
#' m <- parseIR("declare void @copy(ptr readonly, ptr)")
#' sapply(getParameters(m$copy), onlyReadsMemory)
#' @family attributes
#' @export
onlyReadsMemory <- function(x, ...) rs_only_reads_memory(x)

parameter_attributes <- c(
  hasByVal = "ByVal", hasInAlloca = "InAlloca", hasInReg = "InReg", hasNest = "Nest", hasNonNull = "NonNull",
  hasPreallocated = "Preallocated", hasReturned = "Returned", hasSExtAttr = "SExt", hasStructRet = "StructRet",
  hasZExtAttr = "ZExt", noAlias = "NoAlias", noCapture = "NoCapture"
)

#' Whether a parameter has an attribute
#'
#' @param arg An `Argument`.
#' @param x An `Argument`, or a call.
#' @param index,idx For a call, which argument, from 1.
#' @param value Whether the callee gets its own copy of what the pointer points to, which must be known.
#' @param ... Ignored.
#' @return `TRUE` or `FALSE`; for a call, one for each of its arguments. `hasPassPointeeByValue()` is true of `byval`,
#'   `inalloca` and `preallocated`. `getParamAlignment()` gives the bytes that a call states for an argument, or 0.
#' @examples
#' m <- parseIR("declare void @f(ptr noalias, ptr byval(i64))")
#' sapply(getParameters(m$f), noAlias)
#' sapply(getParameters(m$f), byVal)
#' @name parameter-attributes
#' @family attributes
#' @eval family_tags(names(parameter_attributes), "arg")
NULL

list2env(envir = environment(), lapply(parameter_attributes, function(name) {
  function(arg) rs_parameter_has_attribute(arg, name)
}))

#' @rdname parameter-attributes
#' @export
byVal <- function(x, ...) {
  if (inherits(x, "CallBase")) rs_arguments_with_attribute(x, "ByVal") else rs_parameter_has_attribute(x, "ByVal")
}

#' @rdname parameter-attributes
#' @export
`byVal<-` <- function(x, index, ..., value) {
  validate_boolean(value)
  if (inherits(x, "CallBase")) {
    rs_set_argument_by_value(x, if (!missing(index)) index, value)
  } else if (!missing(index)) {
    rllvm_abort("argument", "`index` is only for a call.")
  } else if (value) {
    setParamAttributes(x, "ByVal")
  } else {
    rs_remove_parameter_attribute(x, "ByVal")
  }
  x
}

#' @rdname parameter-attributes
#' @export
hasPassPointeeByValue <- function(arg) hasByVal(arg) || hasInAlloca(arg) || hasPreallocated(arg)

#' @rdname parameter-attributes
#' @export
getParamAlignment <- function(x, idx) rs_argument_alignment(x, idx)

function_attributes <- c(canReturnTwice = "ReturnsTwice", doesNoCfCheck = "NoCfCheck", doesNotThrow = "NoUnwind")

#' Get and set attributes
#'
#' `LLVMAttributes` is a named integer vector of every attribute. An attribute can be given as an element of it, by its
#' name there (`"NoUnwind"`), or as IR spells it (`"nounwind"`). `ReadOnly`, `NoCapture` and others that LLVM has
#' respelt keep their names with every version. A limit on memory implies the weaker ones: a `ReadNone` function is
#' also `ReadOnly`. `NoCapture` on a function goes to each parameter that is a pointer. If one attribute cannot be set,
#' none is.
#'
#' @param func A `Function`.
#' @param x A `Function` or a call.
#' @param arg An `Argument`.
#' @param simplify Whether to leave out the attributes that the function lacks.
#' @param ...,.attrs,values The attributes to add. Those that need a number are refused, except that
#'   `setFuncAttributes()` leaves out `Alignment` with a warning: use [setAlignment()].
#' @param force Whether to add an attribute that does not suit the parameter's type, which makes the module invalid.
#' @param context Ignored.
#' @return `getFuncAttributes()` gives a named logical vector, which ends with the keys of any string attributes. The
#'   setters give their first argument, invisibly.
#' @examples
#' f <- parseIR("declare double @sum(ptr)")$sum
#' setFuncAttributes(f, "nounwind", LLVMAttributes["ReadOnly"])
#' setParamAttributes(getParameters(f)[[1]], c("NoAlias", "NoCapture"))
#' getFuncAttributes(f)
#' doesNotThrow(f)
#' @name function-attributes
#' @family attributes
#' @eval family_tags("LLVMAttributes")
NULL

#' @name function-attributes
#' @eval family_tags(names(function_attributes), "x")
NULL

list2env(envir = environment(), lapply(function_attributes, function(name) {
  function(x) rs_has_function_attribute(x, name)
}))

#' @rdname function-attributes
#' @export
getFuncAttributes <- function(func, simplify = TRUE) {
  present <- rs_function_attributes(func)
  listed <- if (validate_boolean(simplify)) present else union(names(LLVMAttributes), present)
  structure(listed %in% present, names = listed)
}

#' @rdname function-attributes
#' @export
setFuncAttributes <- function(func, ..., .attrs = list(...)) {
  names <- attribute_names(.attrs)
  rs_add_function_attributes(func, names[names != "Alignment"])
  # The original takes the bare name, which states no alignment.
  if ("Alignment" %in% names) warning("`Alignment` needs a number, so it is left out: use setAlignment().")
  invisible(func)
}

#' @rdname function-attributes
#' @export
setParamAttributes <- function(arg, values, context, force = FALSE) {
  rs_add_parameter_attributes(arg, attribute_names(values), force)
  invisible(arg)
}

attribute_names <- function(values) {
  name <- function(value) {
    found <- if (is.numeric(value)) names(LLVMAttributes)[match(value, LLVMAttributes)] else value
    if (!is.character(found) || anyNA(found)) {
      rllvm_abort("argument", "An attribute must be a name, or an element of `LLVMAttributes`.")
    }
    found
  }
  as.character(unlist(lapply(if (is.list(values)) values else list(values), name)))
}
