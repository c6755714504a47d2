# Rscript tools/borrow-packages.R FROM TO
#
# Gives this R, in the library TO, the packages that another R has in FROM. conda-forge builds its packages for a new
# R months after it has that R. Most load all the same; those whose compiled code does not are built from CRAN.

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) != 2) stop("usage: Rscript tools/borrow-packages.R FROM TO", call. = FALSE)
from <- normalizePath(arguments[1], mustWork = TRUE)
to <- normalizePath(arguments[2], mustWork = TRUE)

# Links to a package that FROM no longer has.
entries <- list.files(to, full.names = TRUE)
unlink(entries[!file.exists(entries)])
wanted <- setdiff(list.files(from), list.files(.Library))
for (package in setdiff(wanted, list.files(to))) file.symlink(file.path(from, package), to)

is_loadable <- function(package) {
  code <- list.files(file.path(to, package, "libs"), "[.]so$", full.names = TRUE)
  if (length(code) == 0) return(TRUE)
  # In a process of its own, since a library's start-up code may load other packages, or crash.
  test <- sprintf("for (file in %s) dyn.load(file)", deparse1(code))
  output <- suppressWarnings(system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(test)), TRUE, TRUE))
  !any(grepl("undefined symbol", output, fixed = TRUE))
}

unloadable <- Filter(Negate(is_loadable), wanted)
if (length(unloadable)) {
  message("Building from source what this R cannot load: ", toString(unloadable))
  if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1, local.only = TRUE)
  unlink(file.path(to, unloadable))
  install.packages(unloadable, to, type = "source")
}
absent <- setdiff(wanted, list.files(to))
if (length(absent)) stop("These packages could not be built: ", toString(absent), call. = FALSE)
