# Reusing a recorded build. That is safe only if the build runs nothing but R's own rules: its outcome then follows from
# a few files and the environment, and not from the text of the sources.

# As record_build().
cached_build <- function(package, scratch, cache) {
  inputs <- if (!is.null(cache)) build_inputs(package)
  if (is.null(inputs)) return(record_build(package, scratch))
  key <- cache_key(cache, c(inputs, checksums(join_path(package$copy, "DESCRIPTION"))))
  build <- cache_get(cache, key)
  if (!is.null(build)) return(build)

  before <- made_from(package)
  build <- record_build(package, scratch)
  sources <- vapply(build$units, `[[`, "", "source")
  # make's built-in rules may have generated a file, or the user's settings changed meanwhile.
  is_repeatable <- all(
    isTRUE(build$linked), length(build$failed) == 0, sources %in% before$files,
    identical(before, made_from(package)), identical(inputs, build_inputs(package))
  )
  if (is_repeatable) cache_put(cache, key, build)
  build
}

made_from <- function(package) {
  files <- list_tree(join_path(package$copy, "src"))
  files <- files[!is_object_file(files) & !dir.exists(files)]
  list(files = files, times = file.mtime(files))
}

# All that decides the build besides DESCRIPTION, or NULL if that cannot be known.
build_inputs <- function(package) {
  own <- function(...) join_path(package$copy, c(...))
  makevars <- c(own("src/Makevars"), tools::makevars_site(), tools::makevars_user())
  variables <- lasting_variables()
  make_text <- c(
    unlist(lapply(makevars[utils::file_test("-f", makevars)], read_lines)),
    variables[bytes_match(variables, "^[A-Z0-9_]*(FLAGS|LIBS)=")]
  )
  scripts <- own("configure", "src/Makefile", "src/install.libs.R", ".Rprofile")
  if (any(file.exists(scripts)) || nzchar(Sys.getenv("MAKEFILES")) || !only_sets_variables(make_text)) return(NULL)

  etc <- unique(paste0(R.home("etc"), c("", Sys.getenv("R_ARCH"))))
  settings <- expand_path(c(
    makevars, own(".Renviron"), list.files(etc, full.names = TRUE),
    file.path(R.home("share"), "make", "shlib.mk"), "~/.Renviron", "~/.Rprofile", "~/.R/install.Renviron",
    Sys.getenv(c("R_ENVIRON", "R_ENVIRON_USER", "R_PROFILE", "R_PROFILE_USER", "R_INSTALL_ENVIRON"), names = FALSE)
  ))
  tree <- made_from(package)
  # make may generate a source from such a file as a grammar, if that is the newer.
  is_other <- !is_source_file(tree$files) & !bytes_match(tree$files, "([.](h|hh|hpp|hxx)|/Makevars[^/]*)$")
  linked <- find.package(linking_to(package), .libPaths(), quiet = TRUE)
  list(
    settings, checksums(settings), variables, tree$files, sprintf("%.6f", as.numeric(tree$times[is_other])),
    linked, checksums(join_path(linked, "DESCRIPTION")), as.character(dir.exists(own("inst/include")))
  )
}

# The environment, less what differs between two runs from one shell. Sys.getenv() fails on text that is not valid.
lasting_variables <- function() {
  locale <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", locale))
  Sys.setlocale("LC_CTYPE", "C")
  variables <- Sys.getenv()
  # A build has a TMPDIR of its own, and processx marks each process that it starts.
  is_passing <- bytes_match(names(variables), "^(_|OLDPWD|PWD|SHLVL|R_SESSION_TMPDIR|TMPDIR|PROCESSX_PS.*)$")
  variables <- variables[!is_passing]
  paste0(names(variables), "=", variables)
}

# Whether lines for make run no command, and read no file but by its name in `src`.
only_sets_variables <- function(lines) {
  text <- gsub("\\\\\n", " ", paste(lines, collapse = "\n"), useBytes = TRUE)
  # Only the compiler looks in an include directory.
  text <- gsub("(?m)^ *#.*$|-I *[\"']?[./]+", "", text, perl = TRUE, useBytes = TRUE)
  signs <- c(
    command = "`|[$][$]|!=|;|^\t+\\S|RECIPEPREFIX|\\bSHELL\\b",
    reading = "[$][({](shell|file|eval|guile|realpath)\\s|^\\s*(-?include|sinclude|-?load)\\s|(?i:vpath)",
    elsewhere = "[.][.]|[$][({]wildcard[^)}]*(\\s[/~]|[$])",
    fortran_module = "[.]mod\\b"
  )
  !bytes_match(text, paste0("(?m)", paste(signs, collapse = "|")), perl = TRUE)
}
