# A setting that `configure` recorded.
toolchain <- function(field) {
  remembered(c("toolchain", field), {
    read.dcf(system.file("toolchain.dcf", package = "Rllvm", mustWork = TRUE), field)[[1L]]
  })
}

# The clang of the LLVM version that Rllvm was built against. Another version's IR might not be readable.
clang_path <- function(cxx = FALSE) {
  path <- toolchain(if (cxx) "clang++" else "clang")
  if (!file.exists(path)) {
    rllvm_abort("file", "Rllvm was installed to use '", path, "', which is gone. Restore it, or reinstall Rllvm.")
  }
  path
}

#' The version of LLVM in use
#'
#' @return An integer vector with the elements `major` and `minor`.
#' @examples
#' llvmVersion()
#' @export
llvmVersion <- function() structure(rs_llvm_version()[1:2], names = c("major", "minor"))
