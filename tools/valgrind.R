# Runs the core paths, and some random edits, against the installed package. `make valgrind` runs it under valgrind,
# which sees R's and LLVM's heaps but not Rust's.
#
# With RLLVM_TORTURE=true, and no valgrind, the core paths run under gctorture() instead.

suppressPackageStartupMessages(library(Rllvm))
for (helper in c("navigation", "safety", "random-edits", "core-paths")) {
  source(sprintf("tests/testthat/helper-%s.R", helper))
}
torture <- Sys.getenv("RLLVM_TORTURE") == "true"
invisible(compiler::enableJIT(0))

text <- core_ir()
for (name in names(core_paths)) {
  expected <- core_paths[[name]](text)
  invisible(gc())
  gctorture(torture)
  again <- core_paths[[name]](text)
  gctorture(FALSE)
  stopifnot(identical(again, expected))
  message(name, ": ok")
}

attempt <- function(label, code) tryCatch(list(code), rllvm_internal_error = stop, rllvm_error = identity)
invisible(utils::capture.output(for (seed in 2:4) random_session(attempt, seed, 100L)))
invisible(gc())
message("random edits: ok")
