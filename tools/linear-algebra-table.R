# Writes the API table's rows for BLAS, LAPACK and LINPACK.
#
#   Rscript tools/linear-algebra-table.R R_SOURCE_DIRECTORY... > inst/api/linear-algebra.tsv
#
# Give the oldest supported R first and the newest last: a routine is described by the last that has its Fortran.
#
# An argument is `write` if the Fortran assigns to it, and the documentation does not call it an input. It is
# `changeable` if the two disagree, as when it is changed and then restored, or if there is no source to tell. The rest
# are `read`. The headers' `const` is no guide.

uses <- c(read = 1L, changeable = 2L, write = 3L)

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

# Free-form lines, as fixed form has them. They may be of any length.
as_fixed_form <- function(lines) {
  is_comment <- grepl("^\\s*!", lines)
  code <- ifelse(is_comment, "", sub("\\s*!.*", "", lines))
  is_continued <- c(FALSE, grepl("&\\s*$", head(code, -1)))
  code <- paste0(ifelse(is_continued, "     &", "      "), gsub("[& ]", "", code))
  wrapped <- strsplit(gsub("(.{66})(?=.)", "\\1\n     &", code, perl = TRUE), "\n")
  unlist(ifelse(is_comment, sub("^\\s*!", "*", lines), wrapped))
}

# The arguments that LAPACK's comments give a direction that matches `pattern`, by routine.
read_documented <- function(lines, pattern) {
  heading <- grepl("^\\*> \\\\brief", lines)
  chosen <- grepl(paste0("^\\*> \\\\param\\[", pattern, "\\]"), lines)
  routines <- tolower(sub("^\\S+ \\S+ *(\\\\b|<b>)? *(\\w*).*", "\\2", lines[heading]))
  arguments <- tolower(sub(".*\\] *(\\w+).*", "\\1", lines[chosen]))
  split(arguments, routines[cumsum(heading)[chosen]])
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
    arguments = arguments, use = uses[ifelse(arguments %in% assigned, "write", "read")], most = uses[["write"]],
    called = arguments %in% externals,
    strings = sum(arguments %in% strings), calls = Filter(Negate(is.null), calls), jumps = FALSE
  )
}

read_routines <- function(root) {
  folders <- file.path(root, "src", c("extra/blas", "modules/lapack", "appl"))
  files <- list.files(folders, "\\.f(90)?$", full.names = TRUE)
  read <- function(file) if (endsWith(file, "90")) as_fixed_form(readLines(file)) else readLines(file)
  lines <- unlist(lapply(files[!grepl("^(vecLib|la_)", basename(files))], read))
  statements <- read_statements(lines)
  starts <- grepl(heading_pattern, statements, perl = TRUE) & !startsWith(statements, "end")
  routines <- lapply(split(statements, cumsum(starts)), describe_routine)
  names(routines) <- sub(heading_pattern, "\\1", statements[starts], perl = TRUE)

  outputs <- read_documented(lines, "[a-z,]*out")
  # LINPACK's comments have no fixed form. dqrsl sets the diagonal of `x` aside, and puts it back.
  inputs <- c(read_documented(lines, "in"), list(dqrsl = "x"))
  for (name in intersect(c(names(outputs), names(inputs)), names(routines))) {
    routine <- routines[[name]]
    routine$most <- uses[ifelse(routine$arguments %in% inputs[[name]], "changeable", "write")]
    routine$use <- pmin(routine$use, routine$most)
    routine$is_output <- routine$arguments %in% outputs[[name]]
    routines[[name]] <- routine
  }
  # R supplies the error handler, in C.
  routines$xerbla <- list(use = uses[c("read", "read")], jumps = TRUE)
  routines
}

# Carries writes and errors from callees to callers. A callee without source may change anything.
propagate <- function(routines) {
  repeat {
    before <- routines
    routines <- lapply(routines, function(routine) {
      for (call in routine$calls) {
        callee <- before[[call$callee]]
        passed <- rep_len(if (is.null(callee)) uses[["changeable"]] else callee$use, length(call$passed))
        strongest <- vapply(routine$arguments, function(name) max(passed[call$passed == name], uses[["read"]]), 0L)
        routine$use <- unname(pmin(pmax(routine$use, strongest), routine$most))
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
  # Where the two disagree, as for dgges, it is the header that is wrong.
  if (!is.null(routine$arguments)) {
    use <- pmin(routine$use + if (is.null(routine$is_output)) 0L else routine$is_output, uses[["write"]])
    words <- ifelse(routine$called, "callback", names(uses)[use])
    strings <- routine$strings
  } else {
    words <- ifelse(grepl("(*", declaration, fixed = TRUE), "callback", "changeable")
    strings <- sum(grepl("\\bchar\\b", declaration))
  }
  effects <- if (isFALSE(routine$jumps)) "-" else "jumps"
  arguments <- paste(c(words, rep("-", strings)), collapse = "; ")
  paste(paste0(name, "_"), effects, "-", arguments, sep = "\t")
}

roots <- commandArgs(trailingOnly = TRUE)
if (length(roots) == 0 || !all(dir.exists(file.path(roots, "src/modules/lapack")))) {
  stop("give directories of R's source as the arguments", call. = FALSE)
}
# Indexing by name finds the first, which is of the newest R.
declarations <- do.call(c, lapply(rev(roots), read_declarations))
routines <- do.call(c, lapply(rev(roots), function(root) propagate(read_routines(root))))
declared <- sort(unique(names(declarations)), method = "radix")
versions <- sub(" .*", "", vapply(file.path(roots, "VERSION"), readLines, ""))
writeLines(c(
  "# BLAS, LAPACK and LINPACK, as R's headers declare them. A trailing `-` is the length of a string.",
  paste0("# Written by tools/linear-algebra-table.R from R ", paste(versions, collapse = " and "), ": do not edit."),
  mapply(format_row, declared, declarations[declared], routines[declared])
))
