# A package's NAMESPACE and R code, as plain data. The R code is only parsed.

read_namespace <- function(package) {
  read <- function() parseNamespaceFile(package$name, dirname(package$copy), mustExist = FALSE)
  read_leniently <- function(error) {
    file <- join_path(package$copy, "NAMESPACE")
    directives <- or_null(parse(text = iconv(read_lines(file), "latin1", "ASCII", sub = "_"), keep.source = FALSE))
    if (is.null(directives)) stop(error)
    write_lines(unlist(lapply(lapply(directives, with_settled_conditions), deparse)), file)
    read()
  }
  tryCatch(
    tryCatch(read(), error = read_leniently),
    error = function(e) {
      problem <- without_copy_path(conditionMessage(e), package)
      rllvm_abort("package", sprintf("The NAMESPACE of %s cannot be read: %s", package$name, problem))
    }
  )
}

# A condition may ask about a package that is not installed. Both of its branches then count, since either may hold.
with_settled_conditions <- function(directive) {
  block <- function(directives) as.call(c(as.name("{"), lapply(directives, with_settled_conditions)))
  if (!is.call(directive)) return(directive)
  if (identical(directive[[1L]], as.name("{"))) return(block(as.list(directive)[-1L]))
  if (!identical(directive[[1L]], as.name("if"))) return(directive)
  branches <- as.list(directive)[-(1:2)]
  taken <- tryCatch(if (eval(directive[[2L]], globalenv())) 1L else -1L, error = function(e) seq_along(branches))
  block(branches[taken])
}

# The useDynLib() directives: for each library, by name, a list of
#   registration  whether registered routines become R variables,
#   fixes         the prefix and suffix of those variables' names,
#   symbols       the routines listed one by one, named by their R variables.
dynlibs_of <- function(namespace) {
  sapply(unique(unname(namespace$dynlibs)), simplify = FALSE, function(library) {
    map <- namespace$nativeRoutines[[library]]
    list(
      registration = isTRUE(map$useRegistration),
      fixes = if (is.null(map$registrationFixes)) c("", "") else map$registrationFixes,
      symbols = if (length(map$symbolNames)) map$symbolNames else character()
    )
  })
}

# files     For each file that parses, see parse_rows().
# failed    The parser's message for each other file.
# exported  The names that other code can call, with those of S3 methods.
# imported  The names that importFrom() lists.
r_code_facts <- function(files = list(), failed = character(), exported = character(), imported = character()) {
  list(files = files, failed = failed, exported = exported, imported = imported)
}

read_r_code <- function(directory, namespace, cache = NULL) {
  paths <- tools::list_files_with_type(file.path(directory, "R"), "code")
  parsed <- cached(cache, list("R code", paths, checksums(paths)), parse_r_files(paths, directory))
  listed <- lapply(Filter(function(import) is.list(import) && is.null(import$except), namespace$imports), `[[`, 2L)
  imported <- c(unlist(listed), unlist(lapply(listed, names)), unlist(lapply(namespace$importMethods, `[[`, 2L)))
  r_code_facts(parsed$files, parsed$failed, exported_names(namespace, parsed$files), as.character(imported))
}

parse_r_files <- function(paths, directory) {
  old <- options(keep.parse.data = TRUE)
  on.exit(options(old))
  files <- list()
  failed <- character()
  for (path in paths) {
    file <- as_text(relative_path(path, directory))
    # Routine names are ASCII, and this way a file in any encoding parses in any locale, and its names stay distinct.
    lines <- gsub("<([89a-f][0-9a-f])>", "x\\1", iconv(read_lines(path), "latin1", "ASCII", sub = "byte"))
    code <- tryCatch(parse(text = lines, srcfile = srcfilecopy(file, lines)), error = identity)
    if (inherits(code, "error")) {
      failed[[file]] <- conditionMessage(code)
    } else if (length(code)) {
      files <- c(files, list(parse_rows(code, file)))
    }
  }
  list(files = files, failed = failed)
}

# The tokens and expressions of a file in source order, each with its text, the row of its parent, and its line.
parse_rows <- function(code, file) {
  data <- utils::getParseData(code)
  data <- data[data$token != "COMMENT", ]
  list(file = file, text = data$text, parent = match(data$parent, data$id), line = data$line1)
}

exported_names <- function(namespace, files) {
  words <- unique(gsub("^[`'\"]|[`'\"]$", "", unique(unlist(lapply(files, `[[`, "text")))))
  # An invalid pattern stops the package from loading, so nothing rests on what it matches.
  matching <- function(pattern) tryCatch(grep(pattern, words, value = TRUE), condition = function(e) words)
  methods <- namespace$S3methods
  s3 <- ifelse(is.na(methods[, 3]), paste(methods[, 1], methods[, 2], sep = "."), methods[, 3])
  as.character(c(namespace$exports, s3, unlist(lapply(namespace$exportPatterns, matching))))
}
