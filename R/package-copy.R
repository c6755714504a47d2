# The temporary copy in which a package is built.

# Gives list(name, description, copy, root), where `root` is the user's directory, or NULL for a tarball.
copy_package <- function(path, scratch) {
  if (!file.exists(path)) rllvm_abort("file", sprintf("'%s' does not exist.", path))
  root <- if (dir.exists(path)) normalizePath(path)
  staged <- if (is.null(root)) unpack_tarball(path, scratch) else copy_directory(root, scratch)

  contents <- list.files(staged, all.files = TRUE, full.names = TRUE, recursive = TRUE, include.dirs = TRUE)
  contents <- contents[!nzchar(Sys.readlink(contents))]
  Sys.chmod(contents, file.mode(contents) | "200", use_umask = FALSE)
  remove_stale_objects(contents[is_within(contents, join_path(staged, "src"))])
  mend_build_files(contents)

  description <- read_description(staged, path)
  # R finds a package's NAMESPACE by the name of its directory.
  copy <- file.path(scratch, "source", description[["Package"]])
  dir.create(dirname(copy))
  file.rename(staged, copy)
  list(name = description[["Package"]], description = description, copy = copy, root = root)
}

abort_package <- function(path, problem) {
  rllvm_abort("package", sprintf("'%s' is not the source of an R package: %s", path, problem))
}

copy_directory <- function(root, scratch) {
  if (!file.exists(join_path(root, "DESCRIPTION"))) abort_package(root, "it has no DESCRIPTION file.")
  staged <- file.path(scratch, "staged")
  dir.create(staged)
  # These can be far larger than the package, and play no part in its build.
  entries <- list.files(root, all.files = TRUE, no.. = TRUE)
  entries <- entries[!bytes_match(entries, "^([.]git|[.]Rproj[.]user|renv|packrat|revdep|.*[.]Rcheck)$")]
  # Links are followed, so the build cannot write through one. A file that cannot be copied, such
  # as an editor's dangling lock link, matters only if the build asks for it, and then it is named.
  suppressWarnings(file.copy(join_path(root, entries), staged, recursive = TRUE, copy.date = TRUE))
  staged
}

unpack_tarball <- function(path, scratch) {
  check_file_sizes(path, "tarball")
  unpacked <- file.path(scratch, "unpacked")
  dir.create(unpacked)
  log <- file.path(scratch, "tar.log")
  if (!run_line(shell_line(c("tar", "-xf", normalizePath(path)), unpacked, log), file.path(scratch, "tar.sh"))) {
    abort_package(path, paste0("it is neither a directory nor a whole tarball.\n", log_tail(log)))
  }
  tops <- list.files(unpacked, full.names = TRUE)
  tops <- tops[file.exists(join_path(tops, "DESCRIPTION")) & !nzchar(Sys.readlink(tops))]
  if (length(tops) != 1) abort_package(path, "it must hold exactly one directory with a DESCRIPTION file.")
  tops
}

remove_stale_objects <- function(files) {
  unlink(files[bytes_match(files, "[.](o|lo|a|la|so|dll|dylib|gch)$")], expand = FALSE)
}

# What an editor on Windows or a zip archive does to these files would stop R, make or the shell.
mend_build_files <- function(files) {
  is_build_file <- bytes_match(files, "(/(DESCRIPTION|NAMESPACE|configure|Make(vars|file)([.]in)?)|[.](mk|sh))$")
  for (file in files[is_build_file & !dir.exists(files)]) {
    modified <- file.mtime(file)
    write_lines(read_lines(file), file)
    Sys.setFileTime(file, modified)
  }
  Sys.chmod(files[endsWith(files, "/configure")], "755")
}

read_description <- function(directory, path) {
  fields <- tryCatch(
    read.dcf(join_path(directory, "DESCRIPTION"), c("Package", "LinkingTo", "Built"))[1, ],
    error = function(e) abort_package(path, paste("its DESCRIPTION cannot be read.", conditionMessage(e)))
  )
  if (!grepl("^[A-Za-z][A-Za-z0-9.]*$", fields[["Package"]], useBytes = TRUE)) {
    abort_package(path, "its DESCRIPTION has no valid Package field.")
  }
  if (!is.na(fields[["Built"]])) abort_package(path, "it is an installed or binary package.")
  fields
}
