# Writes `files`, a list of lines or raw bytes named by relative path, into a directory that goes
# when the calling test ends.
local_files <- function(files, name = "files", envir = parent.frame()) {
  root <- file.path(withr::local_tempdir(.local_envir = envir), name)
  for (file in names(files)) {
    path <- file.path(root, file)
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    if (is.raw(files[[file]])) writeBin(files[[file]], path) else writeLines(files[[file]], path)
  }
  normalizePath(root)
}

# A source package named "probe" with the given files, and `fields` added to its DESCRIPTION.
local_source_package <- function(..., fields = NULL, name = "probe", envir = parent.frame()) {
  defaults <- list(DESCRIPTION = c("Package: probe", "Version: 1.0", fields), NAMESPACE = "useDynLib(probe)")
  local_files(utils::modifyList(defaults, list(...)), name, envir)
}

example_package <- function() system.file("extdata", "runs", package = "Rllvm")

# As an editor on Windows saves text.
with_bom_and_crlf <- function(...) c(as.raw(c(0xef, 0xbb, 0xbf)), charToRaw(paste0(c(...), "\r\n", collapse = "")))

ir_of <- function(module) paste(as(module, "character"), collapse = "\n")

skip_without_flang <- function() skip_if(is.null(flang_path()), "flang is not installed")

# Whether a source package installs, and R code then runs without an error.
runs_when_installed <- function(package, code) {
  library <- withr::local_tempdir()
  succeeds <- function(program, ...) {
    processx::run(file.path(R.home("bin"), program), c(...), error_on_status = FALSE)$status == 0
  }
  succeeds("R", "CMD", "INSTALL", "--preclean", "--no-test-load", "--no-byte-compile", "-l", library, package) &&
    succeeds("Rscript", "-e", sprintf(".libPaths(%s); %s", deparse(library), code))
}

expect_lines <- function(text, lines) expect_identical(setdiff(lines, text), character())

# `log` lists the ids of processes.
expect_ended <- function(log) {
  # A process takes a moment to die, and may then linger as a zombie.
  states <- function() {
    ids <- paste(scan(log, 0L, quiet = TRUE), collapse = ",")
    listed <- suppressWarnings(system2("ps", c("-o", "stat=", "-p", ids), TRUE))
    grep("Z", listed, value = TRUE, invert = TRUE)
  }
  for (attempt in 1:100) if (length(states())) Sys.sleep(0.1)
  expect_length(states(), 0)
}
