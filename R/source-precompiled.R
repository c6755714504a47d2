# Parsing Rcpp's headers once for all the files of a package, which is nearly all the work of compiling one.

# As `compile(jobs)`, with a precompiled header for each job that starts by including one of `inst/precompiled`.
# `precompile` is like `compile`, for the jobs that make those headers.
with_precompiled <- function(jobs, package, compile, precompile) {
  makers <- lapply(jobs, precompiling_job)
  wanted <- which(!vapply(makers, is.null, NA))
  if (length(wanted) == 0) return(compile(jobs))
  distinct <- unique(makers[wanted])
  made <- precompile(distinct)
  # The package's own files are in another place each time, and clang may be reading copies of them.
  is_usable <- is.na(made$error) & !vapply(made$headers, function(read) any(is_within(read, package$copy)), NA)

  faster <- jobs
  faster[wanted] <- Map(function(job, at) {
    if (is_usable[at]) job$command <- append(job$command, c("-include-pch", made$bitcode[at]), 1)
    job
  }, jobs[wanted], positions_in(makers[wanted], distinct))
  results <- compile(faster)
  # Only a failure without it is the file's own.
  again <- which(!is.na(results$error) & !mapply(identical, jobs, faster))
  if (length(again)) results[again, ] <- compile(jobs[again])
  results
}

# NULL if no precompiled header suits the job.
precompiling_job <- function(job) {
  if (job$language != "cxx" || any(bytes_match(job$command, "^-(include|imacros|x)"))) return(NULL)
  name <- first_included(job$source)
  header <- if (length(name)) system.file("precompiled", paste0("with-", name), package = "Rllvm") else ""
  if (!nzchar(header)) return(NULL)
  # The cache compares contents, so clang need not compare times.
  options <- c("-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp", "-x", "c++-header")
  command <- c(job$command[-length(job$command)], options, header)
  utils::modifyList(job, list(file = basename(header), source = header, command = command))
}

# The <header> with which a file starts, perhaps by way of headers beside it. Anything but a comment before the header
# could change its meaning.
first_included <- function(file, depth = 5) {
  if (depth == 0 || !utils::file_test("-f", file)) return(NULL)
  text <- paste(read_lines(file), collapse = "\n")
  skipped <- "\\s++|//[^\n\\\\]*+\n|/[*](?:[^*]++|[*](?!/))*+[*]/|#pragma once\\b"
  start <- sprintf("^(?:%s)*+#[ \t]*include[ \t]*\\K[<\"][\\w.-]+(?=[>\"])", skipped)
  found <- or_null(regmatches(text, regexpr(start, text, perl = TRUE, useBytes = TRUE)))
  if (length(found) == 0) return(NULL)
  name <- substring(found, 2)
  if (startsWith(found, "<")) name else first_included(join_path(dirname(file), name), depth - 1)
}
