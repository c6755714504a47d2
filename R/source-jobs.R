# Turning source files into bitcode, and linking it. A job is a list of
#   file       the file's name as the user knows it,
#   language   "c", "cxx" or "fortran",
#   source     its path, absolute or from `directory`,
#   directory  where the compiler runs,
#   command    the compiler with its arguments, all but the output,
#   is_piped   whether the compiler reads `source` from its standard input,
#   lists_inputs  whether clang names every file that it reads in dependency_file().

# Gives a data frame with a row per job: `file`, the path of its `bitcode`, the compiler's `error` (NA on success), its
# `warnings` and the `headers` that it read. Its files are kept in the new directory `scratch`.
#
# `is_own` tells which paths are the user's own code, whose tests of the compiler must come out as for R's. Naming
# such headers in `likely_headers` saves compiling twice.
compile_jobs <- function(jobs, scratch, is_own, likely_headers = character()) {
  dir.create(file.path(scratch, "modules"), recursive = TRUE)
  is_fortran <- vapply(jobs, `[[`, "", "language") == "fortran"
  examined <- unique(c(vapply(jobs[!is_fortran], `[[`, "", "source"), likely_headers))
  copies <- copy_with_stand_ins(examined, scratch)
  examined <- normalizePath(examined, mustWork = FALSE)
  results <- compile_round(jobs, seq_along(jobs), scratch, copies, thread_count())

  repeat {
    headers <- unique(as.character(unlist(results$headers)))
    headers <- headers[is_own(headers)]
    headers <- headers[!normalizePath(headers, mustWork = FALSE) %in% examined]
    examined <- c(examined, normalizePath(headers, mustWork = FALSE))
    more <- copy_with_stand_ins(headers, scratch)
    if (length(more) == 0) break
    copies <- c(copies, more)
    again <- which(vapply(results$headers, function(read) any(read %in% names(more)), NA))
    results[again, ] <- compile_round(jobs, again, scratch, copies, thread_count())
  }

  # A module exists only once its file is compiled. One at a time, files that are in a good order need one more round.
  tried <- which(is_fortran)
  while (anyNA(results$error[tried])) {
    tried <- which(is_fortran & lacks_module(results$error))
    results[tried, ] <- compile_round(jobs, tried, scratch, copies, 1)
  }
  results
}

compile_round <- function(jobs, at, scratch, copies, workers) {
  paths <- function(extension) file.path(scratch, sprintf("%d.%s", at, extension))
  bitcode <- paths("bc")
  logs <- paths("log")
  header_lists <- paths("headers")
  unlink(c(bitcode, header_lists), expand = FALSE)
  languages <- vapply(jobs[at], `[[`, "", "language")
  shared_flags <- sapply(unique(languages), simplify = FALSE, function(language) {
    modules <- file.path(scratch, "modules")
    if (language == "fortran") c("-module-dir", modules, "-I", modules) else stand_in_flags(copies, language)
  })
  lines <- vapply(seq_along(at), function(i) {
    job <- jobs[[at[i]]]
    list_headers <- if (job$language != "fortran") c("-Xclang", "-header-include-file", "-Xclang", header_lists[i])
    if (length(list_headers) && isTRUE(job$lists_inputs)) {
      list_headers <- c(list_headers, "-MD", "-MT", "unit", "-MF", dependency_file(bitcode[i]))
    }
    command <- c(job$command[1], shared_flags[[job$language]], list_headers, job$command[-1], "-o", bitcode[i])
    input <- if (isTRUE(job$is_piped)) c(copies[names(copies) == job$source], job$source)[[1]]
    shell_line(command, job$directory, logs[i], input)
  }, "")

  # At the prompt, loading cli would be a good part of the wait.
  bar <- if (length(at) > 1) cli::cli_progress_bar("Compiling", total = length(at), auto_terminate = FALSE)
  advance <- function() if (!is.null(bar)) cli::cli_progress_update(id = bar)
  succeeded <- run_shell_lines(lines, paths("sh"), workers, advance)

  error <- rep(NA_character_, length(at))
  for (i in which(!succeeded | !file.exists(bitcode))) {
    error[i] <- without_stand_ins(paste(read_text(logs[i]), collapse = "\n"))
  }
  files <- vapply(jobs[at], `[[`, "", "file")
  warnings <- character(length(at))
  is_read <- is.na(error) & languages != "fortran"
  warnings[is_read] <- vapply(logs[is_read], read_warnings, "")
  headers <- lapply(header_lists, read_header_list)
  list2DF(list(file = files, bitcode = bitcode, error = error, warnings = warnings, headers = headers))
}

dependency_file <- function(bitcode) paste0(bitcode, ".d")

# clang writes the names as in a string literal.
read_header_list <- function(path) {
  if (file.exists(path)) unmarked(gsub("\\\\(.)", "\\1", read_lines(path), useBytes = TRUE)) else character()
}

# Links the files that compile_jobs() compiled, naming Fortran files relative to `root`. Gives list(module, failed):
# why a file is left out, by file.
link_results <- function(results, name, root) {
  results <- results[is.na(results$error), ]
  # A module takes fifteen times the size of its bitcode. A large one should reuse the memory of R's garbage.
  is_large <- isTRUE(sum(file.size(results$bitcode)) > 5e6)
  if (is_large) gc(verbose = FALSE)
  linked <- rs_link_files(results$bitcode, as_text(name), root, is_large)
  results$error <- linked$failures
  list(module = count_memory(linked$module), failed = failures(results))
}

thread_count <- function() {
  threads <- getOption("Rllvm.threads", 2)
  if (!is.numeric(threads) || length(threads) != 1 || !isTRUE(threads >= 1 && threads <= 1024)) {
    rllvm_abort("argument", "The option `Rllvm.threads` must be a number from 1 to 1024.")
  }
  as.integer(threads)
}

# `kind` is "compile" or "link".
abort_on_failures <- function(kind, failed) {
  if (length(failed) == 0) return(invisible())
  # R cuts a long message short, so warnings must not come before the first error.
  from_error <- sub("(?s)^.*?\n([^\n]*error: )", "\\1", paste0("\n", failed), perl = TRUE)
  shown <- ifelse(grepl("warning: ", failed, fixed = TRUE), from_error, failed)
  rllvm_abort(kind, paste0("Could not ", kind, " ", names(failed), ":\n", shown, collapse = "\n"),
    fields = list(failed = failed)
  )
}

failures <- function(results) {
  failed <- results[!is.na(results$error), ]
  structure(failed$error, names = as_text(failed$file))
}

failures_with_reason <- function(files, reason) structure(rep(reason, length(files)), names = as_text(files))
