#' Modules, functions, blocks and instructions as lists
#'
#' `[`, `[[`, `$`, [length()], [as.list()], [lapply()] and its relatives work on every [handle][handles].
#'
#' | Handle | Its elements | Names |
#' |---|---|---|
#' | `Module` | Global variables, then functions, declarations included | Yes |
#' | `Function` | Parameters. For its body, see [getBlocks()]. | Yes |
#' | `BasicBlock` | Instructions | For lookup only: `b[["%sum"]]`, `b[["%3"]]`, `b$sum` |
#' | Any other value | Operands, in LLVM's order | For lookup only |
#'
#' `x[]` gives all the elements as a list, which is what a `for` loop needs. Names are never partially matched. A name
#' that a module or function lacks gives `NULL`; any other subscript that is out of range is an error.
#'
#' `==` and `!=` compare a handle with another, or with each of a list. [identical()], [match()], `%in%` and [unique()]
#' work on lists of handles, so put a single one in a list: `list(x) %in% getInstructions(f)`.
#'
#' @examples
#' m <- parseIR("define i32 @twice(i32 %x) { %sum = add i32 %x, %x ret i32 %sum }")
#' names(m)
#' b <- getEntryBlock(m$twice)
#' sapply(b, class)
#' b[["%sum"]][[1]] == m$twice$x
#' @name subsetting
#' @aliases $,Module-method
#' @importFrom utils .DollarNames
NULL

has_names <- function(x) inherits(x, c("Module", "Function"))

# Walks spend their time here, so this method skips the wrapper. It is S3, which R dispatches with fewer allocations.
#' @export
`[.Value` <- function(x, i, ...) {
  if (!missing(i)) return(select_elements(x, i, x[]))
  elements <- .Call(quick_elements, x)
  if (is.null(elements)) rs_elements(x) else elements
}

# R searches for a method through every superclass on every call, unless the class itself has one.
register_walk_methods <- function() {
  for (class in grep("Inst$|aryOperator$|^BasicBlock$", unlist(value_classes, use.names = FALSE), value = TRUE)) {
    .S3method("[", class, `[.Value`)
  }
}

#' @export
`[.Function` <- function(x, i, ...) {
  if (missing(i)) structure(rs_elements(x), names = rs_element_names(x)) else select_elements(x, i, x[])
}

#' @export
`[.Module` <- function(x, i, ...) if (is_rcpp_module(x)) NextMethod() else `[.Function`(x, i)

# `elements` is only evaluated for positions: a name is looked up without listing the module.
select_elements <- function(x, i, elements) {
  if (is.character(i)) {
    return(structure(lapply(unname(i), function(name) x[[name]]), names = if (has_names(x)) i))
  }
  validate_subscript(i, length(elements))
  if (length(elements) == 0L) elements else elements[i]
}

validate_subscript <- function(i, size) {
  if (!mode(i) %in% c("numeric", "logical", "NULL") || anyNA(i)) {
    rllvm_abort("argument", "A subscript must be numbers, logicals or names, without NA.")
  }
  furthest <- if (is.logical(i)) length(i) * (length(i) > 1L) else max(0, trunc(abs(as.numeric(i))))
  if (furthest > size) rllvm_abort("index", "Index ", furthest, " is out of range: the length is ", size, ".")
  if (all(c(-1, 1) %in% sign(as.numeric(i)))) {
    rllvm_abort("argument", "A subscript cannot mix positive and negative numbers.")
  }
}

#' @export
`[[.Value` <- function(x, i, ...) {
  if (!is.character(i)) return(rs_element_at(x, i))
  element <- rs_element_named(x, i)
  if (is.null(element) && !has_names(x)) rllvm_abort("index", "This ", class(x), " has no element `", i, "`.")
  element
}

#' @export
`[[.Module` <- function(x, i, ...) if (is_rcpp_module(x)) NextMethod() else `[[.Value`(x, i)

#' @export
`$.Value` <- function(x, name) x[[name]]

#' @export
`$.Module` <- function(x, name) if (is_rcpp_module(x)) NextMethod() else `$.Value`(x, name)

# Once Rcpp is loaded, its S4 method for "Module" would be chosen before the S3 one.
#' @exportMethod $
setMethod("$", "Module", `$.Value`)

#' @export
as.list.Value <- function(x, ...) x[]

#' @export
as.list.Module <- function(x, ...) if (is_rcpp_module(x)) NextMethod() else as.list.Value(x)

# Debuggers and editors call the next methods on whatever is in the workspace, so a stale handle is simply empty.

#' @export
length.Value <- function(x) if (rs_is_live(x)) rs_element_count(x) else 0L

#' @export
length.Module <- function(x) if (is_rcpp_module(x)) NextMethod() else length.Value(x)

#' @export
names.Function <- function(x) if (rs_is_live(x)) rs_element_names(x)

#' @export
names.Module <- function(x) if (is_rcpp_module(x)) NextMethod() else names.Function(x)

#' @export
.DollarNames.Value <- function(x, pattern = "") {
  names <- as.character(names.Function(x))
  grep(pattern, unique(names[nzchar(names)]), value = TRUE)
}

#' @export
.DollarNames.Module <- function(x, pattern = "") if (is_rcpp_module(x)) NextMethod() else .DollarNames.Value(x, pattern)
