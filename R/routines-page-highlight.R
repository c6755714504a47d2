# Colours lines of C, C++, Fortran and R. A whole file is scanned, since a comment may begin above the lines shown.

# A pattern for each kind of token, named by its class in page.css.
token_patterns <- function(file) {
  words <- function(text) sprintf("\\b(?:%s)\\b", gsub("\\s+", "|", text))
  shared <- c(
    string = "\"(?:[^\"\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\n]++|\\\\.)*+'", literal = "\\b\\d[\\w.]*+",
    call = "\\b[A-Za-z_]\\w*+(?=\\()"
  )
  if (bytes_match(file, "[.][RrSsq]$")) {
    return(c(comment = "#.*+", keyword = words("function if else for while repeat break next NULL TRUE FALSE"), shared))
  }
  if (is_fortran_file(file)) {
    comment <- if (bytes_match(file, "[.]f(or)?$", ignore.case = TRUE)) "^[Cc*].*+|!.*+" else "!.*+"
    keywords <- words("subroutine function end if then else endif do enddo call return continue goto integer real double
      precision logical character complex implicit none module use")
    return(c(comment = comment, keyword = sprintf("(?i:%s)", keywords), shared))
  }
  keywords <- words("if else for while do switch case default break continue return goto sizeof static const extern
    inline struct union enum typedef void char short int long float double signed unsigned bool auto class template
    typename namespace using new delete try catch throw SEXP R_xlen_t")
  c(
    comment = "//.*+|/\\*(?:[^*]++|\\*(?!/))*+(?:\\*/)?", keyword = paste0("^[ \t]*+#[ \t]*+\\w++|", keywords), shared
  )
}

# The lines, and where each line and token starts in bytes. Positions in characters would take quadratic time.
tokenised_source <- function(lines, file) {
  lines <- as_text(lines)
  patterns <- token_patterns(file)
  pattern <- paste0("(?m)", paste0("(", patterns, ")", collapse = "|"))
  found <- gregexpr(pattern, paste(lines, collapse = "\n"), perl = TRUE, useBytes = TRUE)[[1]]
  list(
    lines = lines, offsets = cumsum(c(0L, nchar(lines, "bytes") + 1L)), starts = c(-1, found),
    ends = c(0L, found + attr(found, "match.length")),
    kinds = c(NA, names(patterns)[max.col(attr(found, "capture.length") > 0L, "first")])
  )
}

# One line as HTML, with the characters from `column` to before `end` marked. A generated line may be very long.
highlighted_line <- function(line, column, end, source, limit = 500L) {
  characters <- strsplit(substr(source$lines[line], 1L, limit), "")[[1]]
  if (length(characters) == 0L) return("")
  sizes <- nchar(characters, "bytes")
  bytes <- source$offsets[line] + cumsum(sizes) - sizes + 1L
  token <- findInterval(bytes, source$starts)
  kind <- ifelse(bytes < source$ends[token], source$kinds[token], "")
  is_marked <- (seq_along(bytes) >= column & seq_along(bytes) < end) %in% TRUE
  runs <- rle(ifelse(is_marked, paste(kind, "marked"), kind))
  last <- cumsum(runs$lengths)
  text <- html_text(substring(joined(characters), last - runs$lengths + 1L, last))
  spans <- ifelse(nzchar(runs$values), element("span", text, class = runs$values), text)
  joined(spans, if (nchar(source$lines[line]) > limit) "&hellip;")
}
