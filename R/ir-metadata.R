metadata_classes <- list(
  Metadata = c("DIArgList", "LocalAsMetadata", "MDNode", "MDString"),
  MDNode = c(
    "DIAssignID", "DIExpression", "DIGlobalVariableExpression", "DILocation", "DIMacro", "DIMacroFile", "DINode",
    "MDTuple"
  ),
  DINode = c(
    "DIEnumerator", "DIGenericSubrange", "DIImportedEntity", "DILabel", "DIObjCProperty", "DIScope", "DISubrange",
    "DITemplateTypeParameter", "DITemplateValueParameter", "DIVariable", "GenericDINode"
  ),
  DIScope = c(
    "DICommonBlock", "DICompileUnit", "DIFile", "DILexicalBlock", "DILexicalBlockFile", "DIModule", "DINamespace",
    "DISubprogram", "DIType"
  ),
  DIType = c(
    "DIBasicType", "DICompositeType", "DIDerivedType", "DIFixedPointType", "DIStringType", "DISubrangeType",
    "DISubroutineType"
  ),
  DIVariable = c("DIGlobalVariable", "DILocalVariable")
)

#' Get and set metadata
#'
#' A module lists nodes under names, each list being a `NamedMDNode`. An instruction, a function or a global variable
#' has at most one node of each kind, such as `"tbaa"` or `"dbg"`.
#'
#' A `NamedMDNode` behaves as a list of its nodes, and an `MDNode` as a list of its operands: `MDString`s, constants,
#' other nodes and `NULL`s. [getValue()] reads strings and constants, and `as.character()` gives IR.
#'
#' @param obj,x A `Module`, an `Instruction`, a `Function` or a `GlobalVariable`. `setMetadata()` also takes a
#'   `NamedMDNode`, which needs no `id`.
#' @param id The name or kind.
#' @param create Whether a module that has no list called `id` gets an empty one.
#' @param values A node, or a list or vector of its operands: strings, numbers, constants, metadata, `NULL`, and lists
#'   for nested nodes. A module adds the node to those that it has under `id`; a value replaces its own.
#' @param inst An `Instruction`.
#' @param ... Ignored.
#' @return `getMetadata()` gives the metadata called `id`, or `NULL`. Without `id` it gives a named list of all, as does
#'   `getAllMetadata()`. `setMetadata()` gives `x`, invisibly.
#' @examples
#' m <- parseIR("define void @f() { ret void }")
#' setMetadata(m, "kernels", list(m$f, "threads", 64L))
#' kernels <- getMetadata(m, "kernels")
#' kernels
#' getValue(kernels[[1]][[3]])
#' @family metadata
#' @aliases show,Metadata-method show,NamedMDNode-method
#' @eval class_tags(c("Metadata", "NamedMDNode", unlist(metadata_classes)))
#' @export
getMetadata <- function(obj, id, create = FALSE, ...) {
  if (validate_boolean(create) && is.null(getMetadata(obj, if (!missing(id)) id))) rs_create_named_metadata(obj, id)
  all <- if (inherits(obj, "Module")) {
    sapply(rs_metadata_names(obj), function(name) new("NamedMDNode", module = obj, name = name), simplify = FALSE)
  } else {
    rs_metadata_attachments(obj)
  }
  if (missing(id)) return(all)
  if (!is.character(id) || length(id) != 1L || is.na(id)) rllvm_abort("argument", "`id` must be a single string.")
  all[[id]]
}

#' @rdname getMetadata
#' @export
getAllMetadata <- function(inst) getMetadata(inst)

#' @rdname getMetadata
#' @export
hasMetadata <- function(x, ...) length(c(list(), getMetadata(x, ...))) > 0L

#' @rdname getMetadata
#' @export
hasMetadataOtherThanDebugLoc <- function(x, ...) any(names(getMetadata(x)) != "dbg")

#' @rdname getMetadata
#' @export
setMetadata <- function(x, id, values, ...) {
  if (inherits(x, "NamedMDNode")) {
    setMetadata(x@module, x@name, values)
    return(invisible(x))
  }
  rs_set_metadata(x, id, if (inherits(values, "MDNode")) values else metadata_node(x, values))
  invisible(x)
}

metadata_node <- function(owner, values) {
  operand <- function(value) {
    if (is.null(value) || isS4(value)) return(value)
    if (is.list(value) || (is.atomic(value) && length(value) != 1L)) return(metadata_node(owner, value))
    if (is.character(value)) value else createConstant(val = value)
  }
  rs_metadata_node(owner, lapply(if (is.list(values) || is.atomic(values)) values else list(values), operand))
}

has_metadata_operands <- function(x) inherits(x, c("MDNode", "NamedMDNode"))

setClass("Metadata", contains = "RC++Reference", slots = c(ref = "externalptr"))
define_classes(metadata_classes)
setClass("NamedMDNode", contains = "RC++Reference", slots = c(module = "Module", name = "character"))

# Nodes can form cycles, so one that is an operand is left as it is.
metadata_value <- function(x) {
  if (inherits(x, c("DIEnumerator", "DISubrange"))) {
    number <- rs_debug_number(x)
    return(if (is.null(number)) NA_integer_ else getValue(number))
  }
  text <- rs_metadata_string(x)
  if (!is.null(text)) return(text)
  readable <- function(operand) inherits(operand, c("MDString", "ConstantData"))
  lapply(rs_metadata_operands(x), function(operand) if (readable(operand)) getValue(operand) else operand)
}

#' @export
as.list.Metadata <- function(x, ...) rs_metadata_operands(x)

#' @export
as.list.NamedMDNode <- function(x, ...) rs_named_metadata(x@module, x@name)

#' @export
length.MDNode <- function(x) unless_stale(length(as.list(x)), 0L)

#' @export
length.NamedMDNode <- length.MDNode

#' @export
`[.MDNode` <- function(x, i, ...) {
  if (missing(i)) return(as.list(x))
  if (is.character(i)) rllvm_abort("index", "The operands of metadata have no names.")
  select_elements(x, i, as.list(x))
}

#' @export
`[.NamedMDNode` <- `[.MDNode`

#' @export
`[[.MDNode` <- function(x, i, ...) {
  chosen <- x[i]
  if (length(chosen) != 1L) rllvm_abort("index", "The subscript must choose one operand.")
  chosen[[1L]]
}

#' @export
`[[.NamedMDNode` <- `[[.MDNode`

#' @export
as.character.Metadata <- function(x, ...) rs_metadata_text(x)

#' @export
as.character.NamedMDNode <- function(x, ...) vapply(as.list(x), as.character, "")

#' @export
name_of.Metadata <- function(obj) rs_debug_texts(obj)[["name"]]

#' @export
name_of.NamedMDNode <- function(obj) {
  getModule(obj@module)
  obj@name
}

#' @export
`==.Metadata` <- function(e1, e2) identical(e1, e2)

#' @export
`!=.Metadata` <- function(e1, e2) !identical(e1, e2)

#' @export
`==.NamedMDNode` <- `==.Metadata`

#' @export
`!=.NamedMDNode` <- `!=.Metadata`

#' @export
print.Metadata <- function(x, ...) print_summary(x, as.character(x))

#' @export
print.NamedMDNode <- function(x, n = 20L, ...) {
  if (!rs_is_live(x@module)) return(print_summary(x, as.character(x)))
  heading <- paste0("<NamedMDNode> !", x@name, ": ", count_of(length(x), "node"))
  print_lines(x, heading, as.list(x), n, function(node) paste0("  ", as.character(node)))
}

setMethod("show", "Metadata", function(object) print.Metadata(object))
setMethod("show", "NamedMDNode", function(object) print.NamedMDNode(object))
