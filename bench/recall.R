# Rscript bench/recall.R ROUNDS PACKAGE...
#
# Plants protection faults in copies of source packages, and counts those that checkRoutines() finds and that
# fixRoutines() mends. Each round changes one random place in each C file: it takes the protection out of a PROTECT, or
# adds one to or takes one from the count of an UNPROTECT.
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

# A mend moves lines, so they are left out.
kinds_of <- function(found) make.unique(paste(found$check, found$routine, found$message))

new_findings <- function(package, before) {
  found <- checkRoutines(suppressMessages(readPackage(package)), protection_checks)
  found[!kinds_of(found) %in% before, ]
}

# A file has one planted fault, so a new finding that passes through it is that one.
shows_in <- function(files, found) {
  basename(files) %in% basename(c(unlist(lapply(found$steps, `[[`, "file")), found$file))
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
  if (is.null(planted)) return(NULL)
  found <- new_findings(copy, before)
  suppressMessages(fixRoutines(copy, found))
  planted$found <- shows_in(planted$file, found)
  planted$mended <- planted$found & !shows_in(planted$file, new_findings(copy, before))
  cbind(package = basename(package), planted)
}

results <- do.call(rbind, lapply(arguments[-1], function(package) {
  module <- suppressMessages(readPackage(package))
  places <- places_in(module)
  if (nrow(places) > 0) {
    before <- kinds_of(checkRoutines(module, protection_checks))
    rounds <- replicate(as.integer(arguments[1]), compile_round(package, places, before), simplify = FALSE)
    do.call(rbind, rounds)
  }
}))
results <- unique(results)
results$outcome <- ifelse(results$found, "unmended", "missed")
left <- results[!results$mended, ]
writeLines(with(left, sprintf("%s %s/%s:%d %s %s: %s", outcome, package, file, line, routine, kind, code)))
print(with(results, rowsum(cbind(planted = 1, found, mended), kind)))
cat(sprintf("Mended %d of the %d that were found.\n", sum(results$mended), sum(results$found)))
