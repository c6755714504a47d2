#' Compile an R package's native code to a module
#'
#' Compiles the C and C++ code of a source package with clang, and links it into one module with
#' debug information and value names.
#'
#' @section This runs the package's build scripts:
#' The package's `configure`, `Makevars` and `Makefile` run with your permissions, as they do in
#' `R CMD INSTALL`. Read only packages that you would be willing to install.
#'
#' @section How the package is built:
#' The build runs in a temporary copy, so `path` is never changed, and objects left there by an
#' earlier build are ignored. R's own rules decide what is compiled and with which definitions,
#' include paths and language standard, so `configure`, `Makevars`, `LinkingTo` and libraries in
#' sub-directories of `src` are honoured. The packages in `LinkingTo` must be installed; those in
#' `Imports` need not be.
#'
#' * The package's flags for optimisation, warnings and instrumentation are ignored.
#' * OpenMP is off, except in a file that does not compile without it.
#' * Fortran files are skipped, with a message of class `rllvm_skipped_message`.
#' * A file that fails is named in a warning of class `rllvm_compile_warning`, whose field `failed`
#'   holds the full messages, and the module has the rest. It is an error if every file fails.
#' * A package with no C or C++ gives an empty module.
#' * Files are compiled `getOption("Rllvm.threads", 2)` at a time.
#'
#' File names in the module are relative to the package, such as `"src/init.c"`.
#'
#' @section Limits:
#' A tarball of more than 1000 MB, or a source file of more than 100 MB, is an `rllvm_file_error`. So is a
#' [tempdir()] with `:` or `=` in its path, which the build's tools would split.
#'
#' @param path A package's source directory, or its `.tar.gz`.
#' @inheritParams compileIR
#' @return A `Module`.
#' @seealso [compileIR()] for single files.
#' @examples
#' module <- readPackage(system.file("extdata", "runs", package = "Rllvm"))
#' names(module)
#' @export
readPackage <- function(path, flags = character(), optimize = 0) {
  if (!is.character(path) || length(path) != 1 || is.na(path)) {
    rllvm_abort("argument", "`path` must be one string: a package's source directory or .tar.gz.")
  }
  flags <- check_flags(flags)
  check_optimize(optimize)
  check_temporary_directory()

  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  package <- copy_package(expand_path(path), scratch)
  dynlib <- read_dynlibs(package)
  build <- record_build(package, scratch)
  compiled <- compile_units(build$units, package, flags, optimize, scratch)
  failed <- c(failures(compiled$results), build$failed)
  count <- sum(is.na(compiled$results$error))
  if (count == 0) abort_on_failures("compile", failed)

  linked <- link_results(compiled$results, package$name)
  module <- linked$module
  failed <- c(failed, user_paths(linked$failed, package))
  r_code <- find_native_calls(package$copy)
  facts <- source_facts(
    package = package$name, root = package$root,
    sources = sources_to_keep(c(compiled$files, code_files(package)), package), files = code_files(package),
    dynlib = dynlib, native_calls = r_code$calls, skipped = build$skipped, failed = c(failed, r_code$failed)
  )
  module_source(module) <- facts
  report_omissions(facts, count)
  module
}

# `:` ends an entry of PATH, and `=` the prefix that clang takes out of file names.
check_temporary_directory <- function() {
  directory <- normalizePath(tempdir(check = TRUE))
  if (bytes_match(directory, "[:=]")) {
    rllvm_abort("file", "Cannot build in '", directory, "'. Start R with a TMPDIR that has no `:` or `=` in its path.")
  }
}

# All the R code and sources, whether or not this platform's build uses them.
code_files <- function(package) {
  sources <- list.files(join_path(package$copy, "src"), recursive = TRUE, full.names = TRUE)
  sources <- sources[bytes_match(sources, "[.]([cCfFhHm]|cc|cpp|cxx|hh|hpp|mm|[fF]9[05])$")]
  files <- c(tools::list_files_with_type(file.path(package$copy, "R"), "code"), sources)
  relative_path(files[which(file.size(files) <= size_limits[["source"]] * 1e6)], package$copy)
}

# The copy is about to go, and with it a tarball's files and whatever the build wrote or changed.
sources_to_keep <- function(files, package) {
  files <- unique(files)
  copies <- join_path(package$copy, files)
  if (!is.null(package$root)) {
    same <- tools::md5sum(copies) == tools::md5sum(join_path(package$root, files))
    files <- files[!same %in% TRUE]
  }
  sapply(files, function(file) read_text(join_path(package$copy, file)), simplify = FALSE)
}

report_omissions <- function(facts, compiled) {
  note <- function(text) {
    message(structure(
      class = c("rllvm_skipped_message", "message", "condition"),
      list(message = paste0(text, "\n"), call = user_call())
    ))
  }
  if (length(facts$skipped)) {
    note(cli::pluralize(
      "Skipped {length(facts$skipped)} Fortran file{?s} in {facts$package}: {toString(facts$skipped, width = 60)}"
    ))
  }
  if (compiled == 0) note(sprintf("%s has no C or C++ code, so its module is empty.", facts$package))
  if (length(facts$failed)) {
    text <- paste0(
      "Parts of ", facts$package, " could not be read and are left out:",
      paste0("\n* ", names(facts$failed), ": ", vapply(facts$failed, first_error, ""), collapse = "")
    )
    warning(warningCondition(text, failed = facts$failed, class = "rllvm_compile_warning", call = user_call()))
  }
}

first_error <- function(output) {
  lines <- strsplit(output, "\n", fixed = TRUE)[[1]]
  c(grep("error: |[*]{3}", lines, value = TRUE), lines, "")[1]
}
