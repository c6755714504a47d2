# Text for the console.

# Control characters in the source would act on the terminal.
plain_text <- function(text) gsub("[[:cntrl:]]", " ", printable(text))

# Like plain_text(), for text that has lines and tabs of its own.
plain_lines <- function(text) {
  controls <- if (l10n_info()$`UTF-8`) "(?![\n\t])\\p{Cc}" else "(?![\n\t])[[:cntrl:]]"
  gsub(controls, " ", printable(text), perl = TRUE)
}

fit_console <- function(lines, width = getOption("width")) {
  lines <- plain_text(substr(lines, 1L, 2L * width))
  ifelse(nchar(lines, "width") > width, paste0(strtrim(lines, width - 3L), "..."), lines)
}

# Only the items that are shown get described.
print_lines <- function(x, heading, items, n, describe = identity) {
  if (!is.numeric(n) || length(n) != 1L || is.na(n) || n < 0) rllvm_abort("argument", "`n` must be a number of lines.")
  shown <- seq_len(min(n, length(items)))
  hidden <- length(items) - length(shown)
  lines <- c(heading, vapply(items[shown], describe, ""), if (hidden > 0L) paste("# ... and", hidden, "more"))
  writeLines(fit_console(lines))
  invisible(x)
}

count_of <- function(n, noun) paste0(n, " ", noun, if (n != 1L) "s")

print_summary <- function(x, text) print_lines(x, paste0("<", class(x), "> ", unless_stale(text)), NULL, 0L)
