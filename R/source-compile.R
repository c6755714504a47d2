# Compiling the units that a package's build recorded.

# Gives list(results, files, unread, is_serial): compile_jobs()'s table, the package's files that went into it, the
# Fortran files that there is no flang for, and whether no C or C++ file is built with OpenMP.
compile_units <- function(units, package, flags, optimize, scratch, cache) {
  sources <- vapply(units, `[[`, "", "source")
  validate_file_sizes(sources, "source")
  is_fortran <- is_fortran_file(sources)
  flang <- if (any(is_fortran)) flang_path()
  is_unread <- is_fortran & is.null(flang)
  unread <- as_text(unique(vapply(units[is_unread], `[[`, "", "file")))
  units <- units[!is_unread]

  is_own <- function(paths) startsWith(paths, "/") & is_within(tidy_path(paths), package$copy)
  likely_headers <- list_tree(package$copy)
  likely_headers <- likely_headers[bytes_match(likely_headers, "[.](h|hh|hpp|hxx)$")]
  compile <- function(jobs, headers = likely_headers) compile_jobs(jobs, tempfile("compiled", scratch), is_own, headers)
  precompile <- function(jobs) cached_results(jobs, package, cache, function(jobs) compile(jobs, character()))
  run <- function(units, flags) {
    jobs <- unit_jobs(units, package, flags, optimize, flang)
    if (!are_cacheable_flags(setdiff(flags, "-fopenmp"))) return(compile(jobs))
    cached_results(jobs, package, cache, function(jobs) with_precompiled(jobs, package, compile, precompile))
  }
  # make's order puts each Fortran module before its users.
  as_made <- order(vapply(units, `[[`, 0, "time"))
  results <- run(units[as_made], flags)[order(as_made), ]

  wants_openmp <- vapply(units, function(unit) unit$language != "fortran" && asks_for_openmp(unit$arguments), NA)
  again <- which(wants_openmp & !is.na(results$error))
  if (length(again)) results[again, ] <- run(units[again], c("-fopenmp", flags))
  results$error <- with_absent_headers(without_copy_path(results$error, package), package)
  results$warnings <- without_copy_path(results$warnings, package)

  files <- unique(c(sources, unlist(results$headers)))
  files <- files[is_within(files, package$copy) & file.exists(files)]
  list(results = results, files = relative_path(files, package$copy), unread = unread, is_serial = !any(wants_openmp))
}

# clang says only that a header was not found, which may as well mean a wrong include path.
with_absent_headers <- function(errors, package) {
  pattern <- "fatal error: '([^'\n]+)' file not found(?=\n)"
  at <- grep(pattern, errors, perl = TRUE)
  if (length(at) == 0) return(errors)
  headers <- vapply(regmatches(errors[at], regexec(pattern, errors[at], perl = TRUE)), `[`, "", 2L)
  own <- as_text(list_tree(package$copy))
  # configure makes config.h from config.h.in.
  is_own <- vapply(headers, function(header) any(endsWith(sub("[.]in$", "", own), paste0("/", header))), NA)
  at <- at[!is_own & !bytes_match(headers, "^(R_ext|[.][.]?)?/")]
  advice <- "; it is not in the package, so its library may not be installed"
  replace(errors, at, sub(paste0("(", pattern, ")"), paste0("\\1", advice), errors[at], perl = TRUE))
}

unit_jobs <- function(units, package, flags, optimize, flang) {
  # Most units have the same flags, and choosing among them takes longer than finding a unit in the cache.
  settings <- lapply(units, `[`, c("language", "directory", "arguments"))
  distinct <- unique(settings)
  chosen <- lapply(distinct, function(unit) if (unit$language != "fortran") unit_flags(unit, package, flags))
  Map(function(unit, at) {
    command <- if (unit$language == "fortran") {
      flang_command(flang, c(unit$arguments, flags), unit$source, unit$directory, optimize)
    } else {
      clang_command(unit$language == "cxx", chosen[[at]], unit$source, optimize)
    }
    c(unit[c("file", "language", "source", "directory")], list(command = command, lists_inputs = TRUE))
  }, units, positions_in(settings, distinct))
}

# Unlike match(), this compares the elements of lists exactly.
positions_in <- function(x, table) vapply(x, function(one) Position(function(other) identical(one, other), table), 0L)

# Every path is made absolute and the copy's prefix is then mapped away, so that debug information
# names files relative to the package, whichever directory make was in.
unit_flags <- function(unit, package, flags) {
  recorded <- meaningful_flags(unit$arguments, unit$directory)
  c(
    if (!any(startsWith(unit$arguments, "-std="))) standard_flag(unit$language),
    if (asks_for_openmp(unit$arguments)) serial_openmp_flags(unit$language),
    # This also lets through what GCC only warns of and clang rejects, such as an undeclared function.
    "-Wno-everything", warning_flags(),
    recorded, flags,
    # A sub-directory's make may look for R's headers in R_HOME/include, where not every system has them.
    if (!R.home("include") %in% recorded) c("-I", R.home("include")),
    paste0("-ffile-prefix-map=", package$copy, "/=")
  )
}
