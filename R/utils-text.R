# Text in any encoding. Paths and commands are unmarked strings, whose bytes R passes on as they are.
# In the C locale, R cannot join such a string to a marked one, or use a marked one as a path.

unmarked <- function(x) if (length(x)) `Encoding<-`(x, "unknown") else x

# Code or flags as a tool should get them: in UTF-8 if their encoding is declared, and otherwise unchanged.
source_bytes <- function(text) {
  is_latin1 <- Encoding(text) == "latin1"
  text[is_latin1] <- enc2utf8(text[is_latin1])
  unmarked(text)
}

# Valid UTF-8, in which any other byte is spelt like `<e9>`.
as_text <- function(x) iconv(source_bytes(x), "UTF-8", "UTF-8", sub = "byte")

# Spells out the bytes that would stop R's string functions.
printable <- function(x) replace(x, !validEnc(x), as_text(x[!validEnc(x)]))

replace_bytes <- function(x, old, new) unmarked(gsub(old, new, x, fixed = TRUE, useBytes = TRUE))

bytes_match <- function(x, pattern, ...) grepl(pattern, x, useBytes = TRUE, ...)

drop_bom <- function(lines) unmarked(sub("^\\xef\\xbb\\xbf", "", lines, perl = TRUE, useBytes = TRUE))
