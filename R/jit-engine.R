#' Execution engines
#'
#' An engine holds the machine code of its modules and the values of their global variables. [.llvm()] needs none,
#' because each module has one of its own; make one to keep separate values, to choose the optimisation level, or to
#' let several modules call each other.
#'
#' An engine compiles a copy of each module when it is first used, optimised for this processor, and links it with
#' ORC's LLJIT. A module's own engine compiles only what each routine needs, when it is first called. The modules do
#' not change. After an edit or `addModule()` an engine compiles again. A variable that holds numbers or text then
#' keeps its value, unless its initial value was edited; any other starts afresh. Functions and
#' addresses taken earlier keep the old code and its variables.
#'
#' Static constructors run when the code is loaded, and destructors never run. Thread-local variables are refused.
#' `noinline` is honoured, except in code that clang compiled at `-O0`, where it gives every function that mark.
#'
#' Code is freed when nothing in R refers to it, unless the address of one of its functions or variables may be held
#' elsewhere, as that of a C finalizer is. Such code, and any whose address you ask for, stays until R ends.
#'
#' @param module A `Module`, or a value in one.
#' @param optimizationLevel From `CodeGenOpt_None` (0) to `CodeGenOpt_Aggressive` (3), like clang's `-O`.
#' @param asFunction Return a function that calls [.llvm()] with the new engine?
#' @param lazy Accepted for compatibility. Every engine waits until it is used.
#' @param ...,.modules Modules to add.
#' @param engine An engine.
#' @return An `ExecutionEngine`. `addModule()`, and `finalizeEngine()`, which compiles at once, return it invisibly.
#' @examples
#' m <- compileIR(text = "int count; int tick(void) { return ++count; }")
#' ee <- ExecutionEngine(m)
#' replicate(3, .llvm(m$tick, .ee = ee))
#' .llvm(m$tick, .ee = ExecutionEngine(m))
#' @eval class_tags(c("ExecutionEngine", "LLJIT", "NativeFunctionPointer", "NativeGlobalVariable"))
#' @aliases show,ExecutionEngine-method
#' @export
ExecutionEngine <- function(module, optimizationLevel = CodeGenOpt_Default, asFunction = FALSE) {
  engine <- addModule(rs_engine_new(optimizationLevel, FALSE), if (is.list(module)) module else list(module))
  if (validate_boolean(asFunction)) function(.x, ...) .llvm(.x, ..., .ee = engine) else engine
}

setClass("ExecutionEngine", contains = "RC++Reference", slots = c(ref = "ANY"))
setClass("LLJIT", contains = "ExecutionEngine")
setMethod("show", "ExecutionEngine", function(object) print(object))
setClass("NativeFunctionPointer", contains = "RC++Reference", slots = c(ref = "ANY"))
setClass("NativeGlobalVariable", contains = "RC++Reference", slots = c(ref = "ANY"))

#' @rdname ExecutionEngine
#' @export
lljit <- function(lazy = FALSE, ..., .modules = list(...)) {
  addModule(rs_engine_new(CodeGenOpt_Default, TRUE), if (isS4(lazy)) lazy else validate_boolean(lazy)[0], .modules)
}

#' @rdname ExecutionEngine
#' @export
addModule <- function(engine, ...) {
  rs_engine_modules(engine)
  modules <- lapply(c(list(), ...), function(x) if (inherits(x, "Value")) getModule(x) else x)
  for (module in modules) {
    rs_engine_add(engine, module)
    # The engine will hold its code.
    count_memory(module)
  }
  invisible(engine)
}

#' @rdname ExecutionEngine
#' @export
finalizeEngine <- function(engine) {
  rs_engine_compile(engine)
  invisible(engine)
}

#' @rdname ExecutionEngine
#' @format NULL
#' @export
CodeGenOpt_None <- 0L

#' @rdname ExecutionEngine
#' @format NULL
#' @export
CodeGenOpt_Less <- 1L

#' @rdname ExecutionEngine
#' @format NULL
#' @export
CodeGenOpt_Default <- 2L

#' @rdname ExecutionEngine
#' @format NULL
#' @export
CodeGenOpt_Aggressive <- 3L

#' @export
print.ExecutionEngine <- function(x, ...) print_summary(x, toString(vapply(rs_engine_modules(x), getName, "")))

# `symbol` itself, or what the engine's modules call by that name. A definition comes before a declaration.
engine_symbol <- function(symbol, engine) {
  if (!is.character(symbol)) return(symbol)
  if (length(symbol) != 1 || is.na(symbol)) rllvm_abort("argument", "A symbol's name must be a single string.")
  found <- Filter(Negate(is.null), lapply(rs_engine_modules(engine), function(module) module[[symbol]]))
  if (!length(found)) rllvm_abort("argument", "The engine has nothing called `", symbol, "`.")
  found[[which.min(vapply(found, function(x) inherits(x, "Function") && !length(getBlocks(x)), NA))]]
}

#' Addresses and global variables in an engine
#'
#' `getGlobalValue()` and `setGlobalValue()` read and write a variable that holds a number, an array of numbers, text
#' or a pointer. Values are converted as in [.llvm()]. A pointer is set from an external pointer, whose target the
#' caller must keep alive.
#'
#' @param fun,funName,funcName,sym,var A function or variable, or its name.
#' @param execEngine,execEng,exec,jit An [ExecutionEngine()]. `NULL` is the module's own, which [.llvm()] uses by
#'   default.
#' @param asStub Accepted for compatibility.
#' @param type What a pointer stands for, such as `StringType`. By default it is the variable's own type.
#' @param value The new value.
#' @param addr An address from one of these functions.
#' @return An address is an object whose `ref` slot is an external pointer that keeps the code alive. [.Call()] accepts
#'   that pointer if the routine takes and returns R objects. `getGlobalValueAtAddress()` gives the function or
#'   variable at an address, or `NULL`. `findRoutine()` gives a `Function`.
#' @examples
#' m <- compileIR(text = "double rate = 2; double scale(double x) { return rate * x; }")
#' ee <- ExecutionEngine(m)
#' setGlobalValue("rate", 10, ee)
#' .llvm(m$scale, 3, .ee = ee)
#' getGlobalValue(m[["rate"]], ee)
#' getName(getGlobalValueAtAddress(ee, getPointerToFunction(m$scale, ee)))
#' @export
getGlobalValue <- function(var, exec = NULL, type = NULL) rs_jit_get_global(engine_symbol(var, exec), exec, type)

#' @rdname getGlobalValue
#' @export
setGlobalValue <- function(var, value, exec = NULL) invisible(rs_jit_set_global(engine_symbol(var, exec), value, exec))

#' @rdname getGlobalValue
#' @export
getPointerToFunction <- function(fun, execEngine = NULL, asStub = FALSE) {
  rs_jit_address(engine_symbol(fun, execEngine), execEngine)
}

#' @rdname getGlobalValue
#' @export
getPointerToGlobal <- function(var, execEngine = NULL) getPointerToFunction(var, execEngine)

#' @rdname getGlobalValue
#' @export
getFunctionAddress <- function(funName, execEngine = NULL) getPointerToFunction(funName, execEngine)

#' @rdname getGlobalValue
#' @export
jitLookup <- function(jit, sym) getPointerToFunction(sym, jit)

#' @rdname getGlobalValue
#' @export
findRoutine <- function(funcName, execEngine) {
  if (!is.character(funcName)) rllvm_abort("argument", "`funcName` must be a single string.")
  engine_symbol(funcName, execEngine)
}

#' @rdname getGlobalValue
#' @export
getGlobalValueAtAddress <- function(execEng, addr) rs_jit_symbol_at(execEng, addr)
