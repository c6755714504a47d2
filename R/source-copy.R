# The temporary copy in which a package is built.

# Gives list(name, description, copy, root, failed), where `root` is the user's directory, or NULL for a tarball, and
# `failed` names the code that cannot be copied.
copy_package <- function(path, scratch) {
  if (!file.exists(path)) rllvm_abort("file", sprintf("'%s' does not exist.", path))
  root <- if (dir.exists(path)) normalizePath(path)
  staged <- if (is.null(root)) unpack_tarball(path, scratch) else file.path(scratch, "staged")
  uncopied <- if (is.null(root)) character() else relative_path(copy_directory(root, staged), root)
  # Any other file matters only if the build asks for it, and then it is named. An editor's lock is a dangling link.
  is_code <- bytes_match(uncopied, "^(R|src)$|^R/((unix/)?[[:alnum:]][^/]*[.][RSqrs]|unix)$") |
    bytes_match(uncopied, "^src/[^./][^/]*$") & (is_source_file(uncopied) | bytes_match(uncopied, "/Make(vars|file)$"))

  contents <- list_tree(staged)
  contents <- contents[!nzchar(Sys.readlink(contents))]
  Sys.chmod(contents, file.mode(contents) | "200", use_umask = FALSE)
  remove_stale_objects(contents[is_within(contents, join_path(staged, "src"))])
  mend_build_files(contents)

  description <- read_description(staged, path)
  # R finds a package's NAMESPACE by the name of its directory.
  copy <- file.path(scratch, "source", description[["Package"]])
  dir.create(dirname(copy))
  file.rename(staged, copy)
  list(
    name = description[["Package"]], description = description, copy = copy, root = root,
    failed = failures_with_reason(uncopied[is_code], "It cannot be opened.")
  )
}

abort_package <- function(path, problem) {
  rllvm_abort("package", sprintf("'%s' is not the source of an R package: %s", path, problem))
}

# Gives the paths that cannot be copied.
copy_directory <- function(root, staged) {
  if (!file.exists(join_path(root, "DESCRIPTION"))) abort_package(root, "it has no DESCRIPTION file.")
  # These can be far larger than the package, and play no part in its build.
  copy_tree(root, staged, root, skip = "^([.]git|[.]Rproj[.]user|renv|packrat|revdep|.*[.]Rcheck)$")
}

# Links are followed, so that the build cannot write through one. `above` has the real path of each directory from the
# package's down to `from`: a link to one of those would loop, and so stays a link, to its copy. A link to a
# directory that holds the package, or the copy, is left out.
copy_tree <- function(from, to, above, skip = "^$") {
  dir.create(to)
  if (file.access(from, 5) != 0) return(from)
  entries <- list.files(from, all.files = TRUE, no.. = TRUE)
  entries <- entries[!bytes_match(entries, skip)]
  is_directory <- dir.exists(join_path(from, entries))
  files <- join_path(from, entries[!is_directory])
  uncopied <- files[!suppressWarnings(file.copy(files, join_path(to, entries[!is_directory]), copy.date = TRUE))]
  for (entry in entries[is_directory]) {
    real <- normalizePath(join_path(from, entry))
    if (real %in% above) {
      file.symlink(paste0(strrep("../", length(above) - match(real, above)), "."), join_path(to, entry))
    } else if (!holds_any(real, c(above[1], to))) {
      uncopied <- c(uncopied, copy_tree(join_path(from, entry), join_path(to, entry), c(above, real)))
    }
  }
  uncopied
}

holds_any <- function(directory, paths) directory == "/" || any(is_within(paths, directory))

unpack_tarball <- function(path, scratch) {
  validate_file_sizes(path, "tarball")
  unpacked <- file.path(scratch, "unpacked")
  dir.create(unpacked)
  log <- file.path(scratch, "tar.log")
  if (!run_shell_lines(shell_line(c("tar", "-xf", normalizePath(path)), unpacked, log), file.path(scratch, "tar.sh"))) {
    abort_package(path, paste0("it is neither a directory nor a whole tarball.\n", log_tail(log)))
  }
  tops <- list.files(unpacked, full.names = TRUE)
  tops <- tops[file.exists(join_path(tops, "DESCRIPTION")) & !nzchar(Sys.readlink(tops))]
  if (length(tops) != 1) abort_package(path, "it must hold exactly one directory with a DESCRIPTION file.")
  tops
}

is_object_file <- function(files) bytes_match(files, "[.](o|lo|a|la|so|dll|dylib|gch)$")

remove_stale_objects <- function(files) unlink(files[is_object_file(files)], expand = FALSE)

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
    read.dcf(join_path(directory, "DESCRIPTION"), c("Package", "LinkingTo", "Built")),
    error = function(e) abort_package(path, paste("its DESCRIPTION cannot be read.", conditionMessage(e)))
  )
  if (nrow(fields) == 0) abort_package(path, "its DESCRIPTION is empty.")
  fields <- fields[1, ]
  if (!grepl("^[A-Za-z][A-Za-z0-9.]*$", fields[["Package"]], useBytes = TRUE)) {
    abort_package(path, "its DESCRIPTION has no valid Package field.")
  }
  if (!is.na(fields[["Built"]])) abort_package(path, "it is an installed or binary package.")
  fields
}
