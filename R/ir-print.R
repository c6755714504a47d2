#' Printing handles
#'
#' A handle prints in lines that fit the console, and stops after `n` of them. Metadata attachments and debug records
#' are left out; [llvmDump()] shows everything. `format()` gives one line. Both are safe on a stale handle.
#'
#' @param x A `Module`, a `Value`, or a list from [getBlocks()] or [getParameters()].
#' @param n The most lines to print below the heading.
#' @param ... Ignored.
#' @return `print()` gives `x` invisibly.
#' @examples
#' m <- parseIR("define i32 @twice(i32 %x) { %sum = add i32 %x, %x ret i32 %sum }")
#' m
#' print(m$twice, n = 1)
#' format(m$twice$x)
#' @aliases show,Module-method show,Value-method show,BasicBlockList-method show,ParameterList-method
#' @export
print.Value <- function(x, n = 20L, ...) {
  has_body <- rs_is_live(x) && inherits(x, c("Function", "BasicBlock"))
  print_lines(x, format(x), if (has_body) body_lines(x), n)
}

#' @rdname print.Value
#' @export
print.Module <- function(x, n = 20L, ...) {
  if (is_rcpp_module(x)) return(NextMethod())
  if (!rs_is_live(x)) return(print_lines(x, format(x), NULL, n))
  print_lines(x, format(x), rs_defined_functions(x, FALSE), n, function(f) paste0("  ", call_form(f)))
}

#' @export
print.BasicBlockList <- function(x, n = 20L, ...) {
  heading <- paste0("<", class(x), "> of ", length(x))
  print_lines(x, heading, seq_along(x), n, function(i) paste0("[[", i, "]] ", format(x[[i]])))
}

#' @export
print.ParameterList <- print.BasicBlockList

#' @exportMethod show
local({
  for (class in c("Module", "Value", "BasicBlockList", "ParameterList")) {
    setMethod("show", class, function(object) print(object), where = topenv())
  }
})

#' @rdname print.Value
#' @export
format.Value <- function(x, ...) {
  summary <- if (!rs_is_live(x)) {
    "(stale handle)"
  } else if (inherits(x, "Module")) {
    defined <- length(rs_defined_functions(x, FALSE))
    paste0(
      getName(x), ": ", count_of(defined, "function"), ", ",
      count_of(length(getModuleFunctions(x)) - defined, "declaration"), ", ",
      count_of(length(getGlobalVariables(x, private = TRUE)), "global")
    )
  } else if (inherits(x, "Function")) {
    size <- length(getBlocks(x))
    paste0(call_form(x), ": ", if (size > 0L) count_of(size, "block") else "declared only")
  } else if (inherits(x, "BasicBlock")) {
    paste0(name_or(x, "(unnamed)"), ": ", count_of(length(x), "instruction"))
  } else {
    paste(trimws(ir_lines(x)), collapse = " ")
  }
  paste0("<", class(x), "> ", summary)
}

#' @export
format.Module <- function(x, ...) if (is_rcpp_module(x)) NextMethod() else format.Value(x)

#' @export
str.Value <- function(object, ...) writeLines(fit_console(paste0(" ", format(object))))

#' @export
str.Module <- function(object, ...) if (is_rcpp_module(object)) NextMethod() else str.Value(object)

# The IR without blank lines, comments, debug records and metadata attachments.
ir_lines <- function(x) {
  lines <- strsplit(as.character(x), "\n", fixed = TRUE)[[1L]]
  lines <- lines[!grepl("^\\s*($|;|#dbg_)", lines)]
  sub("(, ![[:alnum:]._]+ (![0-9]+|<0x[0-9a-f]+>))+$|\\s+; preds = .*$", "", lines, perl = TRUE)
}

body_lines <- function(x) {
  lines <- ir_lines(x)
  if (inherits(x, "BasicBlock")) lines[startsWith(lines, " ")] else lines
}

call_form <- function(f) {
  parameters <- names(f)
  unnamed <- !nzchar(parameters)
  parameters[unnamed] <- paste0("%", seq_len(sum(unnamed)) - 1L)
  paste0(name_or(f, "(unnamed)"), "(", paste(parameters, collapse = ", "), ")")
}

name_or <- function(x, otherwise) {
  name <- getName(x)
  if (is.na(name)) otherwise else name
}
