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
format.Module <- format.Value

#' @export
str.Value <- function(object, ...) writeLines(fit_console(paste0(" ", format(object))))

#' @export
str.Module <- str.Value

# Only the items that are shown get described.
print_lines <- function(x, heading, items, n, describe = identity) {
  if (!is.numeric(n) || length(n) != 1L || is.na(n) || n < 0) rllvm_abort("argument", "`n` must be a number of lines.")
  shown <- seq_len(min(n, length(items)))
  hidden <- length(items) - length(shown)
  lines <- c(heading, vapply(items[shown], describe, ""), if (hidden > 0L) paste("# ... and", hidden, "more"))
  writeLines(fit_console(lines))
  invisible(x)
}

# Like plain_text(), for text that has lines and tabs of its own.
plain_lines <- function(text) {
  controls <- if (l10n_info()$`UTF-8`) "(?![\n\t])\\p{Cc}" else "(?![\n\t])[[:cntrl:]]"
  gsub(controls, " ", printable(text), perl = TRUE)
}

fit_console <- function(lines, width = getOption("width")) {
  lines <- plain_text(substr(lines, 1L, 2L * width))
  ifelse(nchar(lines, "width") > width, paste0(strtrim(lines, width - 3L), "..."), lines)
}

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

count_of <- function(n, noun) paste0(n, " ", noun, if (n != 1L) "s")
