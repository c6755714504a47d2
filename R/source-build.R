# Learning how a package is compiled. R builds the copy serially, as its rules expect, but with
# inst/sh/record-compiler.sh in place of the compilers; clang and flang then compile in parallel.

# Gives list(units, failed). A unit is one compilation: list(language, directory, source, file, arguments, time), with
# `file` relative to the package.
record_build <- function(package, scratch) {
  if (!dir.exists(file.path(package$copy, "src")) && !file.exists(file.path(package$copy, "configure"))) {
    return(list(units = list(), failed = character()))
  }
  validate_linking_to(package)
  records <- file.path(scratch, "records")
  library <- file.path(scratch, "library")
  dir.create(file.path(library, package$name), recursive = TRUE)
  variables <- c(
    # In a UTF-8 locale, R passes over a source file whose name is not UTF-8.
    # In the C locale, later versions refuse every name that is not ASCII.
    LC_ALL = if (getRversion() < "4.3") "C" else "C.UTF-8",
    substitute_compilers(records, scratch),
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "", TMPDIR = scratch,
    R_PACKAGE_NAME = package$name, R_INSTALL_PKG = package$name,
    R_PACKAGE_DIR = file.path(library, package$name), R_LIBRARY_DIR = library,
    "_R_INSTALL_LIBS_ONLY_FORCE_DEPENDS_IMPORTS_" = "FALSE", "_R_SHLIB_BUILD_OBJECTS_SYMBOL_TABLES_" = "FALSE"
  )
  log <- file.path(scratch, "build.log")
  r_cmd <- function(..., more = character()) {
    settings <- c(variables, more)
    c("env", paste0(names(settings), "=", settings), file.path(R.home("bin"), "R"), "CMD", ...)
  }
  run <- function(command) run_shell_lines(shell_line(command, package$copy, log), file.path(scratch, "build.sh"))
  output <- function() without_copy_path(log_tail(log), package)

  if (file.exists(file.path(package$copy, "configure"))) {
    note_step("running configure")
    compilers <- vapply(configure_variables(), function(name) c(command_output(r_cmd("config", name)), "")[1], "")
    if (!run(r_cmd("./configure", more = compilers[nzchar(compilers)]))) {
      rllvm_abort("build", sprintf("The configure script of %s failed:\n%s", package$name, output()))
    }
  }
  accept_this_r(package)
  # Recording starts only now: configure's probes need real compilers.
  dir.create(records)
  note_step("running make")
  built <- run(r_cmd(
    "INSTALL", "--libs-only", "--no-configure", "--no-test-load", "--no-multiarch", "--no-lock",
    "--no-staged-install", paste0("--library=", library), "."
  ))
  remove_module_files(records)
  build <- read_records(records, package)
  if (!built && !build$linked) {
    if (length(build$units) == 0) {
      rllvm_abort("build", sprintf("The build of %s failed:\n%s", package$name, output()))
    }
    build$failed[["src"]] <- output()
  }
  build
}

# R refuses to build a package that depends on a newer R, though its sources may well compile.
accept_this_r <- function(package) {
  file <- file.path(package$copy, "DESCRIPTION")
  lines <- read_lines(file)
  field <- cumsum(bytes_match(lines, "^[^ \t]"))
  at <- field %in% field[bytes_match(lines, "^Depends:")]
  depends <- gsub("([:,]\\s*)R\\s*[(][^)]*[)]", "\\1R (>= 2.0.0)", paste(lines[at], collapse = " "), useBytes = TRUE)
  if (any(at)) write_lines(append(lines[!at], depends, which(at)[1] - 1), file)
}

# The variables that R CMD INSTALL fills in for configure from `R CMD config`.
configure_variables <- function(version = getRversion()) {
  if (version < "4.3") return(character())
  variables <- c("CC", "CFLAGS", "CXX", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "FC", "FCFLAGS")
  variables[!nzchar(Sys.getenv(variables))]
}

# The recorder leaves an empty file for each Fortran module, for make's sake, and flang must not find those.
remove_module_files <- function(records) {
  listing <- file.path(records, "modules")
  if (file.exists(listing)) unlink(read_lines(listing), expand = FALSE)
}

log_tail <- function(log) paste(utils::tail(read_text(log), 20), collapse = "\n")

# Takes the temporary copy out of a tool's message.
without_copy_path <- function(text, package) {
  copy <- as_text(package$copy)
  plain <- gsub(copy, ".", gsub(paste0(copy, "/"), "", text, fixed = TRUE), fixed = TRUE)
  structure(plain, names = names(text))
}

# Bitcode from the cache names its source in the copy of an earlier run.
without_any_copy_path <- function(text, package) {
  sub(sprintf(" in /.*/source/%s/", package$name), " in ", without_copy_path(text, package))
}

linking_to <- function(package) {
  entries <- strsplit(package$description[["LinkingTo"]], ",", fixed = TRUE)[[1]]
  setdiff(trimws(sub("[(].*", "", entries)), c(NA, ""))
}

validate_linking_to <- function(package) {
  needed <- linking_to(package)
  absent <- needed[!vapply(needed, function(name) length(find.package(name, .libPaths(), quiet = TRUE)) > 0, NA)]
  if (length(absent)) {
    rllvm_abort("build", sprintf(
      "%s needs the headers of %s (LinkingTo). Install with install.packages(%s).",
      package$name, toString(absent), deparse1(absent)
    ))
  }
}

read_records <- function(records, package) {
  field <- function(directories, name) as.character(unlist(lapply(file.path(directories, name), read_lines)))
  links <- list.files(records, "^link[.]", full.names = TRUE)
  own <- links[field(links, "output") == paste0(package$name, .Platform$dynlib.ext)]
  if (length(own)) links <- own
  # Without a link, the build stopped early; what it had reached is still worth reading.
  ids <- if (length(links)) unique(sub("^rllvm-", "", field(links, "marks"))) else list.files(records, "^unit[.]")

  units <- lapply(file.path(records, ids), function(record) {
    unit <- sapply(c("language", "directory", "source"), field, directories = record, simplify = FALSE)
    unit$source <- absolute_path(unit$source, unit$directory)
    unit$file <- relative_path(unit$source, package$copy)
    if (is_fortran_file(unit$source)) unit$language <- "fortran"
    unit$time <- as.numeric(file.mtime(record))
    bytes <- read_bytes(file.path(record, "arguments"))
    unit$arguments <- readBin(bytes, "character", sum(bytes == 0))
    unit
  })
  files <- vapply(units, `[[`, "", "file")
  if (length(links) == 0) {
    by_name <- order(as_text(files), method = "radix")
    units <- units[by_name]
    files <- files[by_name]
  }
  foreign <- field(links, "foreign")
  foreign <- relative_path(foreign[is_within(foreign, package$copy)], package$copy)
  unread <- unique(c(files[!is_source_file(files)], foreign))
  list(
    units = units[is_source_file(files)],
    failed = failures_with_reason(unread, "It was not built from C, C++ or Fortran by R's compilers."),
    linked = length(own) > 0
  )
}
