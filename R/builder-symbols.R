#' Add a function or a block
#'
#' `Function()` adds a function to a module. It is a declaration until `Block()` gives it a
#' body. `simpleFunction()` does both, and makes a [builder][IRBuilder].
#'
#' LLVM's pointers do not say what they point to. Rllvm records types such as `DoublePtrType` and `REALSXPType` as
#' `!rllvm.type` metadata, so loads need no `type`, and copies and bitcode keep them.
#'
#' @param name,.name The function's name. If it is taken, LLVM adds a suffix, but `declareFunction()` returns the
#'   function that is already there, which must have the same signature.
#' @param retType The result's [type][types].
#' @param paramTypes,.types A list of types, whose names name the parameters.
#' @param module,mod A `Module`.
#' @param varArgs Whether further arguments may follow, as for `printf`.
#' @param ... For `Function()`, attributes for [setFuncAttributes()]. For `simpleFunction()`, the parameters' types.
#' @param .createLocalVars Whether to store each parameter in a local variable.
#' @param def A list of the result's type, then the parameters' types. An element named `...`, or the string `"..."`,
#'   allows further arguments.
#' @param linkage A [linkage][getLinkage].
#' @param fun A `Function`.
#' @param id The label, or one for each of several blocks.
#' @param context Ignored.
#' @param n How many blocks to make, if there are not several labels.
#' @return A `Function`. `Block()` gives a `BasicBlock`, or a list of several. `simpleFunction()` gives a list of `ir`,
#'   `params`, `fun`, `module`, `block` and `vars`.
#' @examples
#' m <- Module("example")
#' root <- declareFunction(list(DoubleType, DoubleType), "sqrt", m)
#' f <- Function("firstRoot", DoubleType, list(x = DoublePtrType), m)
#' ir <- IRBuilder(Block(f, "entry"))
#' ir$createRet(ir$createCall(root, ir$createLoad(f$x)))
#' showModule(m)
#' @family building
#' @export
Function <- function(name, retType, paramTypes = list(), module = Module(), varArgs = FALSE, ...) {
  paramTypes <- as_type_list(paramTypes)
  signature <- functionType(retType, paramTypes, varArgs)
  fun <- rs_add_function(if (is.null(module)) Module() else module, name, signature, as.character(names(paramTypes)))
  if (...length() > 0L) finish_or_erase(fun, setFuncAttributes(fun, ...)) else fun
}

#' @rdname Function
#' @export
declareFunction <- function(def, name, mod, linkage = ExternalLinkage) {
  def <- as_type_list(def)
  if (!is.list(def) || length(def) == 0L) rllvm_abort("argument", "`def` must be a list of types, the result's first.")
  dots <- vapply(def, identical, NA, "...") | seq_along(def) %in% which(names(def) == "...")
  types <- def[-1L][!dots[-1L]]
  known <- if (is.character(name) && inherits(mod, "Module")) mod[[name]]
  if (is.null(known)) {
    fun <- Function(name, def[[1L]], types, mod, any(dots))
    return(finish_or_erase(fun, setLinkage(fun, linkage)))
  }
  signatures <- c(as.character(getValueType(known)), as.character(functionType(def[[1L]], types, any(dots))))
  if (signatures[1L] != signatures[2L]) {
    rllvm_abort("argument", "`", name, "` already has type `", signatures[1L], "`, not `", signatures[2L], "`.")
  }
  known
}

#' @rdname Function
#' @export
simpleFunction <- function(.name, retType, ..., .types = list(...), module = Module(), .createLocalVars = FALSE) {
  # The original's scripts abbreviate `module`, which R does not match after the dots.
  if (missing(module) && is.list(.types) && inherits(.types[["mod"]], "Module")) {
    module <- .types[["mod"]]
    .types[["mod"]] <- NULL
  }
  validate_boolean(.createLocalVars)
  fun <- Function(.name, retType, .types, module)
  block <- Block(fun, "entry")
  ir <- IRBuilder(block)
  params <- getParameters(fun)
  keep <- function(param, name) {
    variable <- createLocalVariable(ir, getType(param), if (nzchar(name)) paste0(name, ".addr"))
    createStore(ir, param, variable)
    variable
  }
  vars <- if (.createLocalVars) Map(keep, fun[], names(fun)) else list()
  list(ir = ir, params = params, fun = fun, module = getModule(fun), block = block, vars = vars)
}

#' @rdname Function
#' @export
Block <- function(fun, id = character(), context, n = 1) {
  if (is.character(id) && length(id) > 1L && !anyNA(id)) {
    return(structure(lapply(id, rs_add_block, fun = fun), names = id))
  }
  if (!is.numeric(n) || !isTRUE(n >= 1 & n <= 1e6)) rllvm_abort("argument", "`n` must be from 1 to a million.")
  if (n == 1) rs_add_block(fun, id) else lapply(seq_len(n), function(i) rs_add_block(fun, id))
}

#' Copy a function, or declare an intrinsic
#'
#' A copied body loses its debug information. In another module, what it refers to is declared, and its string literals
#' are copied. It must not use other private symbols, such as a `static` function.
#'
#' @param fun A `Function`.
#' @param module The `Module` to add to, which may be that of `fun`.
#' @param id The name of the copy, or of the intrinsic, with or without `"llvm."`.
#' @param body Whether to copy the definition. Otherwise the copy is a declaration.
#' @param moduleLevelChanges,changeSEXPTypes Ignored.
#' @param types The [types] that choose among the intrinsic's overloads.
#' @return A `Function`.
#' @examples
#' m <- Module("example")
#' getIntrinsic(m, "sqrt", DoubleType)
#' copyFunction(parseIR("define i32 @one() { ret i32 1 }")$one, m, body = TRUE)
#' @family building
#' @export
copyFunction <- function(fun, module = getModule(fun), id = getName(fun), body = FALSE, moduleLevelChanges,
                         changeSEXPTypes = TRUE) {
  rs_copy_function(fun, module, id, body)
}

#' @rdname copyFunction
#' @export
getIntrinsic <- function(module, id, types = list()) rs_intrinsic(module, id, as_type_list(types))

#' Add a global variable
#'
#' @param id The variable's name.
#' @param mod A `Module`.
#' @param type The variable's [type][types]. By default it is that of `val`, which for a string is an array of bytes.
#' @param val,value A constant, an R number or a string. A variable without one is defined elsewhere.
#' @param constant Whether the variable is read-only.
#' @param linkage A [linkage][getLinkage].
#' @param threadLocal Whether each thread has its own copy.
#' @param alignment In bytes, or `NA` for the type's own.
#' @param var A `GlobalVariable`.
#' @param builder An [IRBuilder()], whose module gets a private constant that holds the string `val`.
#' @return The `GlobalVariable`.
#' @examples
#' m <- Module("example")
#' count <- createGlobalVariable("count", m, Int64Type, 0)
#' setInitializer(count, 10)
#' getValue(count)
#' @family building
#' @export
createGlobalVariable <- function(id, mod, type = NULL, val = NULL, constant = FALSE, linkage = ExternalLinkage,
                                 threadLocal = FALSE, alignment = NA) {
  if (is.null(val) && !inherits(type, "Type")) {
    val <- type
    type <- NULL
  }
  var <- rs_add_global(mod, id, type, val, constant, threadLocal)
  finish_or_erase(var, {
    setLinkage(var, linkage)
    if (!is_single_na(alignment)) setAlignment(var, alignment)
  })
}

#' @rdname createGlobalVariable
#' @export
setInitializer <- function(var, value) {
  rs_set_initializer(var, value)
  invisible(var)
}

#' @rdname createGlobalVariable
#' @export
createGlobalString <- function(builder, val, id = character()) rs_add_string(insertion_point(builder), val, id)
