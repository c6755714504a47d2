# Rscript bench/jit.R: compiled routines beside the same C in a shared library built with R's default flags.
# Each figure is a ratio of median CPU times, ours over the library's, so lower is better.
library(Rllvm)

code <- "
#include <math.h>
#include <Rinternals.h>
SEXP half(SEXP x) { return ScalarReal(REAL(x)[0] / 2); }
SEXP convolution(SEXP a, SEXP b) {
  int na = LENGTH(a), nb = LENGTH(b);
  SEXP result = allocVector(REALSXP, na + nb - 1);
  double *x = REAL(a), *y = REAL(b), *z = REAL(result);
  for (int i = 0; i < na + nb - 1; i++) z[i] = 0;
  for (int i = 0; i < na; i++) for (int j = 0; j < nb; j++) z[i + j] += x[i] * y[j];
  return result;
}
SEXP distances(SEXP points) {
  int p = nrows(points), n = ncols(points);
  SEXP result = allocMatrix(REALSXP, n, n);
  double *x = REAL(points), *d = REAL(result);
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int k = 0; k < p; k++) { double step = x[i * p + k] - x[j * p + k]; sum += step * step; }
    d[i * n + j] = sqrt(sum);
  }
  return result;
}"

shared_library <- function() {
  source <- tempfile(fileext = ".c")
  writeLines(code, source)
  stopifnot(system2(file.path(R.home("bin"), "R"), c("CMD", "SHLIB", shQuote(source)), stdout = FALSE) == 0)
  dyn.load(sub("[.]c$", .Platform$dynlib.ext, source))
}

# The two take turns, so that a change in the machine's load falls on both.
ratio <- function(ours, theirs, times = 1, their_times = times) {
  cpu <- function(work, n) sum(system.time(for (i in seq_len(n)) work())[c(1, 2, 4, 5)]) / n
  seconds <- replicate(7, c(cpu(ours, times), cpu(theirs, their_times)))
  median(seconds[1, ]) / median(seconds[2, ])
}

dll <- shared_library()
module <- compileIR(text = code)
half <- module$half
address <- dll$half$address
ours <- makeRFunction(half)
theirs <- compiler::cmpfun(function(x) .Call(address, x))
hundred <- function(f) compiler::cmpfun(function() for (i in 1:100) f(3))

kernel <- function(name, ...) {
  compiled <- makeRFunction(module[[name]])
  built <- getNativeSymbolInfo(name, dll)$address
  stopifnot(all.equal(compiled(...), .Call(built, ...)))
  ratio(function() compiled(...), function() .Call(built, ...), 5)
}

set.seed(1)
figures <- c(
  closure = ratio(hundred(ours), hundred(theirs), 1e4),
  .llvm = ratio(hundred(function(x) .llvm(half, x)), hundred(theirs), 200, 1e4),
  first_result = ratio(
    function() makeRFunction(compileIR(text = code)$half)(3),
    function() .Call(shared_library()$half$address, 3),
    5
  ),
  convolution = kernel("convolution", runif(2e4), runif(2e3)),
  distances = kernel("distances", matrix(runif(4e4), 40))
)
print(data.frame(ratio = round(figures, 2), goal = c(1.3, 50, 0.5, 1, 1)))
