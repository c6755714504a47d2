#' Let compiled code call an R function
#'
#' `makeNativeFunction()` gives the address of a C function that converts its arguments, calls `fun`, and converts the
#' result. Pass it to a routine, store it with [setGlobalValue()], or give it a name with [llvmAddSymbol()]. It works
#' for as long as R refers to it.
#'
#' [.llvm()] and [makeRFunction()] also take an R function as it is, for that call alone, if the parameter's declared
#' type, debug information or use shows the type of the function.
#'
#' | Type | As an argument of `fun` | As its result |
#' |---|---|---|
#' | A number | As a result of [.llvm()]; an integer is signed | One number that fits |
#' | `SEXP` | The object | An object of that type, which is not protected |
#' | `StringType` | A string | An external pointer or `NULL` |
#' | A pointer to an array of numbers | A copy of them | An external pointer or `NULL` |
#' | Other pointers | An external pointer or `NULL` | An external pointer or `NULL` |
#'
#' @section Errors and interrupts:
#' An error, an interrupt or any other jump out of `fun` reaches R's handlers unchanged. On its way it crosses the
#' compiled code as a C++ exception, so destructors and [landing pads][createInvoke] run, and code that catches every
#' exception can cancel it. It jumps past them, as `Rf_error()` does, from a `noexcept` function on, if R's own C code
#' lies in between, or if the routine was entered by a plain [.Call()].
#'
#' A result of the wrong type is an `rllvm_callback_error`. So is a call through an address that the code has kept for
#' too long, unless that now belongs to another R function of the same type. A call from another thread gives zero
#' without entering R, and is such an error once the routine returns. So is a jump that C++ keeps, and throws again in
#' another call.
#'
#' @param fun An R function.
#' @param type A [functionType()] without variable arguments, or a pointer to one.
#' @return A `NativeFunctionPointer`.
#' @examples
#' m <- compileIR(text = "
#'   double slope(double (*f)(double), double x) { return (f(x + 1e-6) - f(x - 1e-6)) / 2e-6; }
#'   double weight(double);
#'   double heavier(double x) { return 2 * weight(x); }
#' ")
#' .llvm(m$slope, function(x) x^2, 3)
#' try(.llvm(m$slope, function(x) stop("not defined at ", x), 0))
#'
#' llvmAddSymbol(weight = makeNativeFunction(dnorm, functionType(DoubleType, DoubleType)))
#' .llvm(m$heavier, 0)
#' @export
makeNativeFunction <- function(fun, type) rs_jit_native_function(fun, type)
