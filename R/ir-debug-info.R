#' Walk a module's debug information
#'
#' `lapplyDebugInfoTypes()` visits every type that the debug information describes. `lapplyDebugInfo()` also visits the
#' compile units, subprograms, global variables and scopes, and `getDebugCounts()` counts each of those.
#'
#' @param mod A `Module`, compiled with `-g` or by [compileIR()].
#' @param fun A function of one [node][getMetadata], such as a `DICompositeType`.
#' @param setClass Ignored: a node always has its class.
#' @param ... Passed to `fun`.
#' @return A list of the results, named as the nodes are in the source (`""` if they are not).
#' @examples
#' m <- compileIR(text = "struct point { int id; double x; } origin;")
#' types <- lapplyDebugInfoTypes(m, identity)
#' sapply(getElements(types$point), function(member) getName(getBaseType(member)))
#' getDebugCounts(m)
#' @family metadata
#' @export
lapplyDebugInfoTypes <- function(mod, fun = identity, setClass = TRUE, ...) {
  lapply(rs_debug_nodes(mod)$types, as_callback(fun), ...)
}

#' @rdname lapplyDebugInfoTypes
#' @export
lapplyDebugInfo <- function(mod, fun = identity, setClass = TRUE, ...) {
  lapply(do.call(c, unname(rs_debug_nodes(mod))), as_callback(fun), ...)
}

as_callback <- function(fun) {
  force(fun)
  tryCatch(match.fun(fun), error = function(e) rllvm_abort("argument", "`fun` must be a function or its name."))
}

#' @rdname lapplyDebugInfoTypes
#' @export
getDebugCounts <- function(mod) lengths(rs_debug_nodes(mod))

#' Read debug information
#'
#' | Function | Gives |
#' |---|---|
#' | `getFilename()`, `getDirectory()`, `getLine()` | The place in the source, or `NA`. |
#' | `getProducer()` | The compiler of a module or compile unit, or `NA`. |
#' | `getBaseType()` | What a type derives from, or the type of a member, variable or function; else `NULL`. |
#' | `getElements()` | A named list of members, enumerators, dimensions, or a signature's result and parameters. |
#'
#' `void` is `NULL`. [getName()] gives a node's name in the source, and [getValue()] the number of an enumerator or a
#' dimension.
#'
#' @param x A [node][getMetadata] of debug information; or a `Module`, `Function`, `GlobalVariable` or `Instruction`,
#'   which stands for the node that describes it. `getElements()` also takes a `StructType`.
#' @param ... Ignored.
#' @return See the table.
#' @examples
#' m <- compileIR(text = "enum colour { RED, GREEN = 5 } chosen;")
#' getLine(m[["chosen"]])
#' sapply(getElements(getBaseType(m[["chosen"]])), getValue)
#' @family metadata
#' @export
getLine <- function(x, ...) rs_debug_line(x)

#' @rdname getLine
#' @export
getFilename <- function(x, ...) rs_debug_texts(x)[["filename"]]

#' @rdname getLine
#' @export
getDirectory <- function(x, ...) rs_debug_texts(x)[["directory"]]

#' @rdname getLine
#' @export
getProducer <- function(x) rs_debug_texts(x)[["producer"]]

#' @rdname getLine
#' @export
getBaseType <- function(x, ...) rs_debug_base_type(x)

#' @rdname getLine
#' @export
getElements <- function(x, ...) if (inherits(x, "Type")) getElementTypes(x) else rs_debug_elements(x)

# The values of LLVM's `DIFlags`. The three kinds of access share the lowest two bits.
debug_flags <- c(
  isPrivate = 1, isProtected = 2, isPublic = 3, isForwardDecl = 2^2, isAppleBlockExtension = 2^3, isVirtual = 2^5,
  isArtificial = 2^6, isObjcClassComplete = 2^9, isObjectPointer = 2^10, isVector = 2^11, isStaticMember = 2^12,
  isLValueReference = 2^13, isRValueReference = 2^14, isBitField = 2^19, isTypePassByValue = 2^22,
  isTypePassByReference = 2^23, isBigEndian = 2^27
)

#' The flags of debug information
#'
#' `isUnsigned()` is about a basic type or an enumerator, and `isOptimized()` about a compile unit or a subprogram. The
#' others report the flag of that name on a type, a member or a subprogram.
#'
#' @param x,obj As for [getLine()].
#' @param ... Ignored.
#' @return `TRUE` if the flag is recorded, otherwise `FALSE`.
#' @examples
#' m <- compileIR(text = "struct options { unsigned quiet : 1; int level; } defaults;")
#' sapply(getElements(getBaseType(m[["defaults"]])), isBitField)
#' @name debug-flags
#' @family metadata
#' @eval family_tags(names(debug_flags), "x, ...")
NULL

list2env(envir = environment(), lapply(debug_flags, function(flag) {
  mask <- if (flag <= 3) 3 else flag
  function(x, ...) isTRUE(bitwAnd(as.integer(rs_debug_flags(x)$bits), as.integer(mask)) == flag)
}))

#' @rdname debug-flags
#' @export
isUnsigned <- function(obj, ...) isTRUE(rs_debug_flags(obj)$unsigned)

#' @rdname debug-flags
#' @export
isOptimized <- function(x, ...) isTRUE(rs_debug_flags(x)$optimized)

#' Remove debug information
#'
#' @param x A `Module` or a `Function`, which is changed in place.
#' @param ... Ignored.
#' @return Whether there was any to remove, invisibly.
#' @examples
#' m <- compileIR(text = "int one(void) { return 1; }")
#' stripDebugInfo(m)
#' getLine(m$one)
#' @family metadata
#' @export
stripDebugInfo <- function(x, ...) invisible(rs_strip_debug_info(x))
