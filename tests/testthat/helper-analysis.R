c_headers <- sprintf("#include <%s>", c("R.h", "Rinternals.h", "R_ext/Rdynload.h", "stdlib.h", "string.h"))

# A module of C code that includes R's headers.
c_module <- function(code, ...) compileIR(text = c(c_headers, code), flags = "-w", ...)

# Each case is C code that defines `f`, with the signature expected of it. One module holds them all, since clang's
# start-up is most of the cost.
expect_signatures <- function(..., levels = 0) {
  cases <- matrix(c(...), nrow = 2)
  names <- paste0("f", seq_len(ncol(cases)))
  code <- mapply(gsub, "\\bf\\(", paste0(names, "("), cases[1, ])
  for (level in levels) {
    found <- inferSignatures(c_module(code, optimize = level))
    signatures <- sub("^f[0-9]+", "f", found$signature[match(names, found$routine)])
    testthat::expect_identical(signatures, cases[2, ], info = paste0("at -O", level))
  }
}
