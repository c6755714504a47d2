#' The name, class and parent of a value
#'
#' `as(x, "BasicBlock")`, `as(x, "Function")` and `as(x, "Module")` give the enclosing object at any distance.
#' `as(x, "character")` and `as.character(x)` give the textual IR.
#'
#' @param obj,x,value,val A `Value`. `getName()` and `getModule()` also take a `Module`, and `getName()` takes whatever
#'   else has a name, such as a struct type.
#' @param classname,what The name of a class. `isa()` is [base::isa()], and takes that function's `x` and `what` in
#'   place of `obj` and `classname`.
#' @param ... Ignored.
#' @return `getName()` gives the name without its `%` or `@`, or `NA` for an unnamed value. `getParent()` gives the
#'   block of an instruction, the function of a block or parameter, and the module of a function, a global or a
#'   `NamedMDNode`.
#' @examples
#' f <- parseIR("define i32 @twice(i32 %x) { entry: %y = add i32 %x, %x ret i32 %y }")$twice
#' y <- getInstructions(f)[[1]]
#' getName(y)
#' getClassName(y)
#' isa(y, "Instruction")
#' getParent(y)
#' as(y, "Function") == f
#' as.character(y)
#' @aliases coerce,Value,BasicBlock-method coerce,Value,Function-method coerce,Value,Module-method
#' @export
getName <- function(obj, ...) name_of(obj)

name_of <- function(obj) UseMethod("name_of")

#' @export
name_of.default <- function(obj) rs_node_name(obj)

#' @rdname getName
#' @export
getValueName <- function(val) rs_node_name(val)

#' @rdname getName
#' @export
getClassName <- function(value) rs_class_name(value)

#' @rdname getName
#' @export
isa <- function(obj, classname, x, what) {
  # After a named `x`, the class is the first unnamed argument.
  if (missing(what)) what <- if (!missing(x) && missing(classname)) obj else classname
  if (missing(x)) x <- obj
  if (inherits(x, "RC++Reference") && !inherits(what, "classRepresentation")) validate_string(what, "classname")
  base::isa(x, what)
}

#' @rdname getName
#' @export
getParent <- function(x, ...) if (inherits(x, "NamedMDNode")) getModule(x@module) else rs_node_parent(x)

#' @rdname getName
#' @export
getModule <- function(obj, ...) rs_enclosing_module(obj)

setAs("Value", "BasicBlock", function(from) rs_enclosing_block(from))
setAs("Value", "Function", function(from) rs_enclosing_function(from))
setAs("Value", "Module", function(from) rs_enclosing_module(from))

#' @export
as.character.Value <- function(x, ...) rs_node_text(x)

#' @export
as.character.Module <- function(x, ...) if (is_rcpp_module(x)) NextMethod() else as.character.Value(x)

#' @export
`==.Value` <- function(e1, e2) rs_same_nodes(e1, e2)

#' @export
`==.Module` <- `==.Value`

#' @export
`!=.Value` <- function(e1, e2) !rs_same_nodes(e1, e2)

#' @export
`!=.Module` <- `!=.Value`

#' Where a value is used
#'
#' @param obj,val A `Value`.
#' @param uses A list of `Use`s, by default all of those of `obj`.
#' @param u A `Use`.
#' @param ... Ignored.
#' @return `getAllUsers()` gives a list with one user for each use, in LLVM's order, which is usually the last first.
#'   `getAllUses()` gives a parallel list of `Use`s, each of which records a `@user` and which `@operand` of it, from 1.
#' @examples
#' x <- parseIR("define i32 @twice(i32 %x) { %y = add i32 %x, %x ret i32 %y }")$twice$x
#' getNumUses(x)
#' unique(getAllUsers(x))
#' getUser(getAllUses(x)[[1]])
#' @eval class_tags("Use")
#' @export
getAllUsers <- function(obj, uses = getAllUses(obj)) {
  if (missing(uses)) rs_value_users(obj) else lapply(if (is.list(uses)) uses else list(uses), getUser)
}

setClass("Use", slots = c(user = "ANY", operand = "integer"))

#' @rdname getAllUsers
#' @export
getAllUses <- function(obj) {
  Map(function(user, operand) new("Use", user = user, operand = operand), rs_value_users(obj), rs_use_positions(obj))
}

#' @rdname getAllUsers
#' @export
getUser <- function(u, ...) {
  if (!is(u, "Use")) rllvm_abort("argument", "`u` must be a Use, from getAllUses().")
  getModule(u@user)
  u@user
}

#' @rdname getAllUsers
#' @export
getNumUses <- function(val) length(rs_use_positions(val))
