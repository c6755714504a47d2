# Rscript bench/ir.R [PACKAGE]: reading, walking and analysing a package's IR, or else a generated module's.
# PYTHON names a Python that has llvmlite. Times are medians of CPU time. Memory is read from Linux's /proc.
library(Rllvm, warn.conflicts = FALSE)
source("bench/generate.R")

package <- c(commandArgs(TRUE), "")[1]
cpu <- function(work) sum(system.time(work)[c(1, 2, 4, 5)])
median_of <- function(measure, times = 5) median(replicate(times, measure()))
rscript <- function(code, ...) system2(file.path(R.home("bin"), "Rscript"), shQuote(c("-e", code, ...)), stdout = TRUE)

# Only clang's own time counts, so the work of R's process is left out.
options(Rllvm.cache = FALSE)
compile <- system.time(module <- if (nzchar(package)) readPackage(package) else compileIR(generate_sources(tempdir())))
stripDebugInfo(module)
save_text <- function(module) {
  file <- tempfile(fileext = ".ll")
  writeLines(showModule(module, asString = TRUE), file)
  file
}
file <- save_text(module)

renamed_copy <- function(number) {
  copy <- clone(module)
  defined <- c(getDefinedRoutines(module = copy, names = FALSE), Filter(length, getGlobalVariables(copy)))
  for (symbol in defined) if (!startsWith(getName(symbol), "llvm.")) setName(symbol, paste0(getName(symbol), number))
  copy
}
large_file <- save_text(linkModules(lapply(0:9, renamed_copy)))

# Each repeat has a module of its own, so that nothing comes from a cache.
on_fresh <- function(work) {
  median_of(function() {
    fresh <- parseIR(file)
    cpu(work(fresh))
  })
}
walk <- function(module, visit) for (f in getModuleFunctions(module)) for (block in getBlocks(f)) visit(block[])

# The seconds and peak megabytes of a new R process that analyses `file`.
analysis <- function(file) {
  code <- paste(
    "m <- Rllvm::parseIR(commandArgs(TRUE))",
    "time <- system.time(list(Rllvm::inferSignatures(m), Rllvm::inferParameters(m), Rllvm::checkRoutines(m)))",
    "peak <- grep('VmHWM', readLines('/proc/self/status'), value = TRUE)",
    "cat(sum(time[1:2]), as.numeric(gsub('[^0-9]', '', peak)) / 1024)",
    sep = "; "
  )
  apply(replicate(3, scan(text = rscript(code, file), quiet = TRUE)), 1, median)
}

peer <- system2(Sys.getenv("PYTHON", "python3"), c("bench/peer.py", shQuote(file)), stdout = TRUE)
peer <- scan(text = peer, quiet = TRUE)
small <- analysis(file)
large <- analysis(large_file)
figures <- rbind(
  "parse, s (llvmlite)" = c(median_of(function() cpu(parseIR(file))), peer[1], 1.1),
  "walk instructions, s (llvmlite)" = c(on_fresh(function(m) walk(m, function(b) for (i in b) class(i))), peer[2], 0.1),
  "walk operands, s (llvmlite)" = c(
    on_fresh(function(m) walk(m, function(b) for (i in b) for (operand in i[]) class(operand))), peer[3], 0.2
  ),
  "as.data.frame, s (llvmlite's walk)" = c(on_fresh(as.data.frame), peer[2], 0.05),
  "analysis, s (clang)" = c(small[1], sum(compile[4:5]), 0.25),
  "analysis, MB (the goal)" = c(small[2], 300, 1),
  "tenfold analysis, s (single)" = c(large[1], small[1], 12),
  "tenfold analysis, MB (single)" = c(large[2], small[2], 12),
  "library(), s (bare R)" = c(
    median_of(function() cpu(rscript("library(Rllvm, warn.conflicts = FALSE)"))),
    median_of(function() cpu(rscript("invisible()"))), 2
  )
)
cat(nrow(as.data.frame(module)), "instructions\n")
print(data.frame(
  Rllvm = round(figures[, 1], 3), against = round(figures[, 2], 3), ratio = round(figures[, 1] / figures[, 2], 3),
  goal = figures[, 3]
))
