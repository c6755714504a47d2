#' Infer what native routines return
#'
#' Works out what each routine that R calls can return, from its code alone. An answer covers every path on which the
#' routine returns. What cannot be derived is `NA`, never a guess.
#'
#' @section Which routines:
#' The routines in the tables given to `R_registerRoutines()`, and those that a package reaches by name through
#' `useDynLib()`. Where there are none, every external function that takes and returns `SEXP`.
#'
#' @section Reading a signature:
#' | Text | Meaning |
#' |---|---|
#' | `double[10]`, `double` | A double vector of length 10; of unknown length. |
#' | `double[nrow(x), n]` | A matrix, with extents in terms of the arguments. `?` is unknown. |
#' | `list(a = integer[1], double)` | A list, element by element. |
#' | `<dist> double` | The class, then the value. |
#' | `x`, `x[[2]]`, `..1` | The argument `x`; a part of it; the first argument of a `.External` routine. |
#' | `typeof(x)[length(x)]` | A vector with the type and length of `x`. |
#' | `f(x: double) -> x` | A parameter that decides the result is shown with the types that it can have. |
#' | `a \| b` | Either. |
#'
#' Sizes describe the arguments on entry, as the C API sees them: `n` is `asInteger(n)`, and a vector without
#' dimensions, even a data frame, has `length(x)` rows and one column. `typeof(x)[n]` is `NULL` when `x` is. Arguments
#' are taken to be distinct objects, which matters only to a routine that writes to one.
#'
#' @section Assumptions:
#' `vignette("limits")` lists what an answer assumes, and how often it is exact.
#'
#' @section C++:
#' Functions exported through Rcpp or cpp11 get their types from their wrapper classes, such as `NumericVector`.
#' See `vignette("cxx")`.
#'
#' @section Other libraries:
#' R's API, the C library, BLAS and LAPACK are described by the tables in `system.file("api", package = "Rllvm")`.
#' To describe other functions, name files of the same form in `options(Rllvm.api = )`: see `vignette("api-tables")`.
#'
#' @param x A `Module`, a `Function`, the paths of C or C++ files, the path of an IR file, or a package's source
#'   directory or `.tar.gz`. A directory inside a package stands for that package.
#'   A package is read by [readPackage()], which runs its build scripts. To ask several
#'   questions, read it once and pass the module, which remembers its analysis.
#' @return A data frame with a row for each routine. It prints as its signatures.
#'
#' | Column | Meaning |
#' |---|---|
#' | `routine`, `name` | The C symbol, and the name by which R knows it. |
#' | `interface` | `".Call"`, `".C"`, `".External"` or `".Fortran"`. |
#' | `file`, `line` | Where it is defined. |
#' | `types` | A list column of [typeof()] names. Empty if it never returns, and `NA` if unknown. |
#' | `reason` | Why `types` is `NA`. `.C` and `.Fortran` routines have no result of their own. |
#' | `length` | The length, when it is a constant. |
#' | `names`, `class` | List columns: the attribute when it is the same on every path, else `NA`. Empty if absent. |
#' | `elements` | A list column: for a list of fixed length, the types of each element, such as `"double\|integer"`. |
#' | `signature` | All of it, as text. |
#' | `alternatives` | A list column: the signature as data. |
#'
#' Each alternative is a list of `types`, `names` and `class`, as above; `argument` and `sameTypeAs`, which name an
#' argument; `length` and `dim`, as R code; and `elements`, a list of the same form. What is unknown is `NA`, or `NULL`
#' for `dim` and `elements`.
#' @family routines
#' @examples
#' signatures <- inferSignatures(system.file("extdata", "runs", package = "Rllvm"))
#' signatures
#' signatures[c("routine", "types", "length")]
#' @export
inferSignatures <- function(x) {
  request <- analysis_request(x)
  report_frame(with_openable_paths(rs_signatures(request), request$facts), "rllvm_signatures")
}

#' @export
print.rllvm_signatures <- function(x, ...) {
  if (!all(c("signature", "reason", "interface") %in% names(x))) return(NextMethod())
  if (nrow(x) == 0L) writeLines("No routines that R calls were found.")
  for (row in seq_len(nrow(x))) {
    print_wrapped(x$signature[row])
    if (has_unknown_result(x$signature[row]) && !is.na(x$reason[row])) print_wrapped(paste("#", x$reason[row]), 4L)
  }
  invisible(x)
}

# Whether one of the alternatives is `?`, perhaps after a class or before a size.
has_unknown_result <- function(signature) bytes_match(signature, "(>|[|]) [?]($| [|]|\\[)")
