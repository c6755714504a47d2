# Compiling the units that a package's build recorded.

# Gives list(results, files): run_clang()'s table, and the package's files that went into it.
compile_units <- function(units, package, flags, optimize, scratch) {
  sources <- vapply(units, `[[`, "", "source")
  check_file_sizes(sources, "source")
  header_lists <- file.path(scratch, sprintf("headers%d", seq_along(units)))
  run <- function(at, name, extra = NULL) {
    jobs <- lapply(at, function(i) unit_job(units[[i]], package, c(extra, flags), optimize, header_lists[i]))
    run_clang(jobs, file.path(scratch, name))
  }
  results <- run(seq_along(units), "clang")

  wants_openmp <- vapply(units, function(unit) "-fopenmp" %in% unit$arguments, NA)
  again <- which(wants_openmp & !is.na(results$error))
  results[again, ] <- run(again, "clang-openmp", "-fopenmp")
  results$error <- user_paths(results$error, package)

  headers <- as.character(unlist(lapply(header_lists[file.exists(header_lists)], read_lines)))
  files <- unique(c(sources, headers))
  files <- files[is_within(files, package$copy) & file.exists(files)]
  list(results = results, files = relative_path(files, package$copy))
}

# Every path is made absolute and the copy's prefix is then mapped away, so that debug information
# names files relative to the package, whichever directory make was in.
unit_job <- function(unit, package, flags, optimize, header_list) {
  all_flags <- c(
    meaningful_flags(unit$arguments, unit$directory), flags,
    # This also lets through what GCC only warns of and clang rejects, such as an undeclared function.
    "-Wno-everything",
    paste0("-ffile-prefix-map=", package$copy, "/="),
    "-Xclang", "-header-include-file", "-Xclang", header_list
  )
  command <- clang_command(unit$language == "cxx", all_flags, unit$source, optimize)
  list(file = unit$file, directory = unit$directory, command = command)
}

directory_options <- c("-I", "-isystem", "-iquote", "-idirafter")
valued_options <- c(directory_options, "-D", "-U", "-include", "-imacros", "-isysroot", "-x")

meaningful_flag_pattern <- paste0(
  "^(-[DUx].|-std=|-stdlib=|--sysroot=|-Wp,-[DU]|-ansi$|-pthread$|-nostdinc|-march=|-m(no-)?(sse|ssse|avx|aes|bmi|",
  "f16c|fma|lzcnt|pclmul|popcnt|sha|crc)|-fvisibility|-f(no-)?(pic|PIC|(un)?signed-char|wrapv|strict-aliasing|common|",
  "exceptions|rtti|builtin|ms-extensions|short-enums|short-wchar|gnu89-inline|char8_t)$|-ftemplate-depth)"
)

# The arguments that decide what the code means. The rest tune another compiler's output, and
# clang may not know them.
meaningful_flags <- function(arguments, directory) {
  kept <- character()
  i <- 1
  while (i <= length(arguments)) {
    option <- arguments[i]
    joined <- directory_options[startsWith(option, directory_options)]
    value <- NULL
    if (option %in% valued_options) {
      i <- i + 1
      value <- arguments[i]
    } else if (length(joined)) {
      value <- unmarked(sub(joined, "", option, fixed = TRUE, useBytes = TRUE))
      option <- joined
    }
    if (option %in% directory_options || (option == "-include" && file.exists(join_path(directory, value)))) {
      value <- absolute_path(value, directory)
    }
    if (!is.null(value) || grepl(meaningful_flag_pattern, option, useBytes = TRUE)) kept <- c(kept, option, value)
    i <- i + 1
  }
  # Fortified headers replace calls of libc by wrappers that are not in the source.
  kept[!grepl("^-(Wp,.*)?D_FORTIFY_SOURCE", kept, useBytes = TRUE)]
}
