# What a module remembers of its source, as plain data.
#
# package       The package's name, or NULL.
# root          The directory against which relative file names in the debug information resolve;
#               NULL for a tarball.
# sources       The lines of the files that are not on disk, by their name in the debug information.
# files         The package's R code and sources.
# dynlib        See dynlibs_of().
# r_code        See r_code_facts().
# failed        Why a file was not read, named by the file. It is empty only if the module has all the code.
# warnings      clang's warnings and notes, as a string for each file that has any.
# is_serial     The package's build leaves OpenMP off, so its pragmas do nothing.
# settings_files  See settings_files().
source_facts <- function(package = NULL, root = NULL, sources = list(), files = character(), dynlib = list(),
                         r_code = r_code_facts(), failed = character(), warnings = character(), is_serial = FALSE,
                         settings_files = list()) {
  list(
    package = package, root = root, sources = sources, files = files, dynlib = dynlib,
    r_code = r_code, failed = failed, warnings = warnings[nzchar(warnings)], is_serial = is_serial,
    settings_files = settings_files
  )
}

# Plain R data about where a module came from, which any of its handles can reach. `NULL` until it is set.
module_source <- function(x) rs_module_source(x)

`module_source<-` <- function(x, value) {
  rs_set_module_source(x, value)
  x
}
