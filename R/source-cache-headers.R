# Whether clang would still read the same text. It would not if a file that it read has changed, or if it would now find
# another. That other file must have the base name of one that was read, or that `__has_include` asked for.

# Remembers what was seen on disk, since most files of a package read the same headers.
new_view <- function(package) {
  files <- list_tree(package$copy)
  files <- files[!is_object_file(files)]
  view <- list2env(list(copy = package$copy, own = files, own_names = folded_names(files), setups = new.env()))
  view$sums <- view$queries <- view$listings <- list(questions = character(), answers = list())
  view
}

once <- function(answers, key, answer) {
  if (!exists(key, answers, inherits = FALSE)) assign(key, answer, answers)
  answers[[key]]
}

# As lapply(paths, look), but each path is looked at once.
seen <- function(view, topic, paths, look) {
  known <- view[[topic]]
  new <- setdiff(paths, known$questions)
  if (length(new)) {
    known <- list(questions = c(known$questions, new), answers = c(known$answers, lapply(new, look)))
    view[[topic]] <- known
  }
  known$answers[match(paths, known$questions)]
}

# Some file systems ignore case.
folded_names <- function(paths) unmarked(gsub("([A-Z]+)", "\\L\\1", basename(paths), perl = TRUE, useBytes = TRUE))

seen_checksums <- function(files, view) as.character(seen(view, "sums", files, checksums))

is_unchanged <- function(inputs, view) {
  length(inputs) == 0 ||
    identical(seen_checksums(inputs$files, view), inputs$sums) && identical(namesakes(inputs, view), inputs$namesakes)
}

# The files that a search for one of `inputs$names` could find: anywhere in the package, or in `inputs$directories`.
namesakes <- function(inputs, view) {
  listings <- seen(view, "listings", inputs$directories, function(directory) {
    files <- join_path(directory, list.files(directory, all.files = TRUE, no.. = TRUE))
    list(files = files, names = folded_names(files))
  })
  files <- c(view$own, unlist(lapply(listings, `[[`, "files")))
  names <- c(view$own_names, unlist(lapply(listings, `[[`, "names")))
  if (anyNA(inputs$names)) files else files[names %in% inputs$names]
}

# What is_unchanged() needs, for a compile that read `files` and searched `searched`. NULL if it cannot be vouched for.
describe_inputs <- function(files, searched, view, since) {
  sums <- seen_checksums(files, view)
  if (length(files) == 0 || anyNA(sums)) return(NULL)
  is_own <- is_within(files, view$copy)
  queries <- seen(view, "queries", files, header_queries)
  if (any(vapply(queries[is_own], `[[`, NA, "asks_time"))) return(NULL)
  asked <- unique(as.character(unlist(lapply(queries, `[[`, "names"))))

  named <- asked[!is.na(asked)]
  folders <- unique(dirname(files))
  tops <- unique(c(searched, folders))
  # What was found as <sys/types.h> could appear in `sys` under any of these. If there is no `sys`, its coming is seen.
  below <- unlist(lapply(searched, function(top) relative_path(folders[is_within(folders, top)], top)))
  below <- with_parents(c(below, dirname(named)))
  directories <- c(tops, outer(tops, below, join_path), below[startsWith(below, "/")])
  directories <- unique(normalizePath(directories[dir.exists(directories)], mustWork = FALSE))
  inputs <- list(
    files = files, sums = sums, names = unique(c(folded_names(c(files, named, below)), asked[is.na(asked)])),
    directories = directories[!is_within(paste0(directories, "/"), view$copy)]
  )
  inputs$namesakes <- namesakes(inputs, view)
  outside <- c(files[!is_own], inputs$namesakes[!is_within(inputs$namesakes, view$copy)])
  if (!changed_since(unique(outside), since)) inputs
}

with_parents <- function(paths) {
  paths <- setdiff(paths, c(".", "/"))
  if (length(paths)) union(paths, with_parents(dirname(paths))) else character()
}

# Gives list(names, asks_time): what a file's `__has_include` asks for, with NA where a macro supplies the name, and
# whether it names a macro for the date or time.
header_queries <- function(file) {
  bytes <- read_bytes(file)
  has <- function(text) length(grepRaw(text, bytes, fixed = TRUE)) > 0
  names <- character()
  if (has("__has_include") || has("__has_embed")) {
    text <- rawToChar(bytes[bytes != 0])
    pattern <- "(?<!define )__has_(?:include(?:_next)?|embed)[\\s\\\\]*[(]\\s*\\K(?:[<\"][^>\"\n]+|\\w)"
    found <- unmarked(regmatches(text, gregexpr(pattern, text, perl = TRUE, useBytes = TRUE))[[1]])
    names <- unmarked(sub("^.", "", found, useBytes = TRUE))
    names[!nzchar(names)] <- NA
  }
  list(names = names, asks_time = has("__DATE__") || has("__TIME"))
}

# A file that changed during the compile may not be what clang read. Some file systems count in steps of two seconds.
changed_since <- function(files, since) {
  times <- as.numeric(file.info(files, extra_cols = FALSE)$ctime)
  any(times >= since - ifelse(times %% 1 == 0, 2, 0.01), na.rm = TRUE)
}
