# What the functions that report on routines share.

# Everything that the analysis needs to know about `x`.
analysis_request <- function(x) {
  module <- as_module(x)
  facts <- module_source(module)
  if (is.null(facts)) facts <- source_facts()
  files <- api_table_files()
  list(
    module = module, facts = facts, package = package_tables(facts),
    symbol = if (methods::is(x, "Function")) getName(x),
    r_files = facts$r_code$files, namespace = namespace_names(facts),
    is_whole = !is.null(facts$package) && length(facts$failed) == 0,
    table_files = files,
    tables = vapply(files, function(file) paste(read_text(file), collapse = "\n"), "", USE.NAMES = FALSE)
  )
}

package_tables <- function(facts) {
  fixes <- lapply(Filter(function(library) library$registration, facts$dynlib), `[[`, "fixes")
  listed <- unlist(unname(lapply(facts$dynlib, `[[`, "symbols")))
  list(
    libraries = as.character(if (length(facts$dynlib)) names(facts$dynlib) else facts$package),
    fixes = list(prefix = vapply(fixes, `[`, "", 1L), suffix = vapply(fixes, `[`, "", 2L)),
    listed = list(variable = as.character(names(listed)), symbol = as.character(listed)),
    warnings = as.character(facts$warnings), is_serial = isTRUE(facts$is_serial),
    is_part_of_r = is_base_package(facts$package)
  )
}

# No other package may take the name of one that has `Priority: base`.
is_base_package <- function(name) {
  description <- file.path(.Library, name, "DESCRIPTION")
  isTRUE(file.exists(description)) && read.dcf(description, "Priority")[1] %in% "base"
}

# Prints the states of a Function at each call and return, for those who work on the analysis.
dump_states <- function(fn) writeLines(rs_dump_states(analysis_request(fn)))

namespace_names <- function(facts) {
  list(
    libraries = as.character(c(facts$package, names(facts$dynlib))), base = names(baseenv()),
    exported = facts$r_code$exported, imported = facts$r_code$imported, is_partial = length(facts$r_code$failed) > 0L
  )
}

api_table_files <- function() {
  files <- getOption("Rllvm.api", character())
  validate_strings(files, "options(Rllvm.api)")
  absent <- files[!utils::file_test("-f", files)]
  if (length(absent)) rllvm_abort("file", "The API table '", absent[1], "' does not exist.")
  files
}

report_frame <- function(columns, class) structure(list2DF(columns), class = c(class, "rllvm_table", "data.frame"))

# Text that is too long for the console continues on indented lines.
print_wrapped <- function(text, indent = 0L) {
  writeLines(strwrap(plain_text(text), width = getOption("width"), indent = indent, exdent = indent + 4L))
}
