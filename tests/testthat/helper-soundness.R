# Compares what routines really do with what is inferred of them.

is_unknown <- function(claim) is.null(claim) || identical(is.na(claim), TRUE)
holds <- function(claim, actual) is_unknown(claim) || identical(claim, actual)
has_type <- function(types, value) is_unknown(types) || typeof(value) %in% types
text_attribute <- function(value, name) as.character(attr(value, name, exact = TRUE))
bare_length <- function(value) as.numeric(length(unclass(value)))

# Sizes are those of R's C API, for which a plain vector is one column.
evaluate_claim <- function(code, arguments) {
  api <- list(
    nrow = function(x) if (is.null(dim(x))) length(x) else dim(x)[1],
    ncol = function(x) if (length(dim(x)) < 2) 1 else dim(x)[2],
    `[[` = function(x, i) unclass(x)[[i]]
  )
  eval(str2lang(code), c(arguments, api), baseenv())
}

fits_alternative <- function(value, alternative, arguments) {
  is_size <- function(code, actual) is.na(code) || isTRUE(unclass(evaluate_claim(code, arguments)) == actual)
  all_fit <- function(claims, actual, fits) {
    is.null(claims) || length(claims) == length(actual) && all(as.logical(Map(fits, claims, actual)))
  }
  has_type_of <- function(code) is.na(code) || typeof(evaluate_claim(code, arguments)) == typeof(value)
  all(
    has_type(alternative$types, value), has_type_of(alternative$sameTypeAs), has_type_of(alternative$argument),
    is.null(value) || is_size(alternative$length, bare_length(value)),
    holds(alternative$names, text_attribute(value, "names")), holds(alternative$class, text_attribute(value, "class")),
    all_fit(alternative$dim, attr(value, "dim"), is_size),
    all_fit(alternative$elements, unclass(value), function(claim, part) fits_alternative(part, claim, arguments))
  )
}

# The names of the claims that one run contradicts.
contradicted <- function(run, signature, parameters) {
  value <- run$value
  elements <- signature$elements[[1]]
  fits <- function(alternative) isTRUE(try(fits_alternative(value, alternative, run$before), silent = TRUE))
  verdicts <- c(written = !any(run$changed & parameters$written %in% FALSE))
  if (run$returned) {
    verdicts <- c(
      verdicts,
      types = has_type(signature$types[[1]], value),
      length = holds(signature$length, bare_length(value)),
      names = holds(signature$names[[1]], text_attribute(value, "names")),
      class = holds(signature$class[[1]], text_attribute(value, "class")),
      elements = is_unknown(elements) || length(elements) == bare_length(value) &&
        all(as.logical(Map(has_type, strsplit(elements, "|", fixed = TRUE), unclass(value)))),
      alternatives = endsWith(signature$signature, "-> ?") || any(vapply(signature$alternatives[[1]], fits, NA)),
      accepts = all(mapply(has_type, parameters$accepts, run$before))
    )
  }
  names(verdicts)[!verdicts]
}

run_routine <- function(routine, before) {
  # The routine may write to its arguments, so it gets copies that share nothing.
  given <- unserialize(serialize(before, NULL))
  value <- tryCatch(list(suppressWarnings(.Call(routine, given$x, given$y, given$size, given$option))),
                    error = function(error) NULL)
  list(before = before, returned = !is.null(value), value = value[[1]], changed = !mapply(identical, before, given))
}

load_routines <- function(file, envir = parent.frame()) {
  withr::local_envvar(MAKEFLAGS = "CFLAGS=-w", R_TESTS = "")
  withr::local_dir(dirname(file))
  output <- system2(file.path(R.home("bin"), "R"), c("CMD", "SHLIB", basename(file)), stdout = TRUE, stderr = TRUE)
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  path <- sub("[.]c$", .Platform$dynlib.ext, file)
  withr::defer(dyn.unload(path), envir)
  dyn.load(path)
}

check_random_routines <- function(seed, count, ...) {
  withr::local_seed(seed)
  code <- sapply(paste0("f", seq_len(count)), random_routine, simplify = FALSE)
  check_claims(c(routine_prelude, unlist(code)), code, ...)
}

# Gives the wrong claims, and what was inferred and observed. `code` names the routines, with the text to show for each.
check_claims <- function(source, code, runs = 12, levels = c(0, 2)) {
  file <- file.path(withr::local_tempdir(), "routines.c")
  writeLines(source, file)
  library <- load_routines(file)
  observed <- sapply(names(code), simplify = FALSE, function(name) {
    routine <- getNativeSymbolInfo(name, library)
    replicate(runs, run_routine(routine, random_arguments()), simplify = FALSE)
  })
  lapply(levels, function(level) {
    module <- compileIR(file, flags = "-w", optimize = level)
    signatures <- as.data.frame(inferSignatures(module))
    parameters <- as.data.frame(inferParameters(module))
    complaint <- function(name) {
      signature <- as.list(signatures[signatures$routine == name, ])
      own <- as.list(parameters[parameters$routine == name, ])
      for (run in observed[[name]]) {
        wrong <- contradicted(run, signature, own)
        if (length(wrong) == 0L) next
        heading <- sprintf("At -O%d, wrong %s: %s", level, toString(wrong), signature$signature)
        return(paste(c(heading, deparse1(run$before), deparse1(run$value), code[[name]]), collapse = "\n"))
      }
    }
    list(wrong = as.character(unlist(lapply(names(code), complaint))), signatures = signatures,
         parameters = parameters, runs = unlist(observed, recursive = FALSE))
  })
}
