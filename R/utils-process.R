# Running other programs. However a wait ends, by an interrupt or an error too, none of them is left running.

# shQuote() refuses bytes that are not valid in the locale.
shell_words <- function(words) paste0("'", replace_bytes(words, "'", "'\\''"), "'", collapse = " ")

# A line of shell that runs `command` in `directory`, with all its output in `log`.
shell_line <- function(command, directory, log, input = NULL) {
  if (is.null(input)) input <- "/dev/null"
  redirections <- paste("<", shell_words(input), ">", shell_words(log), "2>&1")
  paste("{ cd", shell_words(directory), "&& exec", shell_words(command), "; }", redirections)
}

# Whether each line of shell succeeds. They start in order, `workers` at a time. Each goes through its file in
# `scripts`, because it may be too long for an argument, or have bytes that are not valid in the locale.
run_shell_lines <- function(lines, scripts, workers = 1, on_finish = function() NULL) {
  succeeded <- logical(length(lines))
  running <- list()
  on.exit(suspendInterrupts(for (job in running) end_process(job$process)))
  waiting <- seq_along(lines)
  while (length(waiting) || length(running)) {
    if (length(waiting) && length(running) < workers) {
      at <- waiting[1]
      waiting <- waiting[-1]
      write_lines(lines[at], scripts[at])
      suspendInterrupts(running <- c(running, list(list(at = at, process = start_script(scripts[at])))))
      next
    }
    # processx can wait for the end of only one process, so the others are looked at in between.
    running[[1]]$process$wait(if (length(running) == 1) 200 else 5)
    is_done <- !vapply(running, function(job) job$process$is_alive(), NA)
    for (job in running[is_done]) {
      succeeded[job$at] <- identical(job$process$get_exit_status(), 0L)
      on_finish()
    }
    running <- running[!is_done]
  }
  succeeded
}

# Runs a line of shell until it ends, or `is_late()` says so of the seconds that have passed. Gives
# list(status, seconds), with no status in the second case. No descendant outlives the call.
run_until <- function(line, script, is_late) {
  write_lines(line, script)
  started <- proc.time()[["elapsed"]]
  seconds <- function() proc.time()[["elapsed"]] - started
  suspendInterrupts({
    process <- start_script(script)
    on.exit(suspendInterrupts({
      # An R process that is interrupted ends the process groups that it started, which only it knows.
      if (process$is_alive() && process$interrupt()) process$wait(5000)
      end_process(process)
    }))
  })
  while (process$is_alive() && !is_late(seconds())) process$wait(100)
  list(status = process$get_exit_status(), seconds = seconds())
}

# processx draws the mark of a process's descendants from R's random numbers. The user's stream must not move, and
# sessions that set the same seed must not share a mark.
start_script <- function(script) {
  seed <- globalenv()$.Random.seed
  forget_seed <- function() rm(list = intersect(".Random.seed", names(globalenv())), envir = globalenv())
  on.exit(if (is.null(seed)) forget_seed() else list2env(list(.Random.seed = seed), globalenv()))
  forget_seed()
  processx::process$new("/bin/sh", script, poll_connection = FALSE)
}

end_process <- function(process) {
  process$kill()
  # That ended its process group. Finding the descendants that left the group is not possible on every system.
  try(process$kill_tree(), silent = TRUE)
}

# The lines that a command prints, or NULL if it fails.
command_output <- function(command) {
  scratch <- new_scratch()
  on.exit(remove_scratch(scratch))
  log <- file.path(scratch, "log")
  if (run_shell_lines(shell_line(command, scratch, log), file.path(scratch, "run.sh"))) read_lines(log)
}

remembered_answers <- new.env()

# Evaluates `answer` only until it has given something other than NULL for this question.
remembered <- function(question, answer) {
  key <- iconv(paste(question, collapse = "\n"), "latin1", "ASCII", sub = "byte")
  if (is.null(remembered_answers[[key]])) remembered_answers[[key]] <- answer
  remembered_answers[[key]]
}

remembered_output <- function(command) remembered(command, command_output(command))
