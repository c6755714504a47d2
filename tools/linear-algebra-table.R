# Writes the API table's rows for BLAS, LAPACK and LINPACK.
#
#   Rscript tools/linear-algebra-table.R R_SOURCE_DIRECTORY > inst/api/linear-algebra.tsv
#
# An argument is `read` only if the Fortran neither assigns to it nor passes it to a routine that
# may, and its documentation does not call it an output. The headers' `const` is no guide, and the
# documentation alone is not enough: some inputs are changed and then restored.

# The routines that R's headers declare: for each, the C declarations of its arguments.
read_declarations <- function(root) {
  headers <- file.path(root, "src/include/R_ext", c("BLAS.h", "Lapack.h", "Linpack.h", "Applic.h"))
  text <- paste(unlist(lapply(headers, readLines)), collapse = "\n")
  text <- gsub("(?s)/\\*.*?\\*/|//[^\n]*", "", text, perl = TRUE)
  pattern <- "F77_(?:NAME|SUB) ?\\((\\w+)\\)\\s*\\(([^;]*)\\)\\s*;"
  found <- regmatches(text, gregexec(pattern, text, perl = TRUE))[[1]]
  declarations <- setNames(lapply(found[3, ], split_arguments), found[2, ])
  declarations[!duplicated(names(declarations))]
}

# Splits at the commas outside parentheses.
split_arguments <- function(text) {
  strsplit(text, "(\\((?:[^()]++|(?1))*\\))(*SKIP)(*FAIL)|,", perl = TRUE)[[1]]
}

# The statements of a fixed-form file, without labels, blanks, comments or the text of strings.
read_statements <- function(lines) {
  lines <- substr(lines[!grepl("^([cC*]|\\s*(!|$))", lines)], 1, 72)
  continued <- grepl("^     [^ 0]", lines)
  pieces <- ifelse(continued, substring(lines, 7), sub("^[ 0-9\t]*", "", lines))
  pieces <- sub("!.*", "", gsub("'[^']*'", "''", pieces))
  statements <- vapply(split(pieces, cumsum(!continued)), paste, "", collapse = "")
  unname(tolower(gsub("\\s", "", statements)))
}

# The arguments that LAPACK's comments call outputs, by routine.
read_documented_outputs <- function(lines) {
  heading <- grepl("^\\*> \\\\brief", lines)
  output <- grepl("^\\*> \\\\param\\[[a-z,]*out", lines)
  routines <- tolower(sub("^\\S+ \\S+ *(\\\\b|<b>)? *(\\w*).*", "\\2", lines[heading]))
  outputs <- tolower(sub(".*\\] *(\\w+).*", "\\1", lines[output]))
  split(outputs, routines[cumsum(heading)[output]])
}

heading_pattern <- "^[a-z0-9*]*(?:subroutine|function)(\\w+)(?:\\((.*)\\))?$"
declaration_pattern <- "^(doubleprecision|doublecomplex|complex|real|integer|logical|character)"
parentheses_pattern <- "(\\((?:[^()]++|(?-1))*\\))"

# What one routine assigns to, and what it passes to others.
describe_routine <- function(statements) {
  arguments <- split_arguments(sub(heading_pattern, "\\2", statements[1], perl = TRUE))
  body <- statements[-1]
  declared <- function(pattern) {
    lists <- sub(pattern, "", grep(pattern, body, value = TRUE))
    sub("\\W.*", "", unlist(lapply(lists, split_arguments)))
  }
  externals <- declared("^external")
  strings <- declared("^character(\\*([0-9]+|\\(\\*\\)))?")
  body <- body[!grepl(declaration_pattern, body) | grepl("=", body)]

  actions <- sub(paste0("^if", parentheses_pattern), "", body, perl = TRUE)
  assignment <- paste0("^(?:do[0-9]*,?(?=\\w+=))?(\\w+)", parentheses_pattern, "*=.*")
  assignments <- grep(assignment, actions, value = TRUE, perl = TRUE)
  assigned <- c(sub(assignment, "\\1", assignments, perl = TRUE), sub("\\W.*", "", assignments))

  # The look-ahead finds calls that are nested in the arguments of others.
  text <- paste(body, collapse = ";")
  pattern <- paste0("\\b(\\w+)(?=", parentheses_pattern, ")")
  found <- regmatches(text, gregexec(pattern, text, perl = TRUE))[[1]]
  calls <- lapply(seq_len(length(found) / 3), function(i) {
    callee <- found[2, i]
    if (!startsWith(callee, "call") && !callee %in% externals) {
      return(NULL)
    }
    passed <- split_arguments(substr(found[3, i], 2, nchar(found[3, i]) - 1))
    # A variable or an element is passed by reference; an expression matches no argument's name.
    variables <- sub(paste0("^(\\w+)", parentheses_pattern, "*$"), "\\1", passed, perl = TRUE)
    list(callee = sub("^call", "", callee), passed = variables)
  })

  list(
    arguments = arguments, written = arguments %in% assigned, called = arguments %in% externals,
    strings = sum(arguments %in% strings), calls = Filter(Negate(is.null), calls), jumps = FALSE
  )
}

read_routines <- function(root) {
  folders <- file.path(root, "src", c("extra/blas", "modules/lapack", "appl"))
  files <- list.files(folders, "\\.f$", full.names = TRUE)
  lines <- unlist(lapply(files[!startsWith(basename(files), "vecLib")], readLines))
  statements <- read_statements(lines)
  starts <- grepl(heading_pattern, statements, perl = TRUE) & !startsWith(statements, "end")
  routines <- lapply(split(statements, cumsum(starts)), describe_routine)
  names(routines) <- sub(heading_pattern, "\\1", statements[starts], perl = TRUE)

  outputs <- read_documented_outputs(lines)
  for (name in intersect(names(outputs), names(routines))) {
    documented <- routines[[name]]$arguments %in% outputs[[name]]
    routines[[name]]$written <- routines[[name]]$written | documented
  }
  # R supplies the error handler, in C.
  routines$xerbla <- list(written = c(FALSE, FALSE), jumps = TRUE)
  routines
}

# Carries writes and errors from callees to callers. A callee without source may write anything.
propagate <- function(routines) {
  repeat {
    before <- routines
    routines <- lapply(routines, function(routine) {
      for (call in routine$calls) {
        callee <- before[[call$callee]]
        changed <- if (is.null(callee)) call$passed else call$passed[callee$written]
        routine$written <- routine$written | routine$arguments %in% changed
        routine$jumps <- routine$jumps || isTRUE(callee$jumps)
      }
      routine
    })
    if (identical(routines, before)) {
      return(routines)
    }
  }
}

format_row <- function(name, declaration, routine) {
  if (length(routine$arguments) == length(declaration)) {
    words <- ifelse(routine$called, "callback", ifelse(routine$written, "write", "read"))
    strings <- routine$strings
  } else {
    words <- ifelse(grepl("(*", declaration, fixed = TRUE), "callback", "write")
    strings <- sum(grepl("\\bchar\\b", declaration))
  }
  effects <- if (isFALSE(routine$jumps)) "-" else "jumps"
  arguments <- paste(c(words, rep("-", strings)), collapse = "; ")
  paste(paste0(name, "_"), effects, "-", arguments, sep = "\t")
}

root <- commandArgs(trailingOnly = TRUE)
if (length(root) != 1 || !dir.exists(file.path(root, "src/modules/lapack"))) {
  stop("give the directory of R's source as the only argument", call. = FALSE)
}
declarations <- read_declarations(root)
declarations <- declarations[order(names(declarations), method = "radix")]
routines <- propagate(read_routines(root))
writeLines(c(
  "# BLAS, LAPACK and LINPACK, as R's headers declare them. A trailing `-` is the length of a string.",
  paste0(
    "# Written by tools/linear-algebra-table.R from R ", readLines(file.path(root, "VERSION")),
    ": do not edit."
  ),
  mapply(format_row, names(declarations), declarations, routines[names(declarations)])
))
