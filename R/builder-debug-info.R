#' Build debug information
#'
#' Debug information ties instructions and variables to the source that they were compiled from. It reaches
#' [getLocation()], the optimiser's remarks, and the DWARF of [writeObjectFile()]. An engine does not load it.
#'
#' Make a compile unit, describe each function, and call `debugSetLocation()` before building each statement. The
#' location holds for all that the builder then adds to that function. Instructions that were built earlier are at
#' line 0, unless `debugSetLocation()` is given one of them.
#'
#' `newDebugLocalVariable()` names a [local variable][createLocalVariable], or says that from the place of `ir_builder`
#' on, a variable of the source has some other value.
#'
#' Each node is whole when it is made. `finalizeDIBuilder()` is not needed, and a struct cannot refer to itself.
#'
#' @param module A `Module`.
#' @param builder A `DIBuilder`. For `debugSetLocation()`, an [IRBuilder()] or an `Instruction`.
#' @param filename,path The source file and its folder.
#' @param lang `"C"`, `"C89"`, `"C99"`, `"C11"`, `"C_plus_plus"`, `"Fortran77"` or `"Fortran90"`, or DWARF's number.
#' @param producer The compiler's name.
#' @param name The name in the source. A variable's is by default that of `var`.
#' @param size In bits.
#' @param align Ignored.
#' @param dwarf_type `"float"`, `"signed"`, `"unsigned"`, `"boolean"`, `"signed_char"`, `"unsigned_char"`, `"address"`
#'   or `"complex_float"`, or DWARF's number.
#' @param baseType,di_type A debug type. A pointer's may be `NULL`, for `void`.
#' @param num The number of elements.
#' @param fields A named list of debug types.
#' @param args A list of debug types: the result's, or `NULL`, and then each parameter's.
#' @param cu A compile unit. Only `newDebugFunction()` needs it.
#' @param func For `newDebugFunction()`, a `Function`. For `debugSetLocation()`, a scope.
#' @param type For a function, a result of `newDebugFunctionType()`. For a struct, the [structType()] that lays it out.
#' @param sp A scope: a result of `newDebugFunction()` or `newDebugLexicalBlock()`.
#' @param line,lineNo,colNo From 1, or 0 if not known.
#' @param ir_builder An [IRBuilder()] in the function of `sp`.
#' @param var A local variable, or any other value.
#' @param idx Which parameter the variable is, from 1, or 0 if it is none.
#' @return The new [node][getMetadata]. `debugSetLocation()` and `finalizeDIBuilder()` give `builder`, invisibly.
#' @examples
#' s <- simpleFunction("twice", DoubleType, x = DoubleType, .createLocalVars = TRUE)
#' di <- DIBuilder(s$module)
#' unit <- newDebugCompileUnit(di, "twice.R", ".")
#' number <- newDebugBasicType(di, "double", 64, dwarf_type = "float")
#' scope <- newDebugFunction(di, unit, s$fun, newDebugFunctionType(di, list(number, number)), line = 1)
#' newDebugLocalVariable(di, s$ir, scope, s$vars$x, 1, di_type = number, idx = 1)
#' debugSetLocation(s$ir, scope, 2, 3)
#' getLocation(createRet(s$ir, binOp(s$ir, FMul, createLoad(s$ir, s$vars$x), 2)))
#' @family building
#' @aliases DIBuilder-class show,DIBuilder-method
#' @exportClass DIBuilder
#' @export
DIBuilder <- function(module) methods::new("DIBuilder", module = getModule(module))

setClass("DIBuilder", contains = "RC++Reference", slots = c(module = "Module"))
setMethod("show", "DIBuilder", function(object) print.DIBuilder(object))

#' @export
print.DIBuilder <- function(x, ...) print_summary(x, paste("for", getName(x@module)))

debug_module <- function(builder) {
  if (!inherits(builder, "DIBuilder")) abort_class("builder", "DIBuilder", builder)
  builder@module
}

#' @rdname DIBuilder
#' @export
newDebugCompileUnit <- function(builder, filename, path = ".", lang = "C", producer = "Rllvm") {
  rs_new_debug_unit(debug_module(builder), filename, path, lang, producer)
}

#' @rdname DIBuilder
#' @export
newDebugBasicType <- function(builder, name, size, align, dwarf_type) {
  rs_new_debug_basic_type(debug_module(builder), name, size, dwarf_type)
}

#' @rdname DIBuilder
#' @export
newDebugPointerType <- function(builder, baseType, name = character()) {
  rs_new_debug_pointer_type(debug_module(builder), baseType, name)
}

#' @rdname DIBuilder
#' @export
newDebugArrayType <- function(builder, baseType, num) rs_new_debug_array_type(debug_module(builder), baseType, num)

#' @rdname DIBuilder
#' @export
newDebugStructType <- function(builder, type, fields, name = character()) {
  rs_new_debug_struct_type(debug_module(builder), name, type, fields, as.character(if (is.list(fields)) names(fields)))
}

#' @rdname DIBuilder
#' @export
newDebugFunctionType <- function(builder, args, cu) {
  rs_new_debug_function_type(debug_module(builder), if (is.list(args)) args else list(args))
}

#' @rdname DIBuilder
#' @export
newDebugFunction <- function(builder, cu, func, type, line = 0L) {
  rs_new_debug_function(debug_module(builder), cu, func, type, line)
}

#' @rdname DIBuilder
#' @export
newDebugLexicalBlock <- function(builder, sp, lineNo, colNo = 0L) {
  rs_new_debug_block(debug_module(builder), sp, lineNo, colNo)
}

#' @rdname DIBuilder
#' @export
newDebugLocalVariable <- function(builder, ir_builder, sp, var, lineNo, cu, di_type, idx = 0L, name = character()) {
  force(var)
  rs_new_debug_variable(debug_module(builder), insertion_point(ir_builder), sp, var, lineNo, di_type, idx, name)
}

#' @rdname DIBuilder
#' @export
debugSetLocation <- function(builder, func, lineNo, colNo = 0L) {
  if (inherits(builder, "Instruction")) return(after_edit(builder, rs_set_debug_location(builder, func, lineNo, colNo)))
  assign("location", rs_new_debug_location(insertion_point(builder), func, lineNo, colNo), builder_state(builder))
  invisible(builder)
}

#' @rdname DIBuilder
#' @export
finalizeDIBuilder <- function(builder) {
  getModule(debug_module(builder))
  invisible(builder)
}
