# A setting that `configure` recorded.
toolchain <- function(field) {
  read.dcf(system.file("toolchain.dcf", package = "Rllvm", mustWork = TRUE), field)[[1L]]
}

# The clang of the LLVM version that Rllvm was built against. Another version's IR might not be readable.
clang_path <- function(cxx = FALSE) {
  path <- toolchain(if (cxx) "clang++" else "clang")
  if (!file.exists(path)) {
    rllvm_abort("file", "Rllvm was installed to use '", path, "', which is gone. Restore it, or reinstall Rllvm.")
  }
  path
}
