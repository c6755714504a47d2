# How clang is run.

c_file_pattern <- "[.]c$"
cxx_file_pattern <- "[.](cc|cpp|cxx|c[+][+]|C)$"

is_source_file <- function(path) {
  bytes_match(path, c_file_pattern) | bytes_match(path, cxx_file_pattern) | is_fortran_file(path)
}

# `flags` come first, so that nothing in them can take away what the analyses rely on.
clang_command <- function(cxx, flags, input, optimize) {
  c(
    clang_path(cxx), flags, "-c", "-emit-llvm", paste0("-O", optimize),
    "-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-fno-color-diagnostics",
    # At -O0 clang would mark every function as one that no pass may touch.
    "-Xclang", "-disable-O0-optnone",
    # clang would take these names for an option or a file of options.
    if (bytes_match(input, "^(-.|@)")) join_path(".", input) else input
  )
}
