# The commands and options of inst/bin/rllvm.

command_spec <- function(summary, formats = "text", options = character()) {
  list(summary = summary, formats = formats, options = c("format", "output", options))
}

reading_options <- c("allow-incomplete", "no-cache")
table_formats <- c("text", "json", "csv")

commands <- list(
  check = command_spec(
    "Find misuses of R's C API.", c(table_formats, "sarif", "github", "html"),
    c(
      reading_options, "checks", "ignore", "exclude", "fail-on", "baseline", "no-baseline", "write-baseline", "fix",
      "diff", "with-suppressed"
    )
  ),
  explain = command_spec("Explain the checks that are named in place of PATH, or list them all."),
  signatures = command_spec("Show what each native routine returns.", table_formats, reading_options),
  parameters = command_spec("Show what each takes, and which arguments it writes.", table_formats, reading_options),
  `blind-spots` = command_spec("List where the checks lose sight of an object.", table_formats, reading_options),
  registration = command_spec("Print an init.c that registers the routines.", options = reading_options),
  reference = command_spec("Print a Markdown reference of the routines.", options = reading_options)
)

# An option with a `value` takes one. Those of lists add up when they are repeated.
command_options <- list(
  format = c(value = "FORMAT", help = "text (the default), json or csv; for check also sarif, github or html."),
  output = c(value = "FILE", help = "Write the result here, and not to standard output."),
  checks = c(value = "CHECK,...", help = "Report only these checks."),
  ignore = c(value = "CHECK,...", help = "Leave out these checks. 'CHECK(ROUTINE,...)' does so in some routines."),
  exclude = c(value = "GLOB,...", help = "Leave out the findings in these files, named from the package's root."),
  `fail-on` = c(value = "SEVERITY", help = "Exit with 1 for an error, or for a warning too (the default)."),
  baseline = c(value = "FILE", help = "Report only the findings that are not in this baseline."),
  `no-baseline` = c(help = "Report the findings in the package's baseline too."),
  `write-baseline` = c(value = "FILE", help = "Accept the present findings, by writing them to a baseline."),
  fix = c(help = "Make the edits that are certain, then report what is left."),
  diff = c(help = "Print those edits as a diff, and change nothing."),
  `with-suppressed` = c(help = "In SARIF, keep what comments and settings leave out, marked as suppressed."),
  `allow-incomplete` = c(help = "Accept that some files could not be read."),
  `no-cache` = c(help = "Compile everything, and keep nothing."),
  version = c(help = "Show the version."),
  help = c(help = "Show this.")
)

command_line_usage <- function() {
  value <- function(option) if (takes_value(option)) paste0(" ", option[["value"]]) else ""
  values <- vapply(command_options, value, "")
  c(
    "Usage: rllvm COMMAND [OPTION ...] [PATH ...]", "",
    paste0("  ", format(names(commands)), "  ", vapply(commands, `[[`, "", "summary")), "",
    "PATH is one or more packages, each a directory or .tar.gz; or C, C++ or Fortran files. The default is the",
    "package that holds the current directory. A package's build scripts are run.", "",
    paste0("  --", format(paste0(names(values), values)), "  ", vapply(command_options, `[[`, "", "help")), "",
    strwrap(width = 106, paste0(
      "A package can set these in its DESCRIPTION, as ", settings_prefix, "NAME: ", toString(names(setting_readers)),
      ". An option replaces the field. See ?Rllvm::settings in R."
    )), "",
    "Exit status: 0 if nothing was found, 1 if there are findings, 2 if it could not run or read every file."
  )
}

takes_value <- function(option) "value" %in% names(option)

abort_usage <- function(...) rllvm_abort("argument", ..., " See rllvm --help.")

# Gives the `options` by name, and the other `words`.
parse_command <- function(arguments) {
  is_literal <- cumsum(arguments == "--") > 0L
  words <- replace(arguments, arguments == "-h", "--help")[!is_literal]
  options <- unname(Map(optparse_option, command_options, names(command_options)))
  parser <- optparse::OptionParser(option_list = options, add_help_option = FALSE)
  # optparse keeps only the last of a repeated option, so it is given one at a time.
  parts <- lapply(unname(split(words, cumsum(startsWith(words, "-")))), parse_option, parser)
  given <- unlist(lapply(parts, `[[`, "options"), recursive = FALSE)
  merged <- sapply(unique(names(given)), simplify = FALSE, function(name) {
    values <- unlist(given[names(given) == name], use.names = FALSE)
    if (name %in% c("checks", "ignore", "exclude")) values else values[length(values)]
  })
  list(options = merged, words = c(unlist(lapply(parts, `[[`, "args")), arguments[is_literal][-1]))
}

optparse_option <- function(option, name) {
  flag <- paste0("--", name)
  if (takes_value(option)) return(optparse::make_option(flag, type = "character"))
  optparse::make_option(flag, action = "store_true")
}

# `words` starts with an option, or has none.
parse_option <- function(words, parser) {
  if (!startsWith(words[1], "-")) return(list(args = words))
  flag <- sub("=.*", "", printable(words[1]))
  # optparse would take any part of an option's name for that option.
  if (!flag %in% paste0("--", names(command_options))) abort_usage("there is no option ", flag, ".")
  needs_value <- takes_value(command_options[[substring(flag, 3L)]])
  own <- seq_len(min(length(words), 1L + (needs_value && flag == words[1])))
  parsed <- tryCatch(
    optparse::parse_args(parser, words[own], print_help_and_exit = FALSE),
    error = function(e) abort_usage(flag, if (needs_value) " needs a value." else " takes no value.")
  )
  list(options = parsed, args = words[-own])
}

# Options that make no sense together.
rival_options <- list(
  c("baseline", "no-baseline"), c("write-baseline", "baseline"), c("write-baseline", "fix"),
  c("write-baseline", "diff"), c("write-baseline", "output"), c("write-baseline", "format"), c("diff", "format")
)

validate_command <- function(verb, options) {
  if (!isTRUE(verb %in% names(commands))) abort_usage("the command must be one of ", toString(names(commands)), ".")
  foreign <- setdiff(names(options), commands[[verb]]$options)
  # --checks has always been accepted by every command.
  foreign <- setdiff(foreign, "checks")
  if (length(foreign)) abort_usage(verb, " has no option --", foreign[1], ".")
  formats <- commands[[verb]]$formats
  if (!all(options[["format"]] %in% formats)) abort_usage("the formats of ", verb, " are ", toString(formats), ".")
  for (pair in rival_options) {
    if (all(pair %in% names(options))) abort_usage("--", pair[1], " cannot be used with --", pair[2], ".")
  }
  if (isTRUE(options[["with-suppressed"]]) && !identical(options[["format"]], "sarif")) {
    abort_usage("--with-suppressed needs --format sarif.")
  }
  for (name in intersect(c("output", "write-baseline"), names(options))) {
    validate_output_file(options[[name]], paste0("--", name))
  }
}
