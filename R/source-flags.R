# Choosing, from the arguments of R's compiler, those that decide what the code means. The rest tune another compiler's
# output, and clang or flang may not know them.

directory_options <- c("-I", "-isystem", "-iquote", "-idirafter")
valued_options <- c(directory_options, "-D", "-U", "-include", "-imacros", "-isysroot", "-x")

meaningful_flag_pattern <- paste0(
  "^(-[DUx].|-std=|-stdlib=|--sysroot=|-Wp,-[DU]|-ansi$|-pthread$|-nostdinc|-march=|-m(no-)?(sse|ssse|avx|aes|bmi|",
  "f16c|fma|lzcnt|pclmul|popcnt|sha|crc)|-fvisibility|-f(no-)?(pic|PIC|(un)?signed-char|wrapv|strict-aliasing|common|",
  "exceptions|rtti|builtin|ms-extensions|short-enums|short-wchar|gnu89-inline|char8_t)$|-ftemplate-depth)"
)

meaningful_flags <- function(arguments, directory) {
  kept <- select_flags(arguments, directory, valued_options, meaningful_flag_pattern)
  # Fortified headers replace calls of libc by wrappers that are not in the source.
  kept[!grepl("^-(Wp,.*)?D_FORTIFY_SOURCE", kept, useBytes = TRUE)]
}

# Keeps the options in `with_values`, each with its value, and the flags that match `pattern`. Paths become absolute.
select_flags <- function(arguments, directory, with_values, pattern) {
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
    if (option %in% with_values || bytes_match(option, pattern)) kept <- c(kept, option, value)
    i <- i + 1
  }
  kept
}

validate_optimize <- function(optimize) {
  if (!is.numeric(optimize) || length(optimize) != 1 || !optimize %in% 0:3) {
    rllvm_abort("argument", "`optimize` must be 0, 1, 2 or 3.")
  }
}

# Gives the flags as clang should get them.
validate_compiler_flags <- function(flags) {
  if (is.null(flags)) return(character())
  validate_strings(flags, "flags")
  source_bytes(flags)
}
