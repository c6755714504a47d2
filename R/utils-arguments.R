# A handle can have length 0, as a function without parameters has, so `length()` does not tell that nothing was given.
is_absent <- function(x) is.null(x) || ((is.atomic(x) || is.list(x)) && length(x) == 0L)

is_single_na <- function(x) is.atomic(x) && isTRUE(is.na(x))

# For the methods that editors and debuggers call on whatever is in the workspace.
unless_stale <- function(code, otherwise = "(stale handle)") {
  tryCatch(code, rllvm_stale_handle_error = function(e) otherwise)
}

# Gives `made`, a new value, once `finish` has succeeded. A refused call leaves nothing behind in the module.
finish_or_erase <- function(made, finish) {
  force(made)
  on.exit(rs_erase(made))
  force(finish)
  on.exit()
  made
}
