# Rscript bench/accuracy.R FOLDER [--record] [PACKAGE...]
#
# Compares what is inferred for the package sources in FOLDER with what their routines did when run (bench/observed).
# It exits with 1 if a run contradicts a claim, or if a package has fewer right answers than in bench/accuracy.tsv.
# --record writes the new counts there. docs/measuring-accuracy.md describes the tables.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "modules.R"))

measures <- c(
  types = "Results whose `types` are exactly those seen",
  names = "Results with fixed names, for which `names` gives them",
  elements = "Elements of fixed lists whose type is exactly that seen",
  usedAs = "Parameters whose `usedAs` has at most three types, one of which was passed",
  readOnly = "Unchanged `.C` and `.Fortran` arguments that are proven read-only"
)
vector_types <- c("logical", "integer", "double", "complex", "character", "raw", "list")
most_observed_names <- 30

read_observed <- function(table) {
  read.delim(file.path(here, "observed", paste0(table, ".tsv")), colClasses = "character", quote = "")
}

is_known <- function(x) length(x) > 0 && !anyNA(x)

pieces <- function(x, by) if (is.na(x)) NA_character_ else strsplit(x, by, fixed = TRUE)[[1]]

# Each `score_*()` takes a row that was seen and a function from a column to its claim. It gives the columns that are
# `contradicted`, and `credit` from 0 to 1 for each measure that applies.

score_result <- function(seen, claim) {
  types <- pieces(seen$types, "|")
  names <- pieces(seen$names, ",")
  elements <- pieces(seen$elements, ",")
  claimed <- as.character(claim("elements"))
  is_comparable <- is_known(elements) && length(claimed) == length(elements)
  allows <- function(claim, type) is.na(claim) || type %in% pieces(claim, "|")
  list(
    contradicted = c(
      types = is_known(claim("types")) && !all(types %in% claim("types")),
      length = all(types %in% vector_types) && is_known(claim("length")) &&
        !isTRUE(claim("length") == as.numeric(seen$length)),
      names = is_known(claim("names")) && length(claim("names")) <= most_observed_names &&
        !identical(claim("names"), names),
      class = is_known(claim("class")) && !identical(claim("class"), pieces(seen$class, ",")),
      elements = is_comparable && !all(mapply(allows, claimed, elements))
    ),
    credit = c(
      types = setequal(types, claim("types")),
      names = if (is_known(names)) identical(claim("names"), names),
      elements = if (is_known(elements)) (if (is_comparable) mean((claimed == elements) %in% TRUE) else 0)
    )
  )
}

score_parameter <- function(seen, claim) {
  types <- pieces(seen$types, "|")
  list(
    contradicted = c(accepts = is_known(claim("accepts")) && !all(types %in% claim("accepts"))),
    credit = c(usedAs = length(claim("usedAs")) <= 3 && any(types %in% claim("usedAs")))
  )
}

score_write <- function(seen, claim) {
  is_read_only <- isFALSE(claim("written"))
  list(
    contradicted = c(written = seen$changed == "TRUE" && is_read_only),
    credit = c(readOnly = if (seen$changed == "FALSE") is_read_only)
  )
}

# The scores of a package's rows in `observed`. A contradiction is named by its routine.
score_rows <- function(package, observed, inferred, score) {
  seen <- observed[observed$package == package, ]
  key <- function(table) do.call(paste, as.list(table)[intersect(c("routine", "position"), names(observed))])
  at <- match(key(seen), key(inferred))
  lapply(seq_len(nrow(seen)), function(row) {
    scored <- score(seen[row, ], function(column) if (is.na(at[row])) NA else inferred[[column]][[at[row]]])
    scored$contradicted <- sprintf("%s %s: %s", package, key(seen[row, ]), names(which(scored$contradicted)))
    scored
  })
}

score_package <- function(package, folder, observed) {
  module <- kept_module(folder, package)
  parameters <- Rllvm::inferParameters(module)
  scores <- c(
    score_rows(package, observed$returns, Rllvm::inferSignatures(module), score_result),
    score_rows(package, observed$parameters, parameters, score_parameter),
    score_rows(package, observed$writes, parameters, score_write)
  )
  credit <- unlist(lapply(scores, `[[`, "credit"))
  credit <- Filter(length, split(credit, factor(names(credit), names(measures))))
  list(
    contradicted = unlist(lapply(scores, `[[`, "contradicted")),
    counts = data.frame(package, measure = names(credit), right = round(sapply(credit, sum), 2), of = lengths(credit))
  )
}

# The observations hold for one version of each package. Any other would seem to contradict true claims.
comparable_packages <- function(packages, folder, known) {
  version <- vapply(file.path(folder, packages, "DESCRIPTION"), read.dcf, "", "Version")
  wanted <- known$version[match(packages, known$package)]
  for (at in which(version != wanted)) message(packages[at], " is left out: it must be version ", wanted[at], ".")
  packages[which(version == wanted)]
}

print_shares <- function(counts, set) {
  totals <- rowsum(counts[c("right", "of")], factor(counts$measure, names(measures)))
  cat(sprintf("\nSet \"%s\", %d packages:\n", set, length(unique(counts$package))))
  cat(sprintf("%6.1f%% of %4d  %s\n", 100 * totals$right / totals$of, totals$of, measures[rownames(totals)]), sep = "")
}

# Shows the counts that differ from `recorded`, and gives whether any fell.
compare_counts <- function(counts, recorded) {
  both <- merge(recorded, counts, by = c("package", "measure"), suffixes = c("_before", ""))
  both <- both[both$right != both$right_before, ]
  is_lost <- both$right < both$right_before
  verdict <- ifelse(is_lost, "Lost", "Gained")
  writeLines(sprintf("%s: %s %s, from %s to %s", verdict, both$package, both$measure, both$right_before, both$right))
  any(is_lost)
}

arguments <- commandArgs(trailingOnly = TRUE)
words <- setdiff(arguments, "--record")
if (length(words) == 0) stop("usage: Rscript bench/accuracy.R FOLDER [--record] [PACKAGE...]", call. = FALSE)
folder <- normalizePath(words[1], mustWork = TRUE)
known <- read_observed("packages")
available <- intersect(known$package, package_names(folder))
absent <- setdiff(words[-1], available)
if (length(absent)) stop(absent[1], " is not both in ", folder, " and in bench/observed.", call. = FALSE)
packages <- comparable_packages(if (length(words) > 1) words[-1] else available, folder, known)
if (length(packages) == 0) stop(folder, " has no package of bench/observed/packages.tsv.", call. = FALSE)

observed <- sapply(c("returns", "parameters", "writes"), read_observed, simplify = FALSE)
scores <- lapply(packages, score_package, folder, observed)
counts <- do.call(rbind, lapply(scores, `[[`, "counts"))
contradicted <- unlist(lapply(scores, `[[`, "contradicted"))

record_file <- file.path(here, "accuracy.tsv")
recorded <- read.delim(record_file)
writeLines(sprintf("Contradicted: %s", contradicted))
has_lost <- compare_counts(counts, recorded)
sets <- split(counts, known$set[match(counts$package, known$package)])
for (set in names(sets)) print_shares(sets[[set]], set)
cat(sprintf("\n%d claims are contradicted.\n", length(contradicted)))

is_recording <- "--record" %in% arguments
if (is_recording) {
  counts <- rbind(recorded[!recorded$package %in% packages, ], counts)
  counts <- counts[order(match(counts$package, known$package)), ]
  write.table(counts, record_file, sep = "\t", quote = FALSE, row.names = FALSE)
}
quit(status = length(contradicted) > 0 || (has_lost && !is_recording))
