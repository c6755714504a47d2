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
#' `m[["x"]] <- value` and `m$x <- value` change the module in place.
#'
#' | `value` | Effect |
#' |---|---|
#' | A number, logical, string or `Constant` | The initial value of the variable `x`, which is added if need be |
#' | A [Type][types] | Declares a variable of that type |
#' | A `Function` | Declares a function with its signature |
#'
#' `m[["x", value = TRUE]]` reads the variable with [getGlobalValue()], and `m[["x", ee = engine]]` in that engine.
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
#' m[["rate"]] <- 0.5
#' m[["rate", value = TRUE]]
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
`[[.Module` <- function(x, i, ..., value = !is.null(ee), ee = NULL) {
  if (is_rcpp_module(x)) return(NextMethod())
  element <- `[[.Value`(x, i)
  if (nargs() > 2L && validate_boolean(value) && !is.null(element)) getGlobalValue(element, ee) else element
}

#' @export
`[[<-.Module` <- function(x, i, ..., value) {
  if (is_rcpp_module(x)) return(NextMethod())
  if (!is_element(x, i, value)) define_symbol(x, i, value)
  x
}

#' @export
`$<-.Module` <- function(x, name, value) {
  if (is_rcpp_module(x)) NextMethod() else `[[<-.Module`(x, name, value = value)
}

#' @export
`[[<-.Function` <- function(x, i, ..., value) {
  if (!is_element(x, i, value)) rllvm_abort("argument", "A parameter cannot be replaced: see replaceAllUsesWith().")
  x
}

#' @export
`$<-.Function` <- function(x, name, value) `[[<-.Function`(x, name, value = value)

# R ends `byVal(m$f$x) <- TRUE` by storing each handle where it came from.
is_element <- function(x, i, value) !is.null(value) && identical(x[[i]], value)

define_symbol <- function(module, name, value) {
  validate_string(name, "i")
  if (is.null(value)) rllvm_abort("argument", "To remove `", name, "`, use eraseFromParent().")
  known <- module[[name]]
  is_declaration <- inherits(value, c("Type", "Function"))
  if (is.null(known)) {
    if (inherits(value, "Function")) copyFunction(value, module, name) else createGlobalVariable(name, module, value)
  } else if (!inherits(known, "GlobalVariable") || is_declaration) {
    rllvm_abort("argument", "The module already has a ", class(known), " called `", name, "`.")
  } else {
    setInitializer(known, value)
  }
}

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
