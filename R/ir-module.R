#' Make, check and show a module
#'
#' @param id The module's name.
#' @param context Ignored: each module has its own context.
#' @param module,mod A `Module`, or a value in it.
#' @param error Whether an invalid module is an error, of class `rllvm_verify_error`.
#' @param asString Whether to return the text rather than print it.
#' @param x A `Module`, `Value` or `Type`.
#' @param ... Ignored.
#' @return `Module()` gives an empty module. `verifyModule()` gives `TRUE`, or else `FALSE` with the verifier's report
#'   as its attribute `"message"`. `showModule()` and `llvmDump()` print the whole of the IR, unlike `print()`.
#' @examples
#' Module("empty")
#' m <- parseIR("define i32 @f() { %a = add i32 %a, 1 ret i32 %a }")
#' verifyModule(m, error = FALSE)
#' showModule(m)
#' llvmDump(m$f)
#' @export
Module <- function(id = "module", context = NULL) count_memory(rs_new_module(id))

#' @rdname Module
#' @export
verifyModule <- function(module, error = TRUE) {
  if (validate_boolean(error)) return(rs_verify_module(module))
  tryCatch(rs_verify_module(module), rllvm_verify_error = function(e) structure(FALSE, message = conditionMessage(e)))
}

#' @rdname Module
#' @export
showModule <- function(mod, asString = FALSE) {
  text <- rs_node_text(getModule(mod))
  if (validate_boolean(asString)) return(text)
  cat(plain_lines(text))
  invisible(text)
}

#' @rdname Module
#' @export
llvmDump <- function(x, ...) {
  has_text <- inherits(x, c("Type", "Metadata", "NamedMDNode", "IRBuilder"))
  writeLines(sub("\n$", "", plain_lines(if (has_text) as.character(x) else rs_node_text(x))))
  invisible(x)
}

#' The functions and variables of a module
#'
#' @param mod,module A `Module`.
#' @param file A `Module`, or anything that [parseIR()] reads.
#' @param names Whether to give names rather than `Function`s.
#' @param dropInternal,allowInternal Whether to leave out, or to find, what other modules cannot see, such as C's
#'   `static` functions and variables.
#' @param private Whether to include the variables that the compiler made up, such as string literals.
#' @param var A variable's name.
#' @return Named lists. `getModuleFunctions()` includes functions that are only declared, and `getDefinedRoutines()`
#'   does not. `getGlobalVariable()` gives one `GlobalVariable`, or `NULL`.
#' @examples
#' m <- parseIR(c(
#'   "@count = global i32 0", "declare double @sqrt(double)", "define void @f() { ret void }"
#' ))
#' names(getModuleFunctions(m))
#' getDefinedRoutines(m)
#' getGlobalVariables(m)
#' getGlobalVariable(m, "count")
#' @export
getModuleFunctions <- function(mod) rs_module_functions(mod)

#' @rdname getModuleFunctions
#' @export
getDefinedRoutines <- function(file, module = if (isS4(file)) file else parseIR(file), names = TRUE,
                               dropInternal = TRUE) {
  routines <- rs_defined_functions(module, dropInternal)
  if (validate_boolean(names)) as.character(base::names(routines)) else routines
}

#' @rdname getModuleFunctions
#' @export
getGlobalVariables <- function(module, private = FALSE) rs_module_globals(module, private)

#' @rdname getModuleFunctions
#' @export
getGlobalVariable <- function(module, var, allowInternal = TRUE) rs_module_global(module, var, allowInternal)

# Rcpp has a class "Module" too, whose objects are environments. Each S3 method for "Module" passes those on, apart from
# the comparisons, which R requires to be the same function for a module and a value.
is_rcpp_module <- function(x) is.environment(x)
