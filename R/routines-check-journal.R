# The reports of a run of checkPackages() that is not complete. A build may read anything on the machine, so a report
# serves only to resume, and goes when its run ends.

# Apart from the other entries, which a long run would make push its own first reports out.
journal_directory <- function() file.path(cache_directory(), "unfinished")

journal_days <- 7

# NULL if the cache is off.
open_journal <- function(jobs, scratch) {
  if (!is_cache_on()) return(NULL)
  cache <- cache_in(journal_directory(), scratch)
  digests <- function(parts_of) vapply(jobs, function(job) cache_key(cache, parts_of(job)), "")
  # The names of files in findings depend on the working directory.
  question <- function(job) list(job$path, job$home, as.character(job$checks))
  list(cache = cache, keys = digests(question), states = digests(job_state))
}

job_state <- function(job) {
  files <- c(job$path, list_tree(job$path))
  info <- file.info(files, extra_cols = FALSE)
  stamps <- sprintf("%.0f %.6f", info$size, as.numeric(info$mtime))
  is_file <- !info$isdir %in% TRUE
  list(checksums(job$settings$Rllvm.api), files[is_file], stamps[is_file])
}

journal_report <- function(journal, index, timeout) {
  if (is.null(journal)) return(NULL)
  is_current <- function(entry) {
    is_recent <- journal$cache$opened - entry$time < journal_days * 86400
    is_final <- entry$report$outcome == "whole" || entry$report$timeout >= timeout
    is_recent && is_final && entry$state == journal$states[index]
  }
  cache_get(journal$cache, journal$keys[index], is_current)$report
}

# Any other outcome may be mended by installing something, and so is found again.
write_journal <- function(journal, index, report) {
  if (is.null(journal) || !(report$outcome == "whole" || report$error %in% "rllvm_timeout_error")) return(invisible())
  entry <- list(report = report, state = journal$states[index], time = as.numeric(Sys.time()))
  cache_put(journal$cache, journal$keys[index], entry)
}

close_journal <- function(journal) {
  if (is.null(journal)) return(invisible())
  files <- cache_files(journal$cache$directory)
  unlink(files[substr(basename(files), 1, 32) %in% journal$keys], expand = FALSE)
  trim_cache(journal$cache)
}
