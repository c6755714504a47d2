#' Errors raised by Rllvm
#'
#' Every error has the class `rllvm_error`, and a subclass that names the cause.
#'
#' | Subclass | Cause |
#' |---|---|
#' | `rllvm_argument_error` | An argument has the wrong class, length or value. |
#' | `rllvm_index_error` | A subscript is out of range. |
#' | `rllvm_stale_handle_error` | A [handle][handles]'s value was deleted, or the handle was restored from a file. |
#' | `rllvm_file_error` | A file cannot be read or written, or is too large. |
#' | `rllvm_parse_error` | The input is not IR, or too deep. A syntax error has `file`, `line`, `column` and `text`. |
#' | `rllvm_version_error` | The IR is too old or too new for this LLVM. It is also an `rllvm_parse_error`. |
#' | `rllvm_verify_error` | LLVM's verifier rejects the module. |
#' | `rllvm_compile_error` | clang or flang rejects the code. Its `failed` has the messages, named by file. |
#' | `rllvm_package_error` | A path is not the source of an R package. |
#' | `rllvm_build_error` | A package's `configure` or `make` fails, or a package in its `LinkingTo` is missing. |
#' | `rllvm_timeout_error` | In the result of [checkPackages()]: a package met the time limit. |
#' | `rllvm_crash_error` | Likewise: the R process that checked a package died. |
#' | `rllvm_worker_error` | Likewise: the plan's worker could not be reached, or could not start the check. |
#' | `rllvm_link_error` | Modules cannot be linked. |
#' | `rllvm_pass_error` | A pass pipeline cannot be run. |
#' | `rllvm_target_error` | LLVM has no such target triple, cpu or feature. |
#' | `rllvm_codegen_error` | LLVM cannot generate machine code for the module. |
#' | `rllvm_exception_error` | Compiled code throws a C++ exception and does not catch it. |
#' | `rllvm_callback_error` | Compiled code cannot call an [R function][makeNativeFunction], or take its result. |
#' | `rllvm_api_table_error` | A file in `options(Rllvm.api)` has a row that cannot be understood. |
#' | `rllvm_dependency_error` | Something optional that the call needs is not installed. |
#' | `rllvm_internal_error` | A bug in Rllvm. |
#'
#' Ctrl-C is not an error. It signals R's own `interrupt` condition, and nothing of the interrupted work is kept,
#' except what the [cache][clearCache] already holds.
#'
#' @examples
#' tryCatch(parseIR("define i32 @f() { ret i32 }"), rllvm_parse_error = function(e) e$column)
#' @name rllvm_error
NULL

# Signals an error of class `rllvm_<kind>_error`. The message is `...` pasted together, and `fields` holds plain data.
rllvm_abort <- function(kind, ..., fields = list()) {
  classes <- c(paste0("rllvm_", kind, "_error"), "rllvm_error", "error", "condition")
  stop(structure(c(list(message = plain_lines(paste0(...)), call = user_call()), fields), class = classes))
}

# A binding returns a failure as an expression vector of kind, message and fields.
unwrap <- function(result) {
  if (!is.expression(result)) return(result)
  kind <- result[[1L]]
  if (kind == "interrupt") {
    # The interrupt is still pending, and R signals it here. If a handler resumes, the work starts again.
    Sys.sleep(0)
    return(unwrap(eval(substitute(result), parent.frame())))
  }
  rllvm_abort(c(kind, if (kind == "version") "parse"), result[[2L]], fields = result[[3L]])
}

# The call by which the user's code entered Rllvm. It follows callers rather than the stack, where a lazily
# evaluated argument sits on top of the function that it was passed to.
user_call <- function() {
  parents <- sys.parents()
  frame <- sys.nframe()
  entry <- frame
  while (frame > 0L) {
    home <- environmentName(topenv(environment(sys.function(frame))))
    if (!home %in% c("Rllvm", "base", "methods")) break
    if (home == "Rllvm") entry <- frame
    frame <- if (parents[frame] < frame) parents[frame] else 0L
  }
  # do.call() puts values in a call, and a condition must not keep a module alive.
  call <- sys.call(entry)
  as.call(lapply(call, function(part) if (isS4(part) || is.list(part)) quote(...) else part))
}

# For the methods that editors and debuggers call on whatever is in the workspace.
unless_stale <- function(code, otherwise = "(stale handle)") {
  tryCatch(code, rllvm_stale_handle_error = function(e) otherwise)
}
