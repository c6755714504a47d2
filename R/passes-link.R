#' Copy or link modules
#'
#' Both give a new module, and leave their inputs as they were. The inputs must be valid IR.
#'
#' Linking joins each declaration to its definition. `static` functions and variables that share a name are renamed, and
#' those that nothing uses are kept only from the first module. A symbol that is defined twice, or a mix of
#' architectures, is an `rllvm_link_error`.
#'
#' @param x A `Module`. An `Instruction` other than a phi node gives a [copy][cloneInstruction] that is in no block.
#' @param ... For `linkModules()`, `Module`s or lists of them. `clone()` ignores them.
#' @return A `Module`, or the copy of an instruction.
#' @examples
#' one <- parseIR("define i32 @one() { ret i32 1 }")
#' caller <- parseIR(c("declare i32 @one()", "define i32 @f() { %x = call i32 @one() ret i32 %x }"))
#' getDefinedRoutines(linkModules(caller, one))
#' identical(clone(one), one)
#' @export
clone <- function(x, ...) {
  if (inherits(x, "Instruction")) return(detached_clone(x))
  copy <- rs_clone_module(x)
  module_source(copy) <- module_source(x)
  count_memory(copy)
}

#' @rdname clone
#' @export
linkModules <- function(...) count_memory(rs_link_modules(as.list(unlist(list(...)))))
