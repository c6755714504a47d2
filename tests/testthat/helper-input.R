# A string with exactly these bytes, in any locale.
from_bytes <- function(...) {
  rawToChar(unlist(lapply(list(...), function(part) if (is.character(part)) charToRaw(part) else as.raw(part))))
}

# Runs `test` in a UTF-8 locale and in the C locale, for child processes too.
in_each_locale <- function(test) {
  for (locale in c(if (l10n_info()$`UTF-8`) Sys.getlocale("LC_CTYPE"), "C")) {
    withr::with_locale(c(LC_CTYPE = locale), withr::with_envvar(c(LC_ALL = locale), test()))
  }
}

# A file that takes no room on disk.
local_sparse_file <- function(megabytes, extension, envir = parent.frame()) {
  path <- withr::local_tempfile(fileext = extension, .local_envir = envir)
  connection <- withr::local_connection(file(path, "wb"))
  seek(connection, megabytes * 1e6, rw = "write")
  writeBin(as.raw(10), connection)
  path
}

# A function `f` of `n` loops in a row, each of which counts to 7.
loops_in_a_row <- function(n) {
  i <- seq_len(n)
  loop <- "b%1$d: %%i%1$d = phi i32 [0, %%b%2$d], [%%j%1$d, %%b%1$d] %%j%1$d = add i32 %%i%1$d, 1
    %%c%1$d = icmp slt i32 %%j%1$d, 7 br i1 %%c%1$d, label %%b%1$d, label %%b%3$d"
  body <- c("b0: br label %b1", sprintf(loop, i, i - 1L, i + 1L), sprintf("b%d: ret void", n + 1L))
  parseIR(c("define void @f() {", body, "}"))$f
}
