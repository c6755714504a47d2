# Whatever was added stays alive, because compiled code may have its address.
added_symbols <- new.env()

#' Symbols that compiled code can use
#'
#' A module may use anything that it only declares. An engine looks for it in its other modules, then among the symbols
#' given to `llvmAddSymbol()`, then in R, the C library and every other loaded library. A symbol that is used and found
#' nowhere is an error of class `rllvm_link_error`. Code that is already compiled keeps the addresses that it found.
#'
#' @param ...,.syms Symbols, named as the module names them: external pointers, results of [getNativeSymbolInfo()] or
#'   [getPointerToFunction()], or the names of symbols in loaded libraries. Names and `NativeSymbolInfo` objects need
#'   not be named.
#' @param libs Paths of shared libraries, which stay loaded.
#' @param id A symbol's name.
#' @param dll The name or `DLLInfo` of a library that R has loaded, or `NULL` to look everywhere.
#' @param mod A `Module`.
#' @param filter A regular expression for names to leave out.
#' @param ids The names to consider. By default, those of the functions that `mod` only declares.
#' @param llvmAdd Give the symbols that are found to `llvmAddSymbol()`?
#' @return `dlsym()` gives an external pointer, or `NULL`. `getUndefModuleFunctions()` gives a named list of those.
#'   The others are called for their effect.
#' @examples
#' m <- parseIR("declare double @root(double)")
#' llvmAddSymbol(root = dlsym("sqrt"))
#' .llvm(m$root, 9)
#' getUndefModuleFunctions(parseIR("declare double @cos(double)"))
#' @export
llvmAddSymbol <- function(..., .syms = list(...)) {
  if (!is.list(.syms) && !is.character(.syms)) rllvm_abort("argument", "`.syms` must be a list.")
  for (i in seq_along(.syms)) add_symbol(.syms[[i]], names(.syms)[i])
  invisible()
}

add_symbol <- function(symbol, name) {
  if (inherits(symbol, "NativeSymbolInfo")) {
    own_name <- symbol$name
    # The address of a registered routine is R's record of it.
    symbol <- if (inherits(symbol$address, "RegisteredNativeSymbol")) dlsym(own_name, symbol$dll) else symbol$address
  } else if (is.list(symbol) || is.character(symbol) && length(symbol) != 1) {
    return(llvmAddSymbol(.syms = symbol))
  } else if (is.character(symbol)) {
    own_name <- symbol
    symbol <- dlsym(own_name)
    if (is.null(symbol)) rllvm_abort("link", "No loaded library defines `", own_name, "`.")
  } else {
    own_name <- NULL
  }
  register_symbol(c(name[nzchar(name)], own_name, NA)[1], symbol)
}

register_symbol <- function(name, symbol) {
  if (is.na(name)) rllvm_abort("argument", "An address must be given with a name.")
  if (inherits(symbol, "RegisteredNativeSymbol")) rllvm_abort("argument", "Give the whole NativeSymbolInfo.")
  rs_jit_add_symbol(name, symbol)
  added_symbols[[name]] <- unique(c(added_symbols[[name]], list(symbol)))
}

#' @rdname llvmAddSymbol
#' @export
llvmLoadDLL <- function(libs) {
  if (inherits(libs, "DLLInfo")) libs <- libs[["path"]]
  validate_strings(libs, "libs")
  # The loader would not look in the working directory.
  for (path in path.expand(libs)) rs_jit_load_library(if (file.exists(path)) normalizePath(path) else path)
  invisible(TRUE)
}

#' @rdname llvmAddSymbol
#' @export
dlsym <- function(id, dll = NULL) {
  anywhere <- rs_jit_find_symbol(id)
  if (is.null(dll)) return(anywhere)
  if (is.character(dll) && length(dll) == 1) dll <- getLoadedDLLs()[[dll]]
  if (!inherits(dll, "DLLInfo")) rllvm_abort("argument", "`dll` must be a loaded library or its name.")
  tryCatch(getNativeSymbolInfo(id, dll)$address, error = function(e) NULL)
}

#' @rdname llvmAddSymbol
#' @export
getUndefModuleFunctions <- function(mod, filter = "^llvm", ids = NULL, llvmAdd = TRUE) {
  if (is.null(ids)) ids <- as.character(names(Filter(function(f) !length(getBlocks(f)), getModuleFunctions(mod))))
  validate_strings(ids, "ids")
  if (!is.null(filter)) validate_strings(filter, "filter")
  refuse <- function(condition) rllvm_abort("argument", "`filter` must be a regular expression, not '", pattern, "'.")
  for (pattern in filter) ids <- ids[!tryCatch(grepl(pattern, ids), warning = refuse, error = refuse)]
  symbols <- lapply(structure(ids, names = ids), dlsym)
  if (validate_boolean(llvmAdd)) llvmAddSymbol(.syms = Filter(Negate(is.null), symbols))
  symbols
}
