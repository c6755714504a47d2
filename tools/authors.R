# Rscript tools/authors.R: prints inst/AUTHORS, the credits for the crates in Cargo.lock.

metadata <- system2("cargo", stdout = TRUE, c(
  "metadata", "--manifest-path", "src/rust/Cargo.toml", "--locked", "--all-features", "--format-version", "1"
))
crates <- jsonlite::parse_json(metadata)$packages

# Many crates name their authors only in their licence files.
copyright_notices <- function(crate) {
  files <- list.files(dirname(crate$manifest_path), "^(LICEN[CS]E|COPYRIGHT)", full.names = TRUE, recursive = TRUE)
  lines <- trimws(unlist(lapply(sort(files, method = "radix"), readLines, warn = FALSE)))
  unique(grep("^Copyright (\\([cC]\\)|\u00a9|[0-9]).*[[:alpha:]]", lines, value = TRUE))
}

credit <- function(crate) {
  authors <- sub(" *<.*", "", unlist(crate$authors))
  if (length(authors) == 0) authors <- paste("The contributors to", crate$name)
  c(
    "", paste(crate$name, crate$version),
    paste("  Authors:", toString(authors)), paste("  Licence:", crate$license), paste("  Source: ", crate$repository),
    sprintf("  %s", copyright_notices(crate))
  )
}

writeLines(useBytes = TRUE, c(
  "Rllvm is built with these Rust crates. Each keeps its own copyright and licence. Where the source package",
  "holds src/rust/vendor.tar.gz, that archive has their code, with the notices that they came with.",
  unlist(lapply(Filter(function(crate) !is.null(crate$source), crates), credit))
))
