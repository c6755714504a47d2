# Running clang. A job is list(file, directory, command): the file's name as the user knows it,
# where to run, and the program with its arguments, all but the output.

c_file_pattern <- "[.]c$"
cxx_file_pattern <- "[.](cc|cpp|cxx|c[+][+]|C)$"

is_source_file <- function(path) grepl(c_file_pattern, path) | grepl(cxx_file_pattern, path)

# `flags` come first, so that nothing in them can take away what the analyses rely on.
clang_command <- function(cxx, flags, input, optimize) {
  c(
    clang_path(cxx), flags, "-c", "-emit-llvm", paste0("-O", optimize),
    "-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-fno-color-diagnostics",
    # At -O0 clang would mark every function as one that no pass may touch.
    "-Xclang", "-disable-O0-optnone",
    # clang would take these names for an option or a file of options.
    if (grepl("^(-.|@)", input)) file.path(".", input) else input
  )
}

# Gives a data frame with a row per job: `file`, the path of its `bitcode`, and clang's `error`
# (NA on success). Its files are kept in the new directory `scratch`.
run_clang <- function(jobs, scratch) {
  dir.create(scratch)
  stems <- file.path(scratch, seq_along(jobs))
  bitcode <- sprintf("%s.bc", stems)
  for (i in seq_along(jobs)) {
    job <- jobs[[i]]
    write_native_lines(c(
      paste("exec >", shQuote(paste0(stems[i], ".log")), "2>&1"),
      paste(
        "cd", shQuote(job$directory), "&&", shell_words(c(job$command, "-o", bitcode[i])),
        if (!is.null(job$stdin)) paste("<", shQuote(job$stdin))
      )
    ), paste0(stems[i], ".sh"))
  }
  run_scripts(scratch, length(jobs))

  error <- rep(NA_character_, length(jobs))
  for (i in which(!file.exists(bitcode))) {
    error[i] <- paste(read_text(paste0(stems[i], ".log")), collapse = "\n")
  }
  data.frame(file = vapply(jobs, `[[`, "", "file"), bitcode = bitcode, error = error)
}

# Runs 1.sh to COUNT.sh in `directory`, several at a time.
run_scripts <- function(directory, count) {
  if (count == 0) {
    return(invisible())
  }
  workers <- thread_count()
  if (count == 1) {
    # At the prompt, the processes that share out work would be a good part of the wait.
    return(invisible(suppressWarnings(system(paste(".", shQuote(file.path(directory, "1.sh")))))))
  }
  writeLines(as.character(seq_len(count)), file.path(directory, "queue"))
  finished <- pipe(paste(
    "cd", shQuote(directory), "&& xargs -n 1 -P", workers,
    shell_words(c("sh", "-c", 'sh "$0.sh"; echo "$0"')), "< queue 2> /dev/null"
  ), "r")
  on.exit({
    # After an interrupt, closing then waits only for the scripts that have started.
    unlink(file.path(directory, paste0(seq_len(count), ".sh")))
    close(finished)
  })
  cli::cli_progress_bar("Compiling", total = count)
  while (length(readLines(finished, n = 1))) cli::cli_progress_update()
}

# Links the files that run_clang() compiled. Gives list(module, failed): why a file is left out, by file.
link_results <- function(results, name) {
  results <- results[is.na(results$error), ]
  module <- link_bitcode_files(results$bitcode, name)
  failed <- attr(module, "failed")
  attr(module, "failed") <- NULL
  if (length(failed)) names(failed) <- results$file[match(names(failed), results$bitcode)]
  list(module = module, failed = failed)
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

check_strings <- function(x, name) {
  if (!is.character(x) || anyNA(x)) {
    rllvm_abort("argument", sprintf("`%s` must be a character vector without NA.", name))
  }
}

# `kind` is "compile" or "link".
abort_on_failures <- function(kind, failed) {
  if (length(failed) == 0) return(invisible())
  # R cuts a long message short, so warnings must not come before the first error.
  from_error <- sub("(?s)^.*?\n([^\n]*error: )", "\\1", paste0("\n", failed), perl = TRUE, useBytes = TRUE)
  shown <- ifelse(grepl("warning: ", failed, fixed = TRUE, useBytes = TRUE), from_error, failed)
  rllvm_abort(kind, paste0("Could not ", kind, " ", names(failed), ":\n", shown, collapse = "\n"),
    fields = list(failed = failed)
  )
}

failures <- function(results) {
  failed <- results[!is.na(results$error), ]
  structure(failed$error, names = failed$file)
}
