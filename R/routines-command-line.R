# The program behind inst/bin/rllvm.

command_line_usage <-
  "Usage: rllvm check      [--format text|json|sarif] [--checks NAME,...] [--allow-incomplete] [PATH ...]
       rllvm signatures [--format text|json] [--allow-incomplete] [PATH ...]
       rllvm blind-spots [--format text|json] [--allow-incomplete] [PATH ...]

  check        Find misuses of R's C API.
  signatures   Show what each native routine returns.
  blind-spots  List where the checks lose sight of an unprotected object.

PATH is a package's directory or .tar.gz, or C or C++ files. The default is the current directory.
A package's build scripts are run.

  --format            How to write the result to standard output. The default is text.
  --checks            Report only these checks. See ?Rllvm::checks in R.
  --allow-incomplete  Accept that some files could not be read.
  --help              Show this.

Exit status: 0 if nothing was found, 1 if there are findings, 2 if it could not run or could not read every file."

# Gives the exit status.
command_line <- function(arguments) {
  failure <- function(condition) {
    message("rllvm: ", conditionMessage(condition))
    2L
  }
  interrupted <- function(condition) failure(simpleCondition("interrupted."))
  tryCatch(run_command(parse_command(arguments)), error = failure, interrupt = interrupted)
}

parse_command <- function(arguments) {
  command <- list(format = "text", allow_incomplete = FALSE, words = character())
  while (length(arguments)) {
    word <- arguments[1]
    arguments <- arguments[-1]
    name <- sub("=.*", "", word)
    if (word %in% c("--help", "-h")) {
      return(list(words = "help"))
    } else if (word == "--") {
      command$words <- c(command$words, arguments)
      break
    } else if (word == "--allow-incomplete") {
      command$allow_incomplete <- TRUE
    } else if (name %in% c("--format", "--checks")) {
      arguments <- from_option_value(word, arguments)
      command[[substring(name, 3L)]] <- arguments[1]
      arguments <- arguments[-1]
    } else if (startsWith(word, "-")) {
      rllvm_abort("argument", "there is no option ", word, ". See rllvm --help.")
    } else {
      command$words <- c(command$words, word)
    }
  }
  command
}

# The arguments from the value of the option `word` on. The value follows `=`, or is the next argument.
from_option_value <- function(word, later) {
  if (bytes_match(word, "=")) return(c(sub("^[^=]*=", "", word), later))
  if (length(later) == 0L) rllvm_abort("argument", word, " needs a value.")
  later
}

run_command <- function(command) {
  verb <- command$words[1]
  if (identical(verb, "help")) {
    writeLines(command_line_usage)
    return(0L)
  }
  formats <- switch(verb, check = c("text", "json", "sarif"), signatures = , `blind-spots` = c("text", "json"),
    rllvm_abort("argument", "the command must be check, signatures or blind-spots. See rllvm --help.")
  )
  if (!command$format %in% formats) rllvm_abort("argument", "the formats of ", verb, " are ", toString(formats), ".")
  paths <- if (length(command$words) > 1L) command$words[-1] else "."
  checks <- if (!is.null(command$checks)) chosen_checks(strsplit(command$checks, ",", fixed = TRUE)[[1]])
  module <- as_module(paths)
  is_refused <- length(module_source(module)$failed) > 0L && !command$allow_incomplete
  result <- switch(verb, check = checkRoutines(module, checks), signatures = inferSignatures(module), blindSpots(module))
  switch(command$format,
    text = print(result),
    json = write_json(if (verb == "check") findings_as_data(result) else as.data.frame(result), unbox = FALSE),
    sarif = write_json(sarif_log(result, !is_refused), unbox = TRUE)
  )
  if (is_refused) rllvm_abort("compile", "some files could not be read. Mend them, or give --allow-incomplete.")
  as.integer(verb == "check" && nrow(result) > 0L)
}

findings_as_data <- function(found) {
  list(
    findings = as.data.frame(found), notAnalysed = attr(found, "notAnalysed"),
    checked = jsonlite::unbox(attr(found, "checked")), complete = jsonlite::unbox(length(unread_files(found)) == 0L)
  )
}

write_json <- function(data, unbox) {
  data <- rapply(data, as_text, "character", how = "replace")
  text <- jsonlite::toJSON(data, auto_unbox = unbox, pretty = TRUE, na = "null", null = "null", digits = NA)
  writeLines(text, useBytes = TRUE)
}
