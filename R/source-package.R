#' Compile an R package's native code to a module
#'
#' Compiles the C, C++ and Fortran code of a source package with clang and flang, and links it into
#' one module with debug information and value names.
#'
#' @section This runs the package's build scripts:
#' The package's `configure`, `Makevars` and `Makefile`, and the conditions in its `NAMESPACE`, run with your
#' permissions, as they do in `R CMD INSTALL`.
#' Read only packages that you would be willing to install.
#'
#' @section How the package is built:
#' The build runs in a temporary copy, so `path` is never changed, and objects left there by an
#' earlier build are ignored. R's own rules decide what is compiled and with which definitions,
#' include paths and language standard, so `configure`, `Makevars`, `LinkingTo` and libraries in
#' sub-directories of `src` are honoured. The packages in `LinkingTo` must be installed; those in
#' `Imports` need not be.
#'
#' * The package's flags for optimisation, warnings and instrumentation are ignored.
#' * Where R's flags turn OpenMP on, `_OPENMP` is defined and Fortran's `!$` lines are read. Parallel
#'   regions stay in place, as serial code, unless a file does not compile that way.
#' * In the package's own files, `__GNUC__`, `__clang__` and their version numbers are those of R's compiler.
#' * Whatever is not read is named in a warning of class `rllvm_compile_warning`, whose field `failed`
#'   holds the full reasons, and the module has the rest. That covers files that do not compile or link,
#'   R files that do not parse, and sources under `src` when the build compiles none. It is an error if
#'   every file fails to compile.
#' * A package with no native code gives an empty module.
#' * Files are compiled `getOption("Rllvm.threads", 2)` at a time.
#' * What an edit does not affect comes from a [cache][clearCache].
#' * A package that asks for a newer R in `Depends` is read all the same, with this R's headers.
#'
#' File names in the module are relative to the package, such as `"src/init.c"`.
#'
#' An interrupt ends the build and every program that it started.
#'
#' @section Fortran:
#' Fixed and free form are read, with modules, by the flang whose major version is that of [llvmVersion()].
#' It is looked for beside clang and on the `PATH` at each call, unless the environment variable
#' `RLLVM_FLANG` gives its path. Without it the Fortran files count as not read, and a message of class
#' `rllvm_skipped_message` says what to install.
#'
#' @param path A package's source directory, or its `.tar.gz`.
#' @inheritParams compileIR
#' @return A `Module`.
#' @seealso [compileIR()] for single files, `vignette("package-builds")` for which builds can be read, and
#'   `vignette("limits")` for the limits on size.
#' @examples
#' module <- readPackage(system.file("extdata", "runs", package = "Rllvm"))
#' names(module)
#' @export
readPackage <- function(path, flags = character(), optimize = 0) {
  if (!is.character(path) || length(path) != 1 || is.na(path)) {
    rllvm_abort("argument", "`path` must be one string: a package's source directory or .tar.gz.")
  }
  flags <- validate_compiler_flags(flags)
  validate_optimize(optimize)
  validate_temporary_directory()

  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  package <- copy_package(expand_path(path), scratch)
  namespace <- read_namespace(package)
  cache <- open_cache(package, scratch)
  on.exit(trim_cache(cache), add = TRUE)
  build <- cached_build(package, scratch, cache)
  note_step("compiling")
  compiled <- compile_units(build$units, package, flags, optimize, scratch, cache)
  failed <- c(failures(compiled$results), build$failed)
  count <- sum(is.na(compiled$results$error))
  if (count == 0) abort_on_failures("compile", failed)

  note_step("reading its R code, and linking")
  r_code <- read_r_code(package$copy, namespace, cache)
  linked <- link_results(compiled$results, package$name, package$copy)
  module <- linked$module
  failed <- c(
    failed, without_any_copy_path(linked$failed, package),
    failures_with_reason(compiled$unread, flang_advice()), package$failed, rust_crate(package)
  )
  if (length(build$units) == 0) failed <- c(failed, unreached_sources(package))
  facts <- source_facts(
    package = package$name, root = package$root,
    sources = sources_to_keep(c(compiled$files, code_files(package)), package), files = code_files(package),
    dynlib = dynlibs_of(namespace), r_code = r_code, failed = c(failed, r_code$failed),
    warnings = compiled$results$warnings, is_serial = compiled$is_serial, settings_files = settings_files(package)
  )
  module_source(module) <- facts
  report_omissions(facts, compiled$unread, is_empty = count + length(failed) == 0)
  module
}

# For a build that compiled nothing.
unreached_sources <- function(package) {
  files <- list_tree(file.path(package$copy, "src"))
  files <- files[(is_source_file(files) | bytes_match(files, "[.](mm?|rs|go)$")) & !dir.exists(files)]
  failures_with_reason(relative_path(files, package$copy), "The build compiles no file. Name this one in src/Makevars.")
}

# `:` ends an entry of PATH, and `=` the prefix that clang takes out of file names.
validate_temporary_directory <- function() {
  directory <- normalizePath(tempdir(check = TRUE))
  if (bytes_match(directory, "[:=]")) {
    rllvm_abort("file", "Cannot build in '", directory, "'. Start R with a TMPDIR that has no `:` or `=` in its path.")
  }
}

# All the R code and sources, whether or not this platform's build uses them.
code_files <- function(package) {
  sources <- list_tree(join_path(package$copy, "src"))
  sources <- sources[(is_source_file(sources) | bytes_match(sources, "[.]([hH]|hh|hpp|mm?)$")) & !dir.exists(sources)]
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

report_omissions <- function(facts, unread_fortran, is_empty) {
  note <- function(text) {
    message(structure(
      class = c("rllvm_skipped_message", "message", "condition"),
      list(message = paste0(text, "\n"), call = user_call())
    ))
  }
  if (length(unread_fortran)) {
    skipped <- count_of(length(unread_fortran), "Fortran file")
    note(sprintf("Skipped %s in %s. %s", skipped, facts$package, flang_advice()))
  }
  if (is_empty) note(sprintf("%s has no C or C++ code and no Fortran, so its module is empty.", facts$package))
  if (length(facts$failed)) {
    reasons <- vapply(facts$failed, first_error, "")
    files <- vapply(split(names(reasons), factor(reasons, unique(reasons))), toString, "", width = 200)
    text <- paste0(
      "Parts of ", facts$package, " could not be read and are left out:",
      paste0("\n* ", files, ": ", names(files), collapse = "")
    )
    warning(warningCondition(text, failed = facts$failed, class = "rllvm_compile_warning", call = user_call()))
  }
}

first_error <- function(output) {
  lines <- strsplit(output, "\n", fixed = TRUE)[[1]]
  # flang starts with a line that only says that there are errors.
  lines <- c(lines[!startsWith(lines, "error: ")], lines)
  c(grep("error: |[*]{3}", lines, value = TRUE), lines, "")[1]
}

# The build links what Cargo makes, so its routines are neither in the module nor missing.
rust_crate <- function(package) {
  manifests <- list.files(file.path(package$copy, "src"), "^Cargo[.]toml$", recursive = TRUE)
  outermost <- utils::head(manifests[order(nchar(manifests, "bytes"))], 1L)
  failures_with_reason(file.path("src", outermost), "Rust code is not analysed.")
}
