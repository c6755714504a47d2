# The modules of a folder of package sources. Compiling takes far longer than analysing, so each is kept as bitcode in
# the folder's `.modules`. Remove that after changing a package, or how packages are built.

package_names <- function(folder) basename(dirname(Sys.glob(file.path(folder, "*", "DESCRIPTION"))))

kept_module <- function(folder, package) {
  rllvm <- asNamespace("Rllvm")
  kept <- file.path(folder, ".modules", paste0(package, c(".bc", ".rds")))
  if (!all(file.exists(kept))) {
    module <- suppressMessages(Rllvm::readPackage(file.path(folder, package)))
    dir.create(dirname(kept[1]), showWarnings = FALSE)
    Rllvm::writeBitcode(module, kept[1])
    saveRDS(rllvm$module_source(module), kept[2])
  }
  rllvm$`module_source<-`(Rllvm::parseIR(kept[1]), readRDS(kept[2]))
}
