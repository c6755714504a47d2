#' Assembly, object files and PTX for a module
#'
#' Compiles a copy of the module to position-independent code, for any target that LLVM has.
#'
#' The IR is not optimised first. clang has already fixed the sizes of C's types and the way that arguments are passed,
#' so for faithful code on another target give clang that target too, with `flags = "--target=..."` in [compileIR()].
#'
#' An unknown `triple` or `cpu` is an `rllvm_target_error`. IR that the target cannot compile, such as faulty inline
#' assembly or another target's intrinsic, is an `rllvm_codegen_error`.
#'
#' @param module,m A `Module`, or anything else that [inferSignatures()] accepts. A `Function` stands for its module.
#' @param triple A target, such as `"aarch64-linux-gnu"`. By default the module's, or this machine's if it has none.
#'   It may also be a `TargetMachine`, from [createTargetMachine()], which brings its own processor and features.
#' @param cpu A processor, such as `"cortex-a15"`, or `"native"` for this machine's. By default, the one that each
#'   function was compiled for.
#' @param level The code generator's optimisation level, from 0 to 3.
#' @param to A file. By default, the bytes are returned.
#' @return `getAssemblyCode()` gives a string, and so does `generatePTX()`, whose assembly is for NVIDIA's GPUs.
#'   `writeObjectFile()` gives a raw vector, or else `to`, invisibly.
#' @examples
#' m <- parseIR("define i32 @twice(i32 %x) { %y = add i32 %x, %x ret i32 %y }")
#' cat(getAssemblyCode(m))
#' length(writeObjectFile(m))
#' if ("nvptx64" %in% names(getLLVMTargets())) cat(generatePTX(m))
#' @family code generation
#' @export
getAssemblyCode <- function(module, triple = NULL, cpu = NULL, level = 2L) {
  rs_machine_code(as_module(module), FALSE, machine_parts(triple, cpu), level)
}

#' @rdname getAssemblyCode
#' @export
writeObjectFile <- function(module, to = character(), triple = NULL, cpu = NULL, level = 2L) {
  bytes <- rs_machine_code(as_module(module), TRUE, machine_parts(triple, cpu), level)
  if (is_absent(to)) return(bytes)
  rs_write_file(bytes, expand_path(to))
  invisible(to)
}

#' @rdname getAssemblyCode
#' @export
generatePTX <- function(m, cpu = NULL, level = 2L) {
  m <- as_module(m)
  getAssemblyCode(m, if (!startsWith(getTargetTriple(m), "nvptx")) "nvptx64-nvidia-cuda", cpu, level)
}
