#' Targets
#'
#' A *triple*, such as `"aarch64-linux-gnu"`, names an architecture and a system. A `Target` is the code generator for
#' an architecture, and a `TargetMachine` adds a processor and its features. A `TargetMachine` can be the `triple` of
#' [getAssemblyCode()], [writeObjectFile()], [stackFrame()] and [stackUsage()].
#'
#' @param m A `Module`.
#' @param str,triple A triple.
#' @param arch A name from `getLLVMTargets()`, which overrules `triple`.
#' @param target A `Target`, which must be the one for `triple`.
#' @param cpu A processor, such as `"cortex-a72"`. By default, the target's plainest.
#' @param features Features to switch on or off, such as `c("+avx2", "-fma")`.
#' @param options Must be empty.
#' @return `getTargetTriple()` gives `""` if the module names no target. `getHostCPUFeatures()` gives a named logical
#'   vector, and `getLLVMTargets()` the targets' descriptions, by name. `lookupTarget()` and `createTargetMachine()`
#'   give lists of strings, or an `rllvm_target_error`.
#' @examples
#' m <- Module("m")
#' setTargetTriple(m, getDefaultTargetTriple())
#' getTargetTriple(m)
#' getHostCPUName()
#' head(getHostCPUFeatures())
#' head(getLLVMTargets())
#' createTargetMachine(lookupTarget(getTargetTriple(m)), getTargetTriple(m), getHostCPUName())
#' @family code generation
#' @export
getTargetTriple <- function(m) rs_module_triple(m)

#' @rdname getTargetTriple
#' @export
setTargetTriple <- function(m, str) {
  rs_set_module_triple(m, str)
  invisible(m)
}

#' @rdname getTargetTriple
#' @export
getDefaultTargetTriple <- function() rs_host_target()$triple

#' @rdname getTargetTriple
#' @export
getHostCPUName <- function() rs_host_target()$cpu

#' @rdname getTargetTriple
#' @export
getHostCPUFeatures <- function() {
  features <- strsplit(rs_host_target()$features, ",", fixed = TRUE)[[1]]
  structure(startsWith(features, "+"), names = substring(features, 2L))
}

#' @rdname getTargetTriple
#' @export
getLLVMTargets <- function() rs_backends()

#' @rdname getTargetTriple
#' @export
lookupTarget <- function(triple, arch = character()) {
  targets <- getLLVMTargets()
  if (is_absent(arch) || identical(arch, "")) arch <- rs_target_machine(triple, "", "")$backend
  if (!is.character(arch) || !isTRUE(arch %in% names(targets))) {
    rllvm_abort("target", "`arch` must be one of the names of getLLVMTargets().")
  }
  structure(list(name = arch, description = targets[[arch]]), class = "Target")
}

#' @rdname getTargetTriple
#' @export
createTargetMachine <- function(target = lookupTarget(triple), triple = getDefaultTargetTriple(), cpu = "",
                                features = "", options = list()) {
  if (!inherits(target, "Target")) rllvm_abort("argument", "`target` must be a Target, from lookupTarget().")
  if (!is_absent(options)) rllvm_abort("argument", "`options` must be empty. Set the functions' attributes instead.")
  machine <- rs_target_machine(triple, cpu, features)
  if (machine$backend != target$name) {
    rllvm_abort("target", "'", triple, "' needs the target '", machine$backend, "', not '", target$name, "'.")
  }
  structure(machine, class = "TargetMachine")
}

# What the arguments `triple` and `cpu` ask for. A `TargetMachine` also has `features`.
machine_parts <- function(triple, cpu) {
  if (!inherits(triple, "TargetMachine")) return(list(triple = triple, cpu = cpu))
  if (!is.null(cpu)) rllvm_abort("argument", "Give `cpu` to createTargetMachine(), not beside a TargetMachine.")
  triple
}

#' @export
print.Target <- function(x, ...) {
  cat("<Target> ", x$name, ": ", x$description, "\n", sep = "")
  invisible(x)
}

#' @export
print.TargetMachine <- function(x, ...) {
  writeLines(trimws(plain_text(paste("<TargetMachine>", x$triple, x$cpu, x$features))))
  invisible(x)
}
