#' Compile C or C++ to a module
#'
#' Runs the clang that matches Rllvm's LLVM, and links the results into one module. R's headers
#' are on the include path and `NDEBUG` is defined, as when R builds a package. The module has
#' debug information, and its values keep their names from the source.
#'
#' Files are compiled `getOption("Rllvm.threads", 2)` at a time. clang's warnings are not shown;
#' pass `"-Werror"` to make them errors. A file or text of more than 100 MB is an `rllvm_file_error`.
#'
#' @param files Paths of C files (`.c`) and C++ files (`.cpp`, `.cc`, `.cxx`).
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
  files <- check_source_files(if (is.null(files)) character() else files)
  if (!is.null(text)) check_strings(text, "text")
  flags <- check_flags(flags)
  check_optimize(optimize)
  if (!identical(language, "c") && !identical(language, "c++")) {
    rllvm_abort("argument", '`language` must be "c" or "c++".')
  }
  if (length(files) + length(text) == 0) {
    rllvm_abort("argument", "There is nothing to compile: give `files` or `text`.")
  }

  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  job <- function(file, cxx, input = file, first = NULL) {
    # A standard of one language is an error in the other, and `files` may mix the two.
    other_standard <- startsWith(flags, "-std=") & bytes_match(flags, "[+][+]") != cxx
    kept <- if (mixed) flags[!other_standard] else flags
    all_flags <- c(first, paste0("-I", R.home("include")), "-DNDEBUG", "-fPIC", kept)
    list(file = file, directory = getwd(), command = clang_command(cxx, all_flags, input, optimize))
  }
  is_cxx <- bytes_match(files, cxx_file_pattern)
  mixed <- length(unique(c(is_cxx, if (length(text)) language == "c++"))) > 1
  jobs <- unname(Map(job, files, is_cxx))

  sources <- list()
  if (length(text)) {
    saved <- file.path(scratch, "text")
    write_lines(c(sprintf('#line 1 "%s"', text_file_name), drop_bom(source_bytes(text))), saved)
    sources[[text_file_name]] <- read_text(saved)[-1]
    jobs <- c(jobs, list(c(job(text_file_name, language == "c++", "-", c("-x", language)), input = saved)))
  }

  results <- run_clang(jobs, file.path(scratch, "clang"))
  abort_on_failures("compile", failures(results))
  linked <- link_results(results, basename(results$file[1]))
  abort_on_failures("link", linked$failed)
  module <- linked$module
  module_source(module) <- source_facts(root = getwd(), sources = sources)
  module
}

text_file_name <- "<text>"

check_source_files <- function(files) {
  check_strings(files, "files")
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
      rllvm_abort("argument", sprintf("'%s' is not a C (.c) or C++ (.cpp, .cc, .cxx) file.", file))
    }
  }
  check_file_sizes(files, "source")
  files[!duplicated(normalizePath(files))]
}

# What a module remembers of its source, as plain data.
#
# package       The package's name, or NULL.
# root          The directory against which relative file names in the debug information resolve;
#               NULL for a tarball.
# sources       The lines of the files that are not on disk, by their name in the debug information.
# files         The package's R code and sources.
# dynlib        See read_dynlibs().
# native_calls  See find_native_calls().
# skipped       The Fortran files.
# failed        Why a file could not be read, named by the file.
source_facts <- function(package = NULL, root = NULL, sources = list(), files = character(), dynlib = list(),
                         native_calls = no_native_calls, skipped = character(), failed = character()) {
  list(
    package = package, root = root, sources = sources, files = files, dynlib = dynlib,
    native_calls = native_calls, skipped = skipped, failed = failed
  )
}
