# Reusing the result of compiling a file. The key holds what is known beforehand: the source, the command and the
# compilers. The entry holds what only compiling tells: the files that were read, and those that could replace them.

# As compile_jobs(), which `compile` runs on the jobs that the cache cannot answer.
cached_results <- function(jobs, package, cache, compile) {
  if (is.null(cache) || length(jobs) == 0) return(compile(jobs))
  view <- new_view(package)
  setups <- lapply(jobs, compiler_setup, view, cache)
  keys <- unlist(Map(unit_key, jobs, setups, list(cache)))
  found <- lapply(keys, function(key) {
    if (!is.na(key)) cache_get(cache, key, function(entry) is_unchanged(entry$inputs, view))
  })
  is_new <- vapply(found, is.null, NA)
  compiled <- compile(jobs[is_new])

  rows <- vector("list", length(jobs))
  rows[is_new] <- lapply(seq_len(nrow(compiled)), function(i) lapply(compiled, `[`, i))
  for (i in which(!is_new)) {
    rows[[i]] <- c(found[[i]]$row, bitcode = tempfile("kept", cache$scratch, ".bc"))
    writeBin(found[[i]]$bitcode, rows[[i]]$bitcode)
  }
  view <- new_view(package)
  for (i in which(is_new & !is.na(keys))) {
    if (is.na(rows[[i]]$error)) keep_result(rows[[i]], jobs[[i]], setups[[i]], keys[i], view, cache)
  }
  list2DF(sapply(names(compiled), function(name) do.call(c, lapply(rows, `[[`, name)), simplify = FALSE))
}

# Other flags may make the compiler read or write files that it does not list.
are_cacheable_flags <- function(flags) {
  all(bytes_match(flags, "^([^-@]|-[DUI]|-W[^,]*$|-std=|-i(system|quote|dirafter|nclude)$)"))
}

unit_key <- function(job, setup, cache) {
  if (is.null(setup) || (job$language == "fortran" && !stands_alone(job$source))) return(NA_character_)
  cache_key(cache, list(job$file, job$directory, job$command, checksums(job$source), setup$identity))
}

# Gives list(identity, directories): what tells this compiler from another, and where it looks for headers. clang's own
# account covers its configuration files, variables such as CPATH, and what `-march=native` means here.
compiler_setup <- function(job, view, cache) {
  command <- job$command[-length(job$command)]
  once(view$setups, cache_key(cache, list(job$directory, command)), {
    is_fortran <- job$language == "fortran"
    question <- if (is_fortran) "--version" else c("-E", "-v", "-x", dialects[[job$language]], "/dev/null")
    log <- file.path(cache$scratch, "setup.log")
    line <- shell_line(c(command, question, "-o", "/dev/null"), job$directory, log)
    lines <- if (run_shell_lines(line, file.path(cache$scratch, "setup.sh"))) read_lines(log)
    if (length(lines) && !any(bytes_match(lines, "-include-pch|-fmodules"))) {
      program <- file.info(command[1], extra_cols = FALSE)
      macros <- if (!is_fortran) r_compiler_macros(job$language)
      macros <- macro_flags(macros[names(macros) %in% identity_macros])
      is_listed <- cumsum(startsWith(lines, "#include ")) > 0 & startsWith(lines, " ")
      directories <- unmarked(sub("^ ", "", lines[is_listed], useBytes = TRUE))
      list(
        identity = c(lines, program$size, as.numeric(program$mtime), macros),
        directories = from_directory(directories, job$directory)
      )
    }
  })
}

# Unlike absolute_path(), this keeps "..", whose meaning depends on links.
from_directory <- function(paths, directory) {
  is_relative <- !startsWith(paths, "/")
  replace(paths, is_relative, join_path(directory, paths[is_relative]))
}

# flang does not list what it reads, so only a file with no `include`, `use` or `module` is kept.
stands_alone <- function(source) {
  text <- paste(c("", read_lines(source)), collapse = "\n")
  joined <- gsub("&[ \t]*\n[ \t]*&|\n {5}[^ 0\n]|[ \t]", "", text, perl = TRUE, useBytes = TRUE)
  needs_more <- "(?i)(\n|;|[$])[0-9]*(#|use|(sub)?module|include)|__(DATE|TIME|FILE)"
  # In free form, the sixth column may start a statement.
  unjoined <- gsub("[ \t]", "", text, useBytes = TRUE)
  !any(bytes_match(c(joined, unjoined), needs_more, perl = TRUE))
}

keep_result <- function(row, job, setup, key, view, cache) {
  if (job$language == "fortran") {
    inputs <- list()
    # Linking takes the copy's path out of the debug information.
    linked <- rs_link_files(row$bitcode, as_text(job$file), view$copy, is_large = FALSE)
    if (!is.na(linked$failures)) return()
    bitcode <- writeBitcode(count_memory(linked$module))
  } else {
    files <- from_directory(read_dependencies(dependency_file(row$bitcode)), job$directory)
    inputs <- describe_inputs(files, c(setup$directories, job$directory), view, cache$opened)
    if (is.null(inputs)) return()
    bitcode <- read_bytes(row$bitcode)
  }
  cache_put(cache, key, list(row = row[names(row) != "bitcode"], inputs = inputs, bitcode = bitcode))
}

# The files in the rule that clang writes for make.
read_dependencies <- function(path) {
  if (!file.exists(path)) return(character())
  text <- paste(sub(" \\\\$", "", read_lines(path), useBytes = TRUE), collapse = " ")
  words <- strsplit(text, "(?<!\\\\) +", perl = TRUE, useBytes = TRUE)[[1]][-1]
  unique(replace_bytes(gsub("\\\\([ #])", "\\1", words, useBytes = TRUE), "$$", "$"))
}
