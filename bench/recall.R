# Rscript bench/recall.R ROUNDS PACKAGE...
#
# Plants protection faults in copies of source packages, and counts those that checkRoutines() finds. Each round changes
# one random place in each C file: it takes the protection out of a PROTECT, or adds one to or takes one from the count
# of an UNPROTECT.
library(Rllvm, warn.conflicts = FALSE)
options(cli.progress_show_after = Inf)
set.seed(1)

arguments <- commandArgs(trailingOnly = TRUE)
protection_checks <- c("protect-imbalance", "unprotected-value", "unprotected-arguments")

# Protecting NULL instead leaves the stack as deep as it was, as removing the PROTECT with its share of the count would.
mutations <- list(
  unprotected = c("\\bPROTECT\\(", "(Rf_protect(R_NilValue), "),
  one_more = c("\\bUNPROTECT\\(", "UNPROTECT(1 + "),
  one_fewer = c("\\bUNPROTECT\\(", "UNPROTECT(-1 + ")
)

findings_of <- function(module) {
  found <- checkRoutines(module, protection_checks)
  paste(found$check, found$routine, found$line, found$message)
}

# The compiled calls of PROTECT and UNPROTECT, so that comments and code under #ifdef are not chosen.
places_in <- function(module) {
  calls <- as.data.frame(module)
  calls <- calls[calls$callee %in% c("Rf_protect", "Rf_unprotect") & grepl("^src/.*[.]c$", calls$file), ]
  unique(calls[c("routine", "file", "line", "callee")])
}

mutate <- function(place, copy) {
  kind <- if (place$callee == "Rf_protect") "unprotected" else sample(c("one_more", "one_fewer"), 1)
  path <- file.path(copy, place$file)
  lines <- readLines(path, warn = FALSE)
  changed <- sub(mutations[[kind]][1], mutations[[kind]][2], lines[place$line], useBytes = TRUE)
  if (identical(changed, lines[place$line])) return(NULL)
  writeLines(replace(lines, place$line, changed), path, useBytes = TRUE)
  cbind(place, kind, code = trimws(lines[place$line]))
}

compile_round <- function(package, places, before) {
  copy <- file.path(tempfile(), basename(package))
  dir.create(dirname(copy))
  on.exit(unlink(dirname(copy), recursive = TRUE))
  file.copy(package, dirname(copy), recursive = TRUE, copy.mode = FALSE)
  planted <- do.call(rbind, lapply(split(places, places$file), function(own) mutate(own[sample(nrow(own), 1), ], copy)))
  module <- suppressMessages(readPackage(copy))
  found <- checkRoutines(module, protection_checks)[!findings_of(module) %in% before, ]
  # A file has one planted fault, so a new finding that passes through it is that one.
  files <- unlist(lapply(found$steps, `[[`, "file"))
  cbind(package = basename(package), planted, found = basename(planted$file) %in% basename(c(files, found$file)))
}

results <- do.call(rbind, lapply(arguments[-1], function(package) {
  module <- suppressMessages(readPackage(package))
  places <- places_in(module)
  if (nrow(places) > 0) {
    rounds <- replicate(as.integer(arguments[1]), compile_round(package, places, findings_of(module)), simplify = FALSE)
    do.call(rbind, rounds)
  }
}))
results <- unique(results)
missed <- results[!results$found, ]
writeLines(with(missed, sprintf("missed %s/%s:%d %s %s: %s", package, file, line, routine, kind, code)))
print(table(results$kind, ifelse(results$found, "found", "missed")))
