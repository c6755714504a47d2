# Rscript bench/packages.R [--workers=N] [--timeout=SECONDS] [--save=FILE] FOLDER...
#
# Runs checkPackages() on a cluster of R sessions, over each package source or tarball in the folders. Prints the share
# that is read whole, the causes for the rest, and the CPU time of each. --save keeps the whole result, for readRDS().
# The same command resumes an interrupted run. For the cost of a first reading, set R_USER_CACHE_DIR to a new folder.

parser <- optparse::OptionParser("Rscript bench/packages.R [options] FOLDER...", list(
  optparse::make_option("--workers", type = "integer", default = 2L, help = "Packages at a time [%default]"),
  optparse::make_option("--timeout", type = "double", default = 900, help = "Seconds for one package [%default]"),
  optparse::make_option("--save", type = "character", help = "A file for the result")
))
given <- optparse::parse_args(parser, positional_arguments = c(1, Inf))

entries <- list.files(normalizePath(given$args, mustWork = TRUE), full.names = TRUE)
paths <- entries[file.exists(file.path(entries, "DESCRIPTION")) | endsWith(entries, ".tar.gz")]
if (length(paths) == 0) stop("These folders hold no package sources.", call. = FALSE)

# The first pattern that a package's message matches names the cause. A guess from the text, so each message is printed.
absent <- c(
  "a LinkingTo package is not installed" = "[(]LinkingTo[)]",
  "a library is not installed" = "its library may not be installed",
  "configure finds no library or tool" = "(?is)^The configure script.*(not found|(not|unable to) (find|locate)|install)"
)

cause_of <- function(error, message) {
  matched <- names(absent)[vapply(absent, grepl, NA, message, perl = TRUE)]
  c(matched, if (is.na(error)) "some files are not read" else error)[1]
}

telling_line <- function(message) {
  lines <- trimws(strsplit(message, "\n", fixed = TRUE)[[1]])
  strtrim(c(grep("error: .|not found", lines, value = TRUE), lines)[1], 200)
}

share <- function(count, total) sprintf("%d of %d (%.1f%%)", count, total, 100 * count / total)

worker_ids <- function() sort(unlist(parallel::clusterCall(cluster, Sys.getpid)))

# The workers already fill the cores.
options(Rllvm.threads = 1, width = 200)
cluster <- parallelly::makeClusterPSOCK(given$options$workers, rscript_libs = .libPaths())
future::plan(future::cluster, workers = cluster)
workers <- worker_ids()
elapsed <- system.time(found <- Rllvm::checkPackages(paths, timeout = given$options$timeout))[["elapsed"]]
if (!is.null(given$options$save)) saveRDS(found, given$options$save)
are_workers_alive <- identical(tryCatch(worker_ids(), error = function(e) NULL), workers)
if (are_workers_alive) parallel::stopCluster(cluster)

packages <- attr(found, "packages")
packages$cpu <- rowSums(packages[c("reading", "analysis")], na.rm = TRUE)
times <- packages[order(-packages$cpu), c("package", "outcome", "reading", "analysis", "elapsed")]
cat("Seconds for each package. Reading and analysis are CPU time.\n")
print(format(times, digits = 1, nsmall = 1), row.names = FALSE)

rest <- packages[packages$outcome != "whole", ]
causes <- as.character(Map(cause_of, rest$error, rest$message))
for (cause in names(sort(-table(causes)))) {
  cat(sprintf("\nNot read whole, %d: %s\n", sum(causes == cause), cause))
  with(rest[causes == cause, ], cat(sprintf("  %s: %s\n", package, vapply(message, telling_line, "")), sep = ""))
}

whole <- packages[packages$outcome == "whole", ]
cat("\nRead whole:", share(nrow(whole), nrow(packages)), fill = TRUE)
cat("Of those that lack no library:", share(nrow(whole), nrow(packages) - sum(causes %in% names(absent))), fill = TRUE)
cat("\nCPU seconds of a package that is read whole:\n")
spread <- function(x) c(mean = mean(x), quantile(x, c(0.5, 0.9, 1)), total = sum(x))
print(round(t(sapply(whole[c("reading", "analysis", "cpu")], spread)), 1))
cat(sprintf(
  "\n%d findings in %d functions. %.0f s by the clock on %d workers, %s; %d packages resumed.\n",
  sum(!is.na(found$check)), attr(found, "checked"), elapsed, length(workers),
  if (are_workers_alive) "none lost" else "SOME LOST", sum(packages$resumed)
))
quit(status = !are_workers_alive)
