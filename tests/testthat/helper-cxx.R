# Analyses one C++ file, as part of a package that links to `library`, and loads it too.
cxx_routines <- function(code, library, envir = parent.frame()) {
  root <- local_source_package("src/code.cpp" = code, fields = paste("LinkingTo:", library), envir = envir)
  withr::local_dir(file.path(root, "src"))
  if (library == "Rcpp") {
    # In one file with its glue, Rcpp's headers are compiled once.
    Rcpp::compileAttributes(root)
    writeLines(c(code, '#line 1 "RcppExports.cpp"', readLines("RcppExports.cpp")), "code.cpp")
    # With no R code, no write to an argument is taken to be meant.
    unlink(c("RcppExports.cpp", "../R/RcppExports.R"))
  }
  module <- readPackage(root)
  flags <- paste0("CPPFLAGS = -DNDEBUG -I", shQuote(system.file("include", package = library)))
  writeLines(c("CXXFLAGS = -O0 -w", flags), "quick.mk")
  withr::with_envvar(c(R_MAKEVARS_USER = "quick.mk"), run_r_command("SHLIB", "code.cpp"))
  loadNamespace(library)
  loaded <- dyn.load(paste0("code", .Platform$dynlib.ext))
  list(
    signatures = inferSignatures(module), parameters = inferParameters(module), findings = checkRoutines(module),
    run = function(routine, ...) .Call(getNativeSymbolInfo(routine, loaded), ...)
  )
}

# For each class, a function that returns its argument. `template` is for sprintf(), with the class and the name.
identity_functions <- function(classes, template) sprintf(template, classes, paste0("same", seq_along(classes)))

# Runs each routine of one parameter on values of many types, and lists the claims that a run contradicts.
contradictions <- function(found) {
  values <- function() {
    vectors <- list(TRUE, NA, 2L, 2, 2i, as.raw(2), "a", list(2), expression(a))
    c(
      vectors, lapply(vectors, rep, 2), lapply(vectors[-9], matrix), lapply(vectors, `[`, 0),
      list(NULL, quote(a), quote(f(a)), pairlist(1), factor("a"), data.frame(a = 1), identity, sum, emptyenv())
    )
  }
  single <- found$parameters[!found$parameters$routine %in% found$parameters$routine[found$parameters$position > 1], ]
  single <- single[startsWith(single$routine, "_probe_"), ]
  allows <- function(claim, seen) anyNA(claim) || seen %in% claim
  unlist(lapply(seq_len(nrow(single)), function(row) {
    routine <- single$routine[row]
    signature <- found$signatures[found$signatures$routine == routine, ]
    lapply(values(), function(value) {
      before <- serialize(value, NULL)
      given <- unserialize(before)
      result <- tryCatch(list(suppressWarnings(found$run(routine, given))), error = function(error) NULL)
      holds <- c(
        accepts = is.null(result) || allows(single$accepts[[row]], typeof(given)),
        types = is.null(result) || allows(signature$types[[1]], typeof(result[[1]])),
        length = is.null(result) || allows(signature$length, length(result[[1]])),
        names = is.null(result) || anyNA(signature$names[[1]]) ||
          identical(signature$names[[1]], as.character(names(result[[1]]))),
        written = allows(single$written[row], TRUE) || identical(given, unserialize(before))
      )
      sprintf("%s: %s, given %s", routine, names(holds)[!holds], typeof(given))
    })
  }))
}

# The column of `table` for these routines of the package, with sets of types as "a|b".
claims <- function(table, column, routines) {
  cells <- table[[column]][match(paste0("_probe_", routines), table$routine)]
  as_text <- function(types) paste(sort(types, na.last = TRUE, method = "radix"), collapse = "|")
  if (is.list(cells)) vapply(cells, as_text, "") else cells
}

cxx_fixture <- function(name) readLines(test_path("fixtures", "cxx", name))

# Each line of `code` that ends in a comment with the name of a check has that finding, and no other line has one.
expect_marked_findings <- function(found, code) {
  marked <- grep("; // [a-z-]+$", code)
  expect_identical(
    paste(basename(found$findings$file), found$findings$line, found$findings$check),
    paste("code.cpp", marked, sub(".*// ", "", code[marked]))
  )
}

# What follows the arrow in the signatures of these routines.
results <- function(found, routines) sub(".* -> ", "", claims(found$signatures, "signature", routines))
