# Rscript bench/corpus.R FOLDER RECORD [EARLIER] [PACKAGE...]
#
# Analyses each package source in FOLDER, and writes its signatures, parameters, findings and time to the file RECORD.
# Given an EARLIER record (a name that ends in .tsv), it shows what was lost (-) and gained (+), and exits with 1 if
# anything but the time changed.

source(file.path(dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "modules.R"))

format_line <- "# Rllvm corpus record, version 1"

# One line of text for each row of a result.
as_lines <- function(result) {
  cell <- function(value) if (is.list(value)) paste(unlist(value), collapse = " ") else paste(value, collapse = ",")
  cells <- lapply(as.data.frame(result), function(column) vapply(column, cell, "", USE.NAMES = FALSE))
  gsub("[\t\r\n]", " ", do.call(paste, c(cells, sep = " | ")), useBytes = TRUE)
}

record_package <- function(package, folder) {
  module <- kept_module(folder, package)
  # The paths in a result are relative to the working directory.
  home <- setwd(file.path(folder, package))
  on.exit(setwd(home))
  time <- system.time({
    signatures <- Rllvm::inferSignatures(module)
    parameters <- Rllvm::inferParameters(module)
    findings <- Rllvm::checkRoutines(module)
  })
  findings$steps <- lapply(findings$steps, function(steps) paste0(steps$line, ":", steps$note))
  lines <- list(
    signature = as_lines(signatures[names(signatures) != "alternatives"]),
    parameter = as_lines(parameters[names(parameters) != "calls"]),
    finding = as_lines(findings[!names(findings) %in% c("endColumn", "edits")]),
    gap = as_lines(attr(findings, "notAnalysed")), seconds = format(sum(time[1:2]))
  )
  data.frame(package, kind = rep(names(lines), lengths(lines)), text = unlist(lines, use.names = FALSE))
}

read_record <- function(file) {
  if (!identical(readLines(file, 1), format_line)) stop(file, " is not a record of this version.", call. = FALSE)
  read.delim(file, skip = 1, quote = "", colClasses = "character", na.strings = character())
}

write_record <- function(record, file) {
  writeLines(c(format_line, paste(names(record), collapse = "\t"), do.call(paste, c(record, sep = "\t"))), file)
}

seconds <- function(record) sum(as.numeric(record$text[record$kind == "seconds"]))

# Gives whether anything changed.
compare <- function(earlier, now) {
  key <- function(record) make.unique(do.call(paste, record[record$kind != "seconds", ]))
  lost <- setdiff(key(earlier), key(now))
  changes <- c(lost, setdiff(key(now), key(earlier)))
  # The two versions of a routine's line start alike, and so come together.
  by_start <- order(sub("(( [|] [^|]*){2}) [|].*", "\\1", changes), method = "radix")
  writeLines(paste(ifelse(changes %in% lost, "-", "+"), changes)[by_start])
  cat(sprintf("%d lines changed. ", length(changes)))
  cat(sprintf("Analysis took %.1f s, and %.1f s before.\n", seconds(now), seconds(earlier)))
  length(changes) > 0
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) < 2) stop("usage: Rscript bench/corpus.R FOLDER RECORD [EARLIER] [PACKAGE...]", call. = FALSE)
folder <- normalizePath(arguments[1], mustWork = TRUE)
rest <- arguments[-(1:2)]
earlier <- lapply(rest[endsWith(rest, ".tsv")], read_record)
packages <- if (length(rest) > length(earlier)) rest[!endsWith(rest, ".tsv")] else package_names(folder)

record <- do.call(rbind, lapply(packages, record_package, folder))
write_record(record, arguments[2])
if (length(earlier) == 0) {
  print(with(record[record$kind != "seconds", ], table(package, kind)))
  cat(sprintf("Analysis took %.1f s.\n", seconds(record)))
} else {
  quit(status = compare(earlier[[1]][earlier[[1]]$package %in% packages, ], read_record(arguments[2])))
}
