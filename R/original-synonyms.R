# Each of the original's second names, and the function that it stands for.
original_synonyms <- c(
  .llvmCallFunction = ".llvm",
  createAlloc = "createLocalVariable",
  createBranch = "createBr",
  createCondBranch = "createCondBr",
  createDoubleConstant = "createFloatingPointConstant",
  createGlobalVar = "createGlobalVariable",
  createPhi = "createPHI",
  createReturn = "createRet",
  createReturnVoid = "createRetVoid",
  ExecEng = "ExecutionEngine",
  getArguments = "getArgs",
  getFunctionArgs = "getParameters",
  getIntSize = "getIntegerBitWidth",
  getModuleGlobals = "getGlobalVariables",
  getPointerToRoutine = "getPointerToFunction",
  hasByValAttr = "byVal",
  makeConstant = "createConstant",
  offsets = "structOffsets",
  provideUndefFunctions = "getUndefModuleFunctions",
  Routine = "Function"
)

list2env(lapply(original_synonyms, get, envir = environment()), environment())

synonym_tags <- function(synonyms) {
  c(
    paste("@export", names(synonyms)), paste("@aliases", paste(names(synonyms), collapse = " ")),
    "@section Synonyms:", "| Name | The same function as |", "|---|---|",
    sprintf("| `%s()` | [%s()] |", names(synonyms), synonyms)
  )
}

#' Names kept for the original Rllvm's scripts
#'
#' New code needs none of these. `vignette("migrating")` has the behaviour that differs from the original's, and the
#' names that are retired.
#'
#' @examples
#' identical(createReturn, createRet)
#' @name original
#' @eval synonym_tags(original_synonyms)
#' @order 1
NULL
