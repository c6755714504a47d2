# Putting inst/sh/record-compiler.sh in the place of R's compilers.

# Gives the environment variables under which a build uses the recorder.
substitute_compilers <- function(records, scratch) {
  bin <- file.path(scratch, "bin")
  dir.create(bin)
  recorder <- system.file("sh", "record-compiler.sh", package = "Rllvm", mustWork = TRUE)
  fallbacks <- c(c = clang_path(FALSE), cxx = clang_path(TRUE), fortran = "false")
  for (language in names(fallbacks)) {
    program <- file.path(bin, paste0("rllvm-", language))
    real <- c(r_compiler(language)$program, fallbacks[[language]])[1]
    command <- shell_words(c("sh", recorder, records, language, real))
    write_lines(c("#!/bin/sh", paste("exec", command, '"$@"')), program)
    Sys.chmod(program, "755")
  }

  configured <- configured_compilers()
  variables <- union(names(configured), compiler_variables)
  # make reads the site's file before a package's Makefile, and the user's after it.
  makevars <- function(name, original, ...) {
    path <- file.path(scratch, name)
    write_lines(c(unlist(lapply(original, read_lines)), "", replacing_rules(variables), ...), path)
    path
  }
  c(
    PATH = paste(bin, Sys.getenv("PATH"), sep = .Platform$path.sep),
    R_MAKEVARS_SITE = makevars("Makevars.site", tools::makevars_site()),
    R_MAKEVARS_USER = makevars("Makevars", tools::makevars_user(), sub_make_rules(variables, configured)),
    # make hands MAKEOVERRIDES on only if it was itself given a variable.
    MAKEFLAGS = "-k -- RLLVM_RECORDING=yes"
  )
}

# Lines for make that replace the program in each variable, and keep its options. Reading them again changes nothing.
replacing_rules <- function(variables) {
  c(
    "rllvm_rest = $(wordlist 2,$(words $1),$1)",
    "rllvm_options = $(if $(filter -%,$(firstword $1)),$1,$(if $1,$(call rllvm_options,$(call rllvm_rest,$1))))",
    "rllvm_compiler = $(strip $(firstword $(filter rllvm-%,$2) rllvm-$1) $(call rllvm_options,$2))",
    sprintf("%1$s := $(call rllvm_compiler,%2$s,$(%1$s))", variables, variable_language(variables))
  )
}

# A sub-directory's make reads neither file, so the recorder is given to it as if on its command line.
sub_make_rules <- function(variables, configured) {
  values <- vapply(variables, function(variable) {
    # R keeps the default standard beside the compiler's name, as in `CXX = g++ -std=gnu++17`.
    standard <- grep("^-std=", configured[[variable]]$options, value = TRUE)
    paste(c(paste0("rllvm-", variable_language(variable)), standard), collapse = "\\ ")
  }, "")
  sprintf("MAKEOVERRIDES += $(if $(filter command,$(origin %1$s)),,%1$s=%2$s)", variables, values)
}
