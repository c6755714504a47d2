# Running clang. A job is list(file, directory, command, input): the file's name as the user knows it,
# where to run, the program with its arguments, all but the output, and the file for its standard input.

c_file_pattern <- "[.]c$"
cxx_file_pattern <- "[.](cc|cpp|cxx|c[+][+]|C)$"

is_source_file <- function(path) bytes_match(path, c_file_pattern) | bytes_match(path, cxx_file_pattern)

# `flags` come first, so that nothing in them can take away what the analyses rely on.
clang_command <- function(cxx, flags, input, optimize) {
  c(
    clang_path(cxx), flags, "-c", "-emit-llvm", paste0("-O", optimize),
    "-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-fno-color-diagnostics",
    # At -O0 clang would mark every function as one that no pass may touch.
    "-Xclang", "-disable-O0-optnone",
    # clang would take these names for an option or a file of options.
    if (bytes_match(input, "^(-.|@)")) join_path(".", input) else input
  )
}

# Gives a data frame with a row per job: `file`, the path of its `bitcode`, and clang's `error`
# (NA on success). Its files are kept in the new directory `scratch`.
run_clang <- function(jobs, scratch) {
  dir.create(scratch)
  stems <- file.path(scratch, seq_along(jobs))
  bitcode <- sprintf("%s.bc", stems)
  scripts <- vapply(seq_along(jobs), function(i) {
    job <- jobs[[i]]
    shell_line(c(job$command, "-o", bitcode[i]), job$directory, paste0(stems[i], ".log"), job$input)
  }, "")
  run_scripts(scripts, scratch)

  error <- rep(NA_character_, length(jobs))
  for (i in which(!file.exists(bitcode))) {
    error[i] <- paste(read_text(paste0(stems[i], ".log")), collapse = "\n")
  }
  data.frame(file = vapply(jobs, `[[`, "", "file"), bitcode = bitcode, error = error)
}

# Runs lines of shell, several at a time, from files in `directory`.
run_scripts <- function(scripts, directory) {
  workers <- thread_count()
  files <- file.path(directory, sprintf("%d.sh", seq_along(scripts)))
  # At the prompt, the processes that share out work would be a good part of the wait.
  if (length(scripts) <= 1) return(invisible(Map(run_line, scripts, files)))
  for (i in seq_along(scripts)) write_lines(scripts[i], files[i])
  write_lines(basename(files), file.path(directory, "queue"))
  finished <- pipe(paste(
    "cd", shell_words(directory), "&& xargs -n 1 -P", workers,
    shell_words(c("sh", "-c", 'sh "$0"; echo "$0"')), "< queue 2> /dev/null"
  ), "r")
  on.exit({
    # After an interrupt, closing then waits only for the scripts that have started.
    unlink(files, expand = FALSE)
    close(finished)
  })
  cli::cli_progress_bar("Compiling", total = length(scripts))
  while (length(readLines(finished, n = 1))) cli::cli_progress_update()
}

# Links the files that run_clang() compiled. Gives list(module, failed): why a file is left out, by file.
link_results <- function(results, name) {
  results <- results[is.na(results$error), ]
  linked <- rs_link_files(results$bitcode, as_text(name))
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

check_optimize <- function(optimize) {
  if (!is.numeric(optimize) || length(optimize) != 1 || !optimize %in% 0:3) {
    rllvm_abort("argument", "`optimize` must be 0, 1, 2 or 3.")
  }
}

# Gives the flags as clang should get them.
check_flags <- function(flags) {
  if (is.null(flags)) return(character())
  check_strings(flags, "flags")
  source_bytes(flags)
}

check_strings <- function(x, name) {
  if (!is.character(x) || anyNA(x)) {
    rllvm_abort("argument", sprintf("`%s` must be a character vector without NA.", name))
  }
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
