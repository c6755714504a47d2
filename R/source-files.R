#' Compile C, C++ or Fortran to a module
#'
#' Runs the clang or flang that matches Rllvm's LLVM, and links the results into one module. As when R
#' builds a package, R's headers are on the include path, `NDEBUG` is defined, and the standards of C and
#' C++ are R's own, unless `flags` has a `-std=`. In your files, `__GNUC__`, `__clang__` and their version
#' numbers are those of R's compiler. The module has debug information, and the values of C and C++ keep
#' their names from the source.
#'
#' Fortran needs flang, as [readPackage()] describes; without it, the error is an `rllvm_dependency_error`.
#' Files that use each other's modules may come in any order. Of `flags`, flang gets definitions, include
#' paths, `-fopenmp`, and those that choose the source form or the default kinds.
#'
#' Files are compiled `getOption("Rllvm.threads", 2)` at a time. clang's warnings are not shown, though
#' [checkRoutines()] reports those that mean a bug; pass `"-Werror"` to make its default ones errors.
#' `vignette("limits")` has the limits on size.
#'
#' @param files Paths of C files (`.c`), C++ files (`.cpp`, `.cc`, `.cxx`) and Fortran files (`.f`, `.f90`,
#'   `.f95`, `.F`, `.F90`).
#' @param text Source code, as one string or as lines, instead of or beside `files`. Locations in
#'   it have the file name `"<text>"`.
#' @param flags More arguments for clang, one per element, such as `c("-Iinclude", "-DN=3")`.
#' @param optimize The optimisation level, from 0 to 3.
#' @param language The language of `text`: `"c"` or `"c++"`.
#' @return A `Module`. If clang rejects the code, the error has class `rllvm_compile_error`, and
#'   its field `failed` holds clang's messages, named by file.
#' @seealso [readPackage()] for a whole package, [parseIR()] for IR.
#' @examples
#' module <- compileIR(text = "double square(double x) { return x * x; }")
#' module$square
#'
#' sources <- system.file("extdata", "runs", "src", c("runs.c", "helpers.c"), package = "Rllvm")
#' names(compileIR(sources, optimize = 2))
#'
#' tryCatch(compileIR(text = "int f( {"), rllvm_compile_error = function(e) cat(e$failed))
#' @export
compileIR <- function(files = character(), text = NULL, flags = character(), optimize = 0, language = "c") {
  files <- validate_source_files(if (is.null(files)) character() else files)
  if (!is.null(text)) validate_strings(text, "text")
  flags <- validate_compiler_flags(flags)
  validate_optimize(optimize)
  if (!identical(language, "c") && !identical(language, "c++")) {
    rllvm_abort("argument", '`language` must be "c" or "c++".')
  }
  if (length(files) + length(text) == 0) {
    rllvm_abort("argument", "There is nothing to compile: give `files` or `text`.")
  }

  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  languages <- ifelse(is_fortran_file(files), "fortran", ifelse(bytes_match(files, cxx_file_pattern), "cxx", "c"))
  text_language <- if (length(text)) c(c = "c", "c++" = "cxx")[[language]]
  is_mixed <- all(c("c", "cxx") %in% c(languages, text_language))
  flang <- if ("fortran" %in% languages) flang_path()
  if ("fortran" %in% languages && is.null(flang)) rllvm_abort("dependency", flang_advice())
  jobs <- unname(Map(function(file, language) {
    command <- if (language == "fortran") {
      flang_command(flang, flags, file, getwd(), optimize)
    } else {
      clang_command(language == "cxx", file_flags(language, flags, is_mixed), file, optimize)
    }
    list(file = file, language = language, source = file, directory = getwd(), command = command)
  }, files, languages))

  sources <- list()
  if (length(text)) {
    saved <- file.path(scratch, "text")
    write_lines(c(sprintf('#line 1 "%s"', text_file_name), drop_bom(source_bytes(text))), saved)
    sources[[text_file_name]] <- read_text(saved)[-1]
    text_flags <- c("-x", language, file_flags(text_language, flags, is_mixed))
    jobs <- c(jobs, list(list(
      file = text_file_name, language = text_language, source = saved, directory = getwd(), is_piped = TRUE,
      command = clang_command(language == "c++", text_flags, "-", optimize)
    )))
  }

  results <- compile_jobs(jobs, file.path(scratch, "compiled"), is_own = Negate(is_installed_header))
  abort_on_failures("compile", failures(results))
  linked <- link_results(results, basename(results$file[1]), getwd())
  abort_on_failures("link", linked$failed)
  module <- linked$module
  module_source(module) <- source_facts(root = getwd(), sources = sources, warnings = results$warnings)
  module
}

text_file_name <- "<text>"

# `is_mixed` says that the user's `flags` are for both C and C++.
file_flags <- function(language, flags, is_mixed) {
  # A standard of one language is an error in the other.
  is_foreign <- is_mixed & startsWith(flags, "-std=") & bytes_match(flags, "[+][+]") != (language == "cxx")
  c(
    # `-x` may choose another language.
    if (!any(startsWith(flags, "-x"))) standard_flag(language),
    if (asks_for_openmp(flags)) openmp_header_flags(language),
    # Whoever makes warnings errors has chosen which there are.
    if (!any(startsWith(flags, "-Werror"))) warning_flags(),
    paste0("-I", R.home("include")), "-DNDEBUG", "-fPIC", flags[!is_foreign]
  )
}

# Whether each header is R's or an installed package's.
is_installed_header <- function(paths) {
  Reduce(`|`, lapply(c(R.home("include"), .libPaths()), is_within, paths = paths))
}

validate_source_files <- function(files) {
  validate_strings(files, "files")
  files <- expand_path(unname(files))
  for (file in files) {
    if (dir.exists(file)) {
      rllvm_abort("argument", sprintf("'%s' is a directory. For a package, use readPackage().", file))
    }
    if (!file.exists(file)) {
      hint <- if (bytes_match(file, "[;{\n]")) " To compile code in a string, use `text =`." else ""
      rllvm_abort("file", sprintf("File '%s' does not exist.%s", file, hint))
    }
    if (!is_source_file(file)) {
      rllvm_abort("argument", sprintf("'%s' is not a C (.c), C++ (.cpp, .cc, .cxx) or Fortran (.f, .f90) file.", file))
    }
  }
  validate_file_sizes(files, "source")
  files[!duplicated(normalizePath(files))]
}
