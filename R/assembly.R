#' The assembly code for a module
#'
#' Compiles a copy of the module to position-independent code, for any target that LLVM has.
#'
#' The IR is not optimised first. clang has already fixed the sizes of C's types and the way that arguments are passed,
#' so for faithful code on another target give clang that target too, with `flags = "--target=..."` in [compileIR()].
#'
#' An unknown `triple` or `cpu` is an `rllvm_target_error`. IR that the target cannot compile, such as faulty inline
#' assembly or another target's intrinsic, is an `rllvm_codegen_error`.
#'
#' @param module A `Module`, or anything else that [inferSignatures()] accepts. A `Function` stands for its module.
#' @param triple A target, such as `"aarch64-linux-gnu"`. By default the module's, or this machine's if it has none.
#' @param cpu A processor, such as `"cortex-a15"`, or `"native"` for this machine's. By default, the one that each
#'   function was compiled for.
#' @param level The code generator's optimisation level, from 0 to 3.
#' @return A string.
#' @examples
#' m <- parseIR("define i32 @twice(i32 %x) { %y = add i32 %x, %x ret i32 %y }")
#' cat(getAssemblyCode(m))
#' @family code generation
#' @export
getAssemblyCode <- function(module, triple = NULL, cpu = NULL, level = 2L) {
  rs_assembly_code(as_module(module), triple, cpu, level)
}
