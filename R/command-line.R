# The program behind inst/bin/rllvm.

command_line_usage <- "Usage: rllvm check      [--format text|json|sarif] [--checks NAME,...] [PATH ...]
       rllvm signatures [--format text|json] [PATH ...]

  check        Find misuses of R's C API.
  signatures   Show what each native routine returns.

PATH is a package's directory or .tar.gz, or C or C++ files. The default is the current directory.
A package's build scripts are run.

  --format     How to write the result to standard output. The default is text.
  --checks     Report only these checks. See ?Rllvm::checks in R.
  --help       Show this.

Exit status: 0 if nothing was found, 1 if there are findings, 2 if it could not run."

# Gives the exit status.
command_line <- function(arguments) {
  failure <- function(condition) {
    message("rllvm: ", conditionMessage(condition))
    2L
  }
  tryCatch(run_command(parse_command(arguments)), error = failure, interrupt = function(condition) 2L)
}

parse_command <- function(arguments) {
  command <- list(format = "text", words = character())
  while (length(arguments)) {
    word <- arguments[1]
    arguments <- arguments[-1]
    name <- sub("=.*", "", word)
    if (word %in% c("--help", "-h")) {
      return(list(words = "help"))
    } else if (word == "--") {
      command$words <- c(command$words, arguments)
      break
    } else if (name %in% c("--format", "--checks")) {
      arguments <- c(if (name != word) sub("^[^=]*=", "", word), arguments)
      if (length(arguments) == 0L) rllvm_abort("argument", name, " needs a value.")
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

run_command <- function(command) {
  verb <- command$words[1]
  if (identical(verb, "help")) {
    writeLines(command_line_usage)
    return(0L)
  }
  formats <- switch(verb, check = c("text", "json", "sarif"), signatures = c("text", "json"),
    rllvm_abort("argument", "the command must be check or signatures. See rllvm --help.")
  )
  if (!command$format %in% formats) rllvm_abort("argument", "the formats of ", verb, " are ", toString(formats), ".")
  if (command$format != "text") need_package("jsonlite", paste("--format", command$format))
  paths <- if (length(command$words) > 1L) command$words[-1] else "."
  checks <- if (!is.null(command$checks)) strsplit(command$checks, ",", fixed = TRUE)[[1]]
  result <- if (verb == "check") checkRoutines(paths, checks) else inferSignatures(paths)
  switch(command$format,
    text = print(result),
    json = write_json(if (verb == "check") findings_as_data(result) else as.data.frame(result), unbox = FALSE),
    sarif = write_json(sarif_log(result), unbox = TRUE)
  )
  as.integer(verb == "check" && nrow(result) > 0L)
}

findings_as_data <- function(found) list(findings = as.data.frame(found), notAnalysed = attr(found, "notAnalysed"))

write_json <- function(data, unbox) {
  data <- rapply(data, as_text, "character", how = "replace")
  text <- jsonlite::toJSON(data, auto_unbox = unbox, pretty = TRUE, na = "null", null = "null", digits = NA)
  writeLines(text, useBytes = TRUE)
}
