#' Call a compiled routine
#'
#' `.llvm()` compiles a routine, unless it has done so since the module last changed, and calls it. `run()` is
#' the same function. `makeRFunction()` gives an R function with the routine's parameter
#' names, which costs about as much to call as [.Call()] and keeps the code as it is now. Like any
#' function that holds a native address, it does not survive being saved.
#'
#' | Parameter or result | Argument | Result |
#' |---|---|---|
#' | `i1` | a logical, or a number, which is true unless it is 0 | logical |
#' | other integers, to `i64` | a whole number in range; `NA` only for `int` | integer if the type fits, else double |
#' | `float`, `double` | a number | double |
#' | `char *` | a string, in UTF-8, or a raw vector | string |
#' | `char **` | a character vector | external pointer |
#' | a pointer to numbers | a vector, converted if need be | external pointer |
#' | `SEXP` | any object | the object |
#' | a pointer to a function | an [R function][makeNativeFunction] or `NULL` | external pointer |
#' | other pointers | a raw vector or `NULL`; any vector if nothing is known of the target | external pointer |
#'
#' Every pointer but a `SEXP` also takes an external pointer. What a pointer points to comes from its declared type,
#' then from debug information, then from its use. An integer is signed unless one of these says otherwise, and a
#' result beyond 2^53 is rounded. Structs by value and variable arguments cannot be passed. A factor or an `integer64`
#' is refused where numbers are wanted, because what R stores for it is not what it shows.
#'
#' A vector for a pointer is copied, unless LLVM proves that the routine only reads it, and its memory lasts for the
#' call. A `SEXP` is passed as it is, as by [.Call()]. An R error or interrupt in the routine unwinds as it does there.
#' A C++ exception that it does not catch becomes an `rllvm_exception_error`. Nothing checks the routine's own use of
#' memory: one that reads past the end of a vector can end R.
#'
#' @param .x,func A `Function`. For `.llvm()` with an engine, its name will do.
#' @param ...,.args The arguments, by position or exact name.
#' @param .ee An [ExecutionEngine()] that has the module. The default is the module's own engine, whose variables keep
#'   their values until the module is edited.
#' @param .all Return the arguments as the routine left them, too?
#' @param .duplicate An index of the arguments to copy in any case, such as a `SEXP` that the routine changes.
#' @param .ffi Accepted for compatibility.
#' @param .asPointer Return a string or `SEXP` as an external pointer?
#' @return The routine's result. With `.all = TRUE`, a list of `value` and then each argument, by parameter name.
#' @examples
#' m <- compileIR(text = "
#'   double square(double v) { return v * v; }
#'   void twice(double *x, int n) { for (int i = 0; i < n; i++) x[i] *= 2; }
#' ")
#' square <- makeRFunction(m$square)
#' square(v = 3)
#' .llvm(m$twice, c(1, 2, 3), 3, .all = TRUE)$x
#' @name run
#' @export
.llvm <- function(.x, ..., .args = list(...), .ee = NULL, .all = FALSE, .duplicate = NULL, .ffi = TRUE,
                  .asPointer = FALSE) {
  entry <- rs_jit_entry(if (is.character(.x)) engine_symbol(.x, .ee) else .x, .ee)
  if (!missing(.args) && typeof(.args) != "list") rllvm_abort("argument", "`.args` must be a list.")
  if (!is.null(.duplicate)) .args <- duplicate_some(.args, .duplicate)
  is_plain <- missing(.all) && missing(.asPointer)
  options <- if (is_plain) 0L else validate_boolean(.all) + 2L * validate_boolean(.asPointer)
  value <- call_address(entry$listed, .args, options)
  if (.all) names(value) <- c("value", entry$parameters)
  if (entry$void && !.all) invisible(value) else value
}

#' @rdname run
#' @export
run <- .llvm

# R CMD check expects every `.Call()` to name a registered routine, and a thunk is made at run time.
call_address <- .Call

duplicate_some <- function(args, index) {
  positions <- if (mode(index) %in% c("logical", "numeric", "character")) {
    structure(seq_along(args), names = names(args))[index]
  } else {
    NA
  }
  if (anyNA(positions)) rllvm_abort("argument", "`.duplicate` must select some of the arguments.")
  args[positions] <- lapply(args[positions], function(arg) rs_jit_duplicate(list(arg))[[1]])
  args
}

# A thunk calls this when an argument is wrong or the routine throws. Its caller is the frame that called `.Call()`.
abort_call <- function(kind, message) {
  call <- sys.call(-1)
  tryCatch(rllvm_abort(kind, message), rllvm_error = function(error) {
    error$call <- if (is.call(call)) as.call(lapply(call, function(part) if (isS4(part)) quote(...) else part))
    stop(error)
  })
}

#' @rdname run
#' @export
makeRFunction <- function(func, .ee = NULL) {
  entry <- rs_jit_entry(engine_symbol(func, .ee), .ee)
  arguments <- lapply(entry$parameters, as.name)
  # .Call() takes at most 65 arguments.
  body <- if (length(arguments) <= 65) {
    as.call(c(quote(.Call), entry$direct, arguments))
  } else {
    call(".Call", entry$listed, as.call(c(quote(list), arguments)), 0L)
  }
  if (entry$void) body <- call("invisible", body)
  formals <- structure(rep(as.list(formals(function(x) NULL)), length(arguments)), names = entry$parameters)
  compiler::cmpfun(as.function(c(formals, body), envir = baseenv()))
}

#' Add a routine that `.Call()` can call
#'
#' The new routine takes R objects, converts them with R's API, calls `fun` and returns its result as an R object. It
#' is part of the module, so it can be saved or compiled with it. Like a wrapper written in C, it does not copy
#' vectors or catch C++ exceptions. To call a routine from this session, [makeRFunction()] is simpler and
#' checks more.
#'
#' @param fun A `Function` of numbers, strings, `double *`, `int *` and `SEXP`, whose result is a number, a `SEXP` or
#'   nothing.
#' @param name The new routine's name.
#' @param mod The module to add it to.
#' @return The new `Function`.
#' @examples
#' m <- parseIR("define i32 @inc(i32 %x) { %y = add i32 %x, 1  ret i32 %y }")
#' .Call(getPointerToFunction(mkCallProxy(m$inc))@ref, 41L)
#' @export
mkCallProxy <- function(fun, name = paste0("r_", getName(fun)), mod = getModule(fun)) {
  if (!inherits(fun, "Function")) rllvm_abort("argument", "`fun` must be a Function.")
  rs_jit_call_proxy(fun, name, mod)
}
