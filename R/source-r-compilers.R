# The compilers with which R builds packages, and the flags that make clang and flang read code as they do.

compiler_variables <- c(c = "CC", cxx = "CXX", fortran = "FC")

# The language of each of make's variables for a compiler, such as CXX17.
variable_language <- function(variables) {
  names(compiler_variables)[match(sub("[0-9]+$", "", variables), compiler_variables)]
}

# A list of list(program, options) by make variable: CC, CXX, CXX17, FC and so on.
configured_compilers <- function() {
  makeconf <- file.path(paste0(R.home("etc"), Sys.getenv("R_ARCH")), "Makeconf")
  lines <- unlist(lapply(c(makeconf, tools::makevars_site(), tools::makevars_user()), read_text))
  # A value that needs make to expand it is passed over.
  settings <- grep("^((CC|CXX)[0-9]*|FC) *:?= *[^ $#-][^$#]*(#.*)?$", lines, value = TRUE)
  variables <- sub(" *:?=.*", "", settings)
  values <- strsplit(gsub("^[^=]*= *|#.*", "", settings), "[ \t]+")
  compilers <- lapply(values, function(words) {
    # A launcher such as ccache may come first.
    last <- sum(cumsum(startsWith(words, "-")) == 0)
    list(program = words[last], options = words[-seq_len(last)])
  })
  structure(compilers, names = variables)[!duplicated(variables, fromLast = TRUE)]
}

# NULL if R has none for the language, or it is not installed.
r_compiler <- function(language) {
  compiler <- configured_compilers()[[compiler_variables[[language]]]]
  if (is.null(compiler)) return(NULL)
  directories <- strsplit(Sys.getenv("PATH"), .Platform$path.sep, fixed = TRUE, useBytes = TRUE)[[1]]
  paths <- if (grepl("/", compiler$program)) compiler$program else join_path(unmarked(directories), compiler$program)
  compiler$program <- paths[utils::file_test("-x", paths)][1]
  if (!is.na(compiler$program)) compiler
}

ask_r_compiler <- function(language, arguments) {
  compiler <- r_compiler(language)
  if (!is.null(compiler)) remembered_output(c(compiler$program, compiler$options, arguments))
}

dialects <- c(c = "c", cxx = "c++", fortran = "f95-cpp-input")

# The values of the macros that R's compiler defines, by name. Empty if it cannot be asked.
r_compiler_macros <- function(language, flags = character()) {
  lines <- as.character(ask_r_compiler(language, c(flags, "-dM", "-E", "-x", dialects[[language]], "/dev/null")))
  lines <- lines[bytes_match(lines, "^#define \\w+ ")]
  structure(sub("^#define \\w+ ", "", lines, useBytes = TRUE), names = sub("^#define (\\w+) .*", "\\1", lines))
}

macro_flags <- function(macros) paste0("-D", names(macros), "=", macros, recycle0 = TRUE)

# The last value of `__STDC_VERSION__` or `__cplusplus` that means each standard. Drafts have earlier values.
language_standards <- list(
  c = c(gnu99 = 199901, gnu11 = 201112, gnu17 = 201710, gnu23 = 202311, gnu2y = Inf),
  cxx = c(
    "gnu++98" = 199711, "gnu++11" = 201103, "gnu++14" = 201402, "gnu++17" = 201703, "gnu++20" = 202002,
    "gnu++23" = 202302, "gnu++26" = Inf
  )
)

# The standard of C or C++ in which R compiles a package that asks for none.
standard_flag <- function(language) {
  settings <- tools::makevars_user()
  remembered(c("standard", language, settings, file.mtime(settings)), find_standard_flag(language))
}

find_standard_flag <- function(language) {
  options <- configured_compilers()[[compiler_variables[[language]]]]$options
  named <- grep("^-std=", options, value = TRUE)
  if (length(named)) return(named)
  value <- r_compiler_macros(language)[if (language == "c") "__STDC_VERSION__" else "__cplusplus"]
  standards <- language_standards[[language]]
  if (!is.na(value)) paste0("-std=", names(standards)[standards >= as.numeric(sub("L", "", value))][1])
}

asks_for_openmp <- function(arguments) any(bytes_match(arguments, "^-fopenmp(=|$)"))

# clang comes without omp.h, so the headers of R's compiler are searched last.
openmp_header_flags <- function(language) {
  directory <- ask_r_compiler(language, "-print-file-name=include")
  if (length(directory) != 1 || !file.exists(join_path(directory, "omp.h"))) return(character())
  # GCC's header gives this attribute arguments, which older versions of clang refuse.
  c("-idirafter", directory, "-D__malloc__(...)=")
}

# With -fopenmp, clang would move each parallel region to a function that only the OpenMP runtime calls. The macro
# alone selects the same lines, and leaves them in place.
serial_openmp_flags <- function(language) {
  version <- r_compiler_macros(language, "-fopenmp")["_OPENMP"]
  flags <- function(version) c(paste0("-D_OPENMP=", version), openmp_header_flags(language))
  # From OpenMP 5 on, LLVM's omp.h has pragmas without which it does not compile.
  is_usable <- !is.na(version) && (version == openmp_4_5 || compiles_openmp_header(language, flags(version)))
  flags(if (is_usable) version else openmp_4_5)
}

compiles_openmp_header <- function(language, flags) {
  input <- c("-include", "omp.h", "-x", dialects[[language]], "/dev/null")
  command <- c(clang_path(language == "cxx"), flags, "-fsyntax-only", input)
  remembered(command, !is.null(command_output(command)))
}

openmp_4_5 <- "201511"
