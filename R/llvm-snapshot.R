# A tree or a loop is a snapshot: a plain list of its function and the module's edit count. LLVM's objects stay in Rust.
new_snapshot <- function(fun, class) structure(list(fun = fun, edits = rs_dominator_edits(fun)), class = class)

# The function of `x`, which must have one of `classes` and be up to date.
snapshot_function <- function(x, classes) {
  if (!is.list(x) || !inherits(x, classes)) abort_class(deparse1(substitute(x)), classes, x)
  rs_dominator_check(x$fun, x$edits)
  x$fun
}

# Prints what `describe()` does, unless `x` is out of date.
print_snapshot <- function(x, describe) {
  tryCatch(describe(), rllvm_stale_handle_error = function(e) cat("<", class(x)[1L], ": stale handle>\n", sep = ""))
  invisible(x)
}
