# How flang is found and run.

fortran_file_pattern <- "[.]([fF](9[05]|0[38])?|for)$"

is_fortran_file <- function(path) bytes_match(path, fortran_file_pattern)

# The flang of Rllvm's LLVM, or NULL. It is looked for each time, since it is large and may be installed later.
flang_path <- function() {
  major <- llvmVersion()[["major"]]
  candidates <- Sys.getenv("RLLVM_FLANG")
  if (!nzchar(candidates)) {
    names <- c(paste0(c("flang-", "flang-new-"), major), "flang", "flang-new")
    candidates <- c(file.path(dirname(normalizePath(clang_path())), names), Sys.which(names))
  }
  Find(function(path) {
    version <- if (utils::file_test("-x", path)) remembered_output(c(path, "-dumpversion"))
    any(bytes_match(version, paste0("^", major, "[.]")))
  }, unname(candidates))
}

flang_advice <- function() {
  major <- llvmVersion()[["major"]]
  sprintf("Fortran needs flang %d. Install it: on Debian and Ubuntu, the package is flang-%d.", major, major)
}

fortran_flag_pattern <- paste0(
  "^-([DUI].|(no)?cpp$|f(fixed|free)-form$|ffixed-line-length=|fdefault-(integer|real|double)-8$|",
  "f(no-)?(backslash|underscoring)$|fd-lines-as-)"
)

# `arguments` are those of R's Fortran compiler, which ran in `directory`.
flang_command <- function(flang, arguments, source, directory, optimize) {
  is_preprocessed <- bytes_match(source, "[.]F[0-9]*$") || "-cpp" %in% arguments
  arguments <- unmarked(sub("^-ffixed-line-length-", "-ffixed-line-length=", arguments, useBytes = TRUE))
  c(
    flang, if (is_preprocessed) fortran_identity_flags(),
    select_flags(arguments, directory, c("-I", "-D", "-U"), fortran_flag_pattern),
    if (asks_for_openmp(arguments)) flang_openmp_flag(),
    "-c", "-emit-llvm", paste0("-O", optimize), "-g", "-fPIC", "-w", absolute_path(source, directory)
  )
}

fortran_identity_flags <- function() {
  macros <- r_compiler_macros("fortran")
  if (!"__GFORTRAN__" %in% names(macros)) return(character())
  c("-U__flang__", macro_flags(macros[names(macros) %in% c("__GFORTRAN__", identity_macros)]))
}

# Both keep the `!$` lines and define `_OPENMP`, but only the first leaves parallel regions in place.
flang_openmp_flag <- function() if (llvmVersion()[["major"]] >= 22) "-fopenmp-simd" else "-fopenmp"

# Whether flang failed for want of a module, which another file may yet define.
lacks_module <- function(error) grepl("module file", error, fixed = TRUE)
