#' Infer what native routines take
#'
#' Works out, for each parameter of each routine that R calls, which types it must have, what it is read as, and
#' whether it is changed. Calls to helpers, the C library, BLAS and LAPACK are followed.
#'
#' @inheritParams inferSignatures
#' @return A data frame with a row for each parameter.
#'
#' | Column | Meaning |
#' |---|---|
#' | `routine`, `interface` | As in [inferSignatures()]. |
#' | `position` | From 1. For `.External`, the position after the routine's name, found from the `CAR`/`CDR` chain. |
#' | `name` | The name in the source. For `.External`, that of the variable into which it is read. |
#' | `accepts` | A list column, and a guarantee: on every path, any other type raises an error or is misread. |
#' | `usedAs` | A list column: the types that the code reads it as, or converts it to. |
#' | `written` | `TRUE` if some path changes it in place, `FALSE` if proven that none does, and otherwise `NA`. |
#' | `minLength` | The length that every returning path tests for or reads up to. |
#' | `fields`, `slots` | List columns: the names that it looks up in a list, and the S4 slots that it reads. |
#' | `passed` | A list column: the types that the calls in the package's R code may pass, or `NA`. |
#' | `passedLength` | The length that all those calls pass, or `NA`. |
#' | `fresh` | `TRUE` if each is proven to make the vector for the call, so that no other variable shares it. |
#' | `calls` | A list column of data frames: the `file` and `line` of each call, and the last three columns for it. |
#'
#' `accepts` is `NA` when the type is unconstrained, as with `asReal(x)` or an accessor that only some paths reach.
#' When the code never reads a parameter's data, `usedAs` has the types that it tests for. For `.C` and `.Fortran`,
#' `usedAs` follows from the declaration in C or Fortran, and `accepts` from the types in the registration table. The
#' lengths that Fortran passes beside its strings are not parameters.
#'
#' For `.Call` and `.External`, `written` means that the caller's object, or a part of it, is changed: writing to a copy
#' does not count. It is `NA` when the object reaches code that is not in the module, such as another library.
#' Pointers are followed through structs, static variables, function pointers and the data given to a callback. When
#' one may or may not be the pointer that is written through, as in an array that holds several, `written` is `NA`.
#' Conditions are not weighed for `.C`, so a write on a path that no input takes still counts.
#'
#' `passed`, `passedLength` and `fresh` describe the package's own calls, under the assumptions in `vignette("limits")`.
#' The other columns hold for any caller.
#' @family routines
#' @examples
#' inferParameters(system.file("extdata", "runs", package = "Rllvm"))
#' @export
inferParameters <- function(x) {
  request <- analysis_request(x)
  columns <- rs_parameters(request)
  columns$calls <- frames_with_openable_paths(columns$calls, request$facts)
  report_frame(columns, "rllvm_parameters")
}

#' @export
print.rllvm_parameters <- function(x, ...) {
  shown <- as.data.frame(x)
  if (is.list(shown$calls)) shown$calls <- vapply(shown$calls, call_places, "")
  about_calls <- c("passed", "passedLength", "fresh", "calls")
  if (nrow(shown) > 0L && identical(unique(shown$calls), "")) shown <- shown[!names(shown) %in% about_calls]
  is_list <- vapply(shown, is.list, NA)
  shown[is_list] <- Map(collapse_cells, shown[is_list], names(shown)[is_list])
  is_blank <- vapply(shown, function(column) length(column) > 0L && all(column %in% c("", NA)), NA)
  print(shown[!(is_blank & names(shown) %in% c("minLength", "fields", "slots", "passedLength"))], right = FALSE, ...)
  invisible(x)
}

call_places <- function(calls) {
  if (nrow(calls) == 0L) return("")
  paste0(basename(calls$file[1]), ":", calls$line[1], if (nrow(calls) > 1L) sprintf(" +%d", nrow(calls) - 1L))
}

# A list of names may be cut to fit the console. A type never is.
collapse_cells <- function(column, name) {
  text <- vapply(column, cell_text, "", cell_separator(name))
  if (name %in% type_columns) text else as.character(fit_console(text, max(32L, getOption("width") %/% 2L)))
}
