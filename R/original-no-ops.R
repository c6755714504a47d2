# What the original's scripts had to set up, and Rllvm manages itself.

#' @section Contexts:
#' In LLVM, a context owns types and constants. Rllvm gives each module its own and frees them together, and types work
#' in any module, so there is nothing to manage. `LLVMContext()`, `getGlobalContext()` and `getContext()` give a token
#' that every `context` argument accepts, as does `as(x, "LLVMContext")`.
#'
#' @param x A `Module`, `Value` or `Type`. For `isExceptionalTerminator()`, an `Instruction`.
#' @param new,... Ignored.
#' @return The functions for contexts give an `LLVMContext`. Those for targets give `TRUE`, invisibly.
#' @examples
#' Module("m", context = getGlobalContext())
#' @rdname original
#' @aliases coerce,RC++Reference,LLVMContext-method
#' @eval class_tags("LLVMContext")
#' @export
LLVMContext <- function() methods::new("LLVMContext")

setClass("LLVMContext", contains = "RC++Reference", slots = c(ref = "externalptr"))

#' @rdname original
#' @export
getGlobalContext <- function(new = FALSE) LLVMContext()

#' @rdname original
#' @export
getContext <- function(x, ...) {
  if (inherits(x, c("Value", "Module")) || !is(x, "RC++Reference")) getModule(x)
  LLVMContext()
}

setAs("RC++Reference", "LLVMContext", function(from) getContext(from))
# If Rcpp was loaded first, `as()` would look for the superclasses of its class "Module".
setAs("Module", "LLVMContext", function(from) getContext(from))

target_initialisers <- paste0(
  "Initialize", c("NativeTarget", "NVPTXTarget", "AllTargets", "AllTargetMCs", "AllAsmPrinters", "AllAsmParsers")
)

#' @section Targets:
#' Rllvm registers every target when it first needs one. Each `Initialize*()` function does that now.
#'
#' @examples
#' InitializeNativeTarget()
#' @name original
#' @eval family_tags(target_initialisers, "")
NULL

for (name in target_initialisers) assign(name, function() invisible(length(rs_backends()) > 0L))
rm(name)
