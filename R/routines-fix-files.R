# The copy that fixRoutines() edits, and the bytes of its files.

# A path below `root` stands for the same path below `origin`.
working_copy <- function(paths, scratch) {
  root <- join_path(scratch, "copy")
  if (dir.exists(paths[1])) {
    uncopied <- copy_directory(paths, root)
    # The build then names them as unread, as it would in the original.
    for (path in uncopied) suppressWarnings(file.symlink(path, join_path(root, relative_path(path, paths))))
    return(list(root = root, origin = paths))
  }
  validate_file_sizes(paths, "source")
  files <- paste0(root, paths)
  for (directory in unique(dirname(files))) dir.create(directory, recursive = TRUE, showWarnings = FALSE)
  is_copied <- suppressWarnings(file.copy(paths, files))
  if (!all(is_copied)) rllvm_abort("file", "Cannot read '", paths[!is_copied][1], "'.")
  # Headers stay where they are.
  flags <- unique(paste0(ifelse(is_fortran_file(paths), "-I", "-iquote"), dirname(paths)))
  list(root = root, origin = "", files = files, flags = flags)
}

# A fix must bring no finding, even one that the package's settings leave out.
check_copy <- function(copy) {
  read <- function() if (is.null(copy$files)) readPackage(copy$root) else compileIR(copy$files, flags = copy$flags)
  module <- suppressMessages(suppressWarnings(read(), classes = "rllvm_compile_warning"))
  found <- findings_under(analysis_request(module), list(checks = chosen_checks(NULL)), by_cause = FALSE)
  if (nrow(found) > 0L) found$file <- ifelse(is.na(found$file), NA_character_, absolute_path(found$file, getwd()))
  found
}

original_path <- function(files, copy) {
  files <- as.character(files)
  inside <- which(is_within(files, copy$root))
  replace(files, inside, join_path(copy$origin, relative_path(files[inside], copy$root)))
}

# `NULL` if a column cannot be placed. A new line ends as the line that it is added to does.
edited_bytes <- function(bytes, edits) {
  ends <- c(which(bytes == as.raw(10L)), length(bytes) + 1L)
  starts <- c(if (identical(bytes[1:3], as.raw(c(0xef, 0xbb, 0xbf)))) 4L else 1L, ends + 1L)
  position <- function(line, column) {
    if (is.na(column) || line > length(ends)) return(NA_integer_)
    own <- as.integer(bytes[seq.int(starts[line], length.out = ends[line] - starts[line])])
    is_utf8 <- !0L %in% own && validUTF8(rawToChar(as.raw(own)))
    # In another encoding, characters can be counted only as far as they are ASCII.
    firsts <- if (is_utf8) c(which(own %/% 64L != 2L), length(own) + 1L) else seq_len(match(TRUE, c(own, 128L) > 127L))
    starts[line] - 1L + firsts[column]
  }
  from <- unlist(Map(position, edits$line, edits$column))
  to <- unlist(Map(position, edits$line, edits$endColumn))
  if (anyNA(c(from, to))) return(NULL)
  ended <- pmin(edits$line, length(ends) - 1L)
  is_crlf <- vapply(ended, function(line) identical(bytes[ends[line] - 1L], as.raw(13L)), NA)
  text <- source_bytes(edits$text)
  text[is_crlf] <- replace_bytes(text[is_crlf], "\n", "\r\n")
  for (at in rev(order(from, to))) {
    bytes <- c(bytes[seq_len(from[at] - 1L)], charToRaw(text[at]), bytes[seq_along(bytes) >= to[at]])
  }
  bytes
}

obstacle_to_writing <- function(path, original) {
  if (!file.exists(path) || !identical(read_bytes(path), original)) return("The file changed meanwhile.")
  is_writable <- all(file.access(c(path, dirname(normalizePath(path))), 2L) == 0L) && (file.mode(path) & "222") != 0L
  if (is_writable) NA_character_ else "The file is read-only."
}

# Each file is written beside its target, and renamed once all are complete. A link stays a link.
replace_files <- function(paths, contents) {
  if (length(paths) == 0L) return(invisible())
  paths <- normalizePath(paths)
  drafts <- tempfile(".rllvm", dirname(paths))
  on.exit(unlink(drafts, expand = FALSE))
  write_draft <- function(bytes, draft) {
    tryCatch(writeBin(bytes, draft), error = identity, warning = identity)
    file.size(draft) %in% length(bytes)
  }
  is_done <- unlist(Map(write_draft, contents, drafts)) & Sys.chmod(drafts, file.mode(paths), use_umask = FALSE)
  if (all(is_done)) is_done <- suspendInterrupts(suppressWarnings(file.rename(drafts, paths)))
  if (!all(is_done)) rllvm_abort("file", "Cannot write '", paths[!is_done][1], "'.")
}

unified_diff <- function(original, path, label) {
  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  writeBin(original, join_path(scratch, "old"))
  output <- join_path(scratch, "diff")
  run_shell_lines(shell_line(c("diff", "-a", "-u", "old", path), scratch, output), join_path(scratch, "diff.sh"))
  # readLines() would drop carriage returns.
  bytes <- read_bytes(output)
  lines <- unmarked(strsplit(rawToChar(bytes[bytes != as.raw(0L)]), "\n", fixed = TRUE, useBytes = TRUE)[[1]])
  if (length(lines)) c(paste(c("---", "+++"), label), lines[-(1:2)])
}
