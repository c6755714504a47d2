# Tests of arguments. Each `validate_*()` signals an error; `check` is kept for the checks of routines.

# A handle can have length 0, as a function without parameters has, so `length()` does not tell that nothing was given.
is_absent <- function(x) is.null(x) || ((is.atomic(x) || is.list(x)) && length(x) == 0L)

is_single_na <- function(x) is.atomic(x) && isTRUE(is.na(x))

validate_boolean <- function(x) {
  if (!isTRUE(x) && !isFALSE(x)) rllvm_abort("argument", "`", deparse(substitute(x)), "` must be TRUE or FALSE.")
  x
}

validate_strings <- function(x, name) {
  if (!is.character(x) || anyNA(x)) {
    rllvm_abort("argument", sprintf("`%s` must be a character vector without NA.", name))
  }
}

validate_string <- function(x, name) {
  if (!is.character(x) || length(x) != 1L || is.na(x) || !nzchar(x)) {
    rllvm_abort("argument", sprintf("`%s` must be one string that is not empty.", name))
  }
}

abort_class <- function(name, classes, x) {
  wanted <- paste(classes, collapse = " or ")
  rllvm_abort("argument", "`", name, "` must be of class ", wanted, ", not ", class(x)[1L], ".")
}
