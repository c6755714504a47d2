#' @section Where to start:
#' - A package's native routines: [inferSignatures()], [inferParameters()] and [checkRoutines()].
#' - IR as lists: [readPackage()], [compileIR()] or [parseIR()], then [subsetting].
#' - Building and running: [IRBuilder()], [Optimize()] and [makeRFunction()].
#'
#' `vignette(package = "Rllvm")` lists worked examples of each.
#' @keywords internal
#' @import methods
#' @importFrom utils str
#' @useDynLib Rllvm, .registration = TRUE
"_PACKAGE"
