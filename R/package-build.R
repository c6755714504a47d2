# Learning how a package is compiled. R builds the copy serially, as its rules expect, but with
# inst/sh/record-compiler.sh in place of the compilers; clang then compiles in parallel.

# Gives list(units, skipped, failed). A unit is one compilation of C or C++:
# list(language, directory, source, file, arguments), with `file` relative to the package.
record_build <- function(package, scratch) {
  if (!dir.exists(file.path(package$copy, "src")) && !file.exists(file.path(package$copy, "configure"))) {
    return(list(units = list(), skipped = character(), failed = character()))
  }
  check_linking_to(package)
  records <- file.path(scratch, "records")
  library <- file.path(scratch, "library")
  dir.create(file.path(library, package$name), recursive = TRUE)
  variables <- c(
    # In a UTF-8 locale, R passes over a source file whose name is not UTF-8.
    # In the C locale, later versions refuse every name that is not ASCII.
    LC_ALL = if (getRversion() < "4.3") "C" else "C.UTF-8",
    substitute_compilers(records, scratch),
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "", TMPDIR = scratch,
    R_PACKAGE_NAME = package$name, R_PACKAGE_DIR = file.path(library, package$name), R_LIBRARY_DIR = library,
    "_R_INSTALL_LIBS_ONLY_FORCE_DEPENDS_IMPORTS_" = "FALSE", "_R_SHLIB_BUILD_OBJECTS_SYMBOL_TABLES_" = "FALSE"
  )
  log <- file.path(scratch, "build.log")
  r_cmd <- function(...) {
    command <- c("env", paste0(names(variables), "=", variables), file.path(R.home("bin"), "R"), "CMD", ...)
    run_line(shell_line(command, package$copy, log), file.path(scratch, "build.sh"))
  }
  output <- function() user_paths(log_tail(log), package)

  if (file.exists(file.path(package$copy, "configure")) && !r_cmd("./configure")) {
    rllvm_abort("build", sprintf("The configure script of %s failed:\n%s", package$name, output()))
  }
  # Recording starts only now: configure's probes need real compilers.
  dir.create(records)
  built <- r_cmd(
    "INSTALL", "--libs-only", "--no-configure", "--no-test-load", "--no-multiarch", "--no-lock",
    "--no-staged-install", paste0("--library=", library), "."
  )
  build <- read_records(records, package)
  if (!built && !build$linked) {
    if (length(build$units) == 0) {
      rllvm_abort("build", sprintf("The build of %s failed:\n%s", package$name, output()))
    }
    build$failed[["src"]] <- output()
  }
  build
}

log_tail <- function(log) paste(utils::tail(read_text(log), 20), collapse = "\n")

# Takes the temporary copy out of a tool's message.
user_paths <- function(text, package) {
  copy <- as_text(package$copy)
  plain <- gsub(copy, ".", gsub(paste0(copy, "/"), "", text, fixed = TRUE), fixed = TRUE)
  structure(plain, names = names(text))
}

check_linking_to <- function(package) {
  entries <- strsplit(package$description[["LinkingTo"]], ",", fixed = TRUE)[[1]]
  needed <- setdiff(trimws(sub("[(].*", "", entries)), c(NA, ""))
  absent <- needed[!vapply(needed, function(name) length(find.package(name, .libPaths(), quiet = TRUE)) > 0, NA)]
  if (length(absent)) {
    rllvm_abort("build", sprintf(
      "%s needs the headers of %s (LinkingTo). Install with install.packages(%s).",
      package$name, toString(absent), deparse1(absent)
    ))
  }
}

# R's compilers, as a list of words by make variable: CC, CXX, CXX17, FC and so on.
configured_compilers <- function() {
  makeconf <- read_text(file.path(paste0(R.home("etc"), Sys.getenv("R_ARCH")), "Makeconf"))
  settings <- grep("^((CC|CXX)[0-9]*|FC) *= *[^ ]", makeconf, value = TRUE)
  structure(strsplit(sub("^[^=]*= *", "", settings), " +"), names = sub(" *=.*", "", settings))
}

# Gives the environment variables under which a build uses the recorder.
substitute_compilers <- function(records, scratch) {
  configured <- configured_compilers()
  real <- c(c = clang_path(FALSE), cxx = clang_path(TRUE), fortran = c(configured$FC, "false")[1])
  bin <- file.path(scratch, "bin")
  dir.create(bin)
  recorder <- system.file("sh", "record-compiler.sh", package = "Rllvm", mustWork = TRUE)
  for (language in names(real)) {
    program <- file.path(bin, paste0("rllvm-", language))
    command <- shell_words(c("sh", recorder, records, language, real[[language]]))
    write_lines(c("#!/bin/sh", paste("exec", command, '"$@"')), program)
    Sys.chmod(program, "755")
  }

  configured[setdiff(c("CC", "CXX", "FC"), names(configured))] <- list(character())
  languages <- c(CC = "c", CXX = "cxx", FC = "fortran")[sub("[0-9]+$", "", names(configured))]
  # R keeps the default standard beside the compiler's name, as in `CXX = g++ -std=gnu++17`.
  settings <- paste0(names(configured), "=", mapply(function(language, words) {
    paste(c(paste0("rllvm-", language), grep("^-std=", words, value = TRUE)), collapse = " ")
  }, languages, configured))

  # `R CMD config` reads only the Makevars file; a sub-directory's make sees only MAKEFLAGS.
  makevars <- file.path(scratch, "Makevars")
  write_lines(c(unlist(lapply(tools::makevars_user(), read_lines)), "", settings), makevars)
  c(
    PATH = paste(bin, Sys.getenv("PATH"), sep = .Platform$path.sep),
    R_MAKEVARS_USER = makevars,
    MAKEFLAGS = paste(c("-k --", gsub(" ", "\\ ", settings, fixed = TRUE)), collapse = " ")
  )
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
  is_fortran <- bytes_match(files, "[.][fF](9[05])?$")
  foreign <- field(links, "foreign")
  foreign <- relative_path(foreign[is_within(foreign, package$copy)], package$copy)
  unread <- as_text(unique(c(files[!is_fortran & !is_source_file(files)], foreign)))
  list(
    units = units[is_source_file(files)],
    skipped = as_text(unique(files[is_fortran])),
    failed = structure(rep("It was not built from C or C++ by R's compilers.", length(unread)), names = unread),
    linked = length(own) > 0
  )
}
