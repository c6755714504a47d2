#' Data layouts, and the sizes of types
#'
#' A data layout is a string that gives a target's byte order, and its sizes and alignments.
#'
#' @param from,obj,dataLayout A `Module`, `TargetMachine`, `ExecutionEngine`, `DataLayout` or string. A module without a
#'   layout stands for that of its target, or else this machine's, except that its `getDataLayoutString()` is `""`.
#'   With no argument, that function gives this machine's.
#' @param x For `setDataLayout()`, a `Module`. Otherwise as `from`.
#' @param value As `from`.
#' @param type A `Type`. For `getPointerTypeSize()`, a pointer.
#' @param ty A struct type, which is laid out for this machine.
#' @param varNames Names for its fields.
#' @param ... Ignored.
#' @return `getDataLayout()` gives a string of class `DataLayout`. Sizes, alignments and offsets are in bytes.
#'   `getTypeAllocSize()` includes padding. `getStackAlignment()` is 0 if the layout does not say.
#' @examples
#' m <- Module("m")
#' setDataLayout(m, "E-p:32:32-i64:64-S64")
#' getDataLayoutString(m)
#' layout <- getDataLayout(m)
#' c(isLittleEndian(layout), getPointerSize(layout), getStackAlignment(layout))
#' getPointerTypeSize(layout, DoublePtrType)
#'
#' pair <- structType(list(flag = Int8Type, value = DoubleType), "pair")
#' c(getTypeAllocSize(layout, pair), getABITypeAlignment(layout, pair))
#' structOffsets(pair)
#' @family code generation
#' @export
getDataLayout <- function(from, ...) structure(layout_text(from), class = "DataLayout")

layout_text <- function(x) {
  if (inherits(x, "TargetMachine")) return(x$layout)
  if (inherits(x, "ExecutionEngine")) {
    rs_engine_modules(x)
    return(target_layout(""))
  }
  if (is.character(x)) {
    rs_measure_type(unclass(x), Int8Type)
    return(as.vector(x))
  }
  own <- rs_module_layout(x)
  if (nzchar(own)) own else target_layout(getTargetTriple(x))
}

target_layout <- function(triple) {
  rs_target_machine(if (nzchar(triple)) triple else getDefaultTargetTriple(), "", "")$layout
}

# The last specification that matches `pattern`, which is the one that LLVM obeys.
layout_entry <- function(x, pattern, default) {
  entries <- grep(pattern, strsplit(layout_text(x), "-", fixed = TRUE)[[1]], value = TRUE)
  utils::tail(c(default, entries), 1L)
}

#' @export
print.DataLayout <- function(x, ...) {
  writeLines(plain_text(paste("<DataLayout>", x)))
  invisible(x)
}

#' @rdname getDataLayout
#' @export
getDataLayoutString <- function(obj = createTargetMachine(), ...) {
  if (inherits(obj, "Module")) rs_module_layout(obj) else layout_text(obj)
}

#' @rdname getDataLayout
#' @export
setDataLayout <- function(x, value, ...) {
  rs_set_module_layout(x, layout_text(value))
  invisible(x)
}

#' @rdname getDataLayout
#' @export
isLittleEndian <- function(x, ...) layout_entry(x, "^[eE]$", "e") == "e"

#' @rdname getDataLayout
#' @export
getStackAlignment <- function(dataLayout) as.integer(substring(layout_entry(dataLayout, "^S", "S0"), 2L)) %/% 8L

#' @rdname getDataLayout
#' @export
getPointerSize <- function(dataLayout) getTypeAllocSize(dataLayout, StringType)

#' @rdname getDataLayout
#' @export
getPointerTypeSize <- function(dataLayout, type) {
  if (!isPointerType(type)) rllvm_abort("argument", "`type` must be a pointer type.")
  getTypeAllocSize(dataLayout, type)
}

#' @rdname getDataLayout
#' @export
getTypeAllocSize <- function(dataLayout, type) rs_measure_type(layout_text(dataLayout), type)$size

#' @rdname getDataLayout
#' @export
getABITypeAlignment <- function(dataLayout, type) rs_measure_type(layout_text(dataLayout), type)$alignment

#' @rdname getDataLayout
#' @export
structOffsets <- function(ty, varNames = names(getElementTypes(ty))) {
  if (!isStructType(ty)) rllvm_abort("argument", "`ty` must be a struct type.")
  bytes <- rs_measure_type(target_layout(""), ty)$offsets
  if (!is.null(varNames) && (!is.character(varNames) || length(varNames) != length(bytes))) {
    rllvm_abort("argument", "`varNames` must have a name for each of the ", length(bytes), " fields.")
  }
  structure(bytes, names = varNames)
}
