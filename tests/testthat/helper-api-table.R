# Reads the API table and R's headers, and calls the functions that both describe.

# The words of one field, as a named list; a word without a value gives "".
api_words <- function(field) {
  words <- strsplit(trimws(field), " +")[[1]]
  setNames(as.list(sub("^[^=]*=?", "", words)), sub("=.*", "", words))
}

api_types <- function(text) {
  atomic <- c("logical", "integer", "double", "complex", "character", "raw")
  groups <- list(
    atomic = atomic, vector = c(atomic, "list", "expression"),
    `function` = c("closure", "builtin", "special"), cons = c("pairlist", "language", "..."),
    cell = c("pairlist", "language", "...", "closure", "environment", "promise", "bytecode", "externalptr")
  )
  names <- unlist(strsplit(as.character(text), "|", fixed = TRUE))
  unlist(lapply(names, function(name) if (name %in% names(groups)) groups[[name]] else name))
}

# One row for each symbol.
read_api_table <- function() {
  files <- list.files(system.file("api", package = "Rllvm"), "\\.tsv$", full.names = TRUE)
  lines <- grep("^(#|$)", unlist(lapply(files, readLines)), value = TRUE, invert = TRUE)
  unlist(recursive = FALSE, lapply(strsplit(lines, "\t"), function(fields) {
    row <- list(
      effects = api_words(fields[2]), result = api_words(fields[3]),
      arguments = lapply(strsplit(fields[4], ";")[[1]], api_words)
    )
    sapply(strsplit(fields[1], " ")[[1]], function(name) row, simplify = FALSE)
  }))
}

run_r_command <- function(...) {
  output <- system2(file.path(R.home("bin"), "R"), c("CMD", ...), stdout = TRUE, stderr = TRUE)
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  output
}

# What the headers declare: the C type of the `result`, and of the `parameters` of a function.
read_prototypes <- function(headers) {
  source <- tempfile(fileext = ".c")
  on.exit(unlink(source))
  writeLines(c("#define ENABLE_LEGACY_NONAPI", sprintf("#include <%s>", headers)), source)
  include <- R.home("include")
  command <- paste(run_r_command("config", "CC"), "-E -I", shQuote(include), shQuote(source))
  lines <- system(command, intern = TRUE)
  marker <- grepl("^# [0-9]+ ", lines)
  from_r <- grepl(include, lines[marker], fixed = TRUE)[cumsum(marker)]
  text <- paste(lines[from_r & !startsWith(lines, "#")], collapse = " ")

  parentheses <- "(\\((?:[^()]++|(?-1))*\\))"
  noise <- paste0(
    "\\{(?:[^{}]++|(?R))*\\}|__attribute__ *", parentheses, "|\\[\\[.*?\\]\\]|extern|_Noreturn"
  )
  text <- gsub("\\s+", " ", gsub(noise, " ", text, perl = TRUE))
  declarations <- trimws(strsplit(text, ";")[[1]])
  declarations <- grep("^(typedef|struct|enum|$)", declarations, value = TRUE, invert = TRUE)
  declarations <- sub("\\((\\w+)\\) ?\\(", " \\1(", declarations)
  declarations <- sub("^([^(]*)\\(\\* ?(\\w+)\\).*", "\\1*\\2", declarations)
  parts <- regmatches(
    declarations, regexec("^([^(]*?)(\\w+) ?(?:\\((.*)\\))?$", declarations, perl = TRUE)
  )
  prototypes <- lapply(parts, function(part) {
    parameters <- trimws(strsplit(gsub(parentheses, "()", part[4], perl = TRUE), ",")[[1]])
    unnamed <- sub("^((const )?\\w+( ?\\*+)?) ?\\b\\w*$", "\\1", parameters, perl = TRUE)
    list(
      result = trimws(part[2]), variable = !endsWith(part[1], ")"),
      parameters = gsub(" \\*", "*", unnamed[unnamed != "void"])
    )
  })
  names(prototypes) <- vapply(parts, `[`, "", 3)
  prototypes[!duplicated(names(prototypes))]
}

# The C that turns an R value into an argument, for the types that the probe can pass.
probe_conversions <- c(
  SEXP = "%s", double = "asReal(%s)", `const char*` = "CHAR(STRING_ELT(%s, 0))",
  sapply(
    c("int", "R_len_t", "R_xlen_t", "Rboolean", "Rbyte", "SEXPTYPE", "cetype_t"),
    function(type) "asInteger(%s)"
  )
)

caller_code <- function(name, prototype) {
  parameters <- prototype$parameters
  arguments <- sprintf(probe_conversions[parameters], sprintf("a[%d]", seq_along(parameters) - 1))
  call <- if (prototype$variable) name else sprintf("(%s)(%s)", name, toString(arguments))
  statement <- if (prototype$result == "SEXP") {
    "r.object = %s"
  } else if (prototype$result %in% setdiff(names(probe_conversions), "const char*")) {
    "r.number = %s"
  } else {
    "(void) %s"
  }
  # Weak, because R declares some symbols that it does not export.
  paste0(
    "#pragma weak ", name, "\nResult call_", name, "(SEXP *a) { Result r = {0}; ",
    "if (!&", name, ') error("not exported"); ', sprintf(statement, call), "; return r; }"
  )
}

# Gives `function(name, arguments, ..., probe)`, which runs a probe of fixtures/api-probe.c.
build_probe <- function(prototypes) {
  code <- c(
    readLines(test_path("fixtures", "api-probe.c")),
    mapply(caller_code, names(prototypes), prototypes)
  )
  directory <- tempfile()
  dir.create(directory)
  withr::local_dir(directory)
  writeLines(code, "probe.c")
  writeLines("CFLAGS = -O0 -w", "quick.mk")
  withr::with_envvar(c(R_MAKEVARS_USER = "quick.mk"), run_r_command("SHLIB", "probe.c"))
  library <- dyn.load(file.path(directory, paste0("probe", .Platform$dynlib.ext)))
  function(name, arguments = list(), ..., probe = "call") {
    caller <- getNativeSymbolInfo(paste0("call_", name), library)$address
    .Call(getNativeSymbolInfo(paste0("probe_", probe), library), caller, arguments, ...)
  }
}
