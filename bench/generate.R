# The C files of a made-up package, about as large as stats: entry routines that check their arguments, call numerical
# helpers, and return named lists.

routine_text <- "
static double kernel_@(const double *x, const double *w, double *out, int n, int p) {
  double total = 0;
  for (int j = 0; j < p; j++) {
    double mean = 0, weight = 0;
    for (int i = 0; i < n; i++) if (!ISNAN(x[i + j * n])) { mean += w[i] * x[i + j * n]; weight += w[i]; }
    mean = weight > 0 ? mean / weight : NA_REAL;
    for (int i = 0; i < n; i++) {
      double step = x[i + j * n] - mean;
      out[i + j * n] = fabs(step) > @ ? step / (1 + exp(-step)) : step * step;
      total += out[i + j * n];
    }
  }
  return total;
}
static SEXP as_real_@(SEXP x) { return isReal(x) ? x : coerceVector(x, REALSXP); }
SEXP routine_@(SEXP x, SEXP w, SEXP details) {
  if (!isMatrix(x) || !isReal(x)) error(\"x must be a numeric matrix\");
  int n = nrows(x), p = ncols(x), protected = 2;
  w = PROTECT(as_real_@(w));
  if (LENGTH(w) != n) error(\"w must have a weight for each row\");
  SEXP result = PROTECT(allocMatrix(REALSXP, n, p));
  double total = kernel_@(REAL(x), REAL(w), REAL(result), n, p);
  if (asLogical(details) == TRUE) {
    const char *names[] = {\"values\", \"total\", \"counts\", \"\"};
    SEXP list = PROTECT(mkNamed(VECSXP, names)), counts = PROTECT(allocVector(INTSXP, p));
    protected += 2;
    for (int j = 0; j < p; j++) {
      INTEGER(counts)[j] = 0;
      for (int i = 0; i < n; i++) INTEGER(counts)[j] += REAL(result)[i + j * n] > total / n;
    }
    SET_VECTOR_ELT(list, 0, result);
    SET_VECTOR_ELT(list, 1, ScalarReal(total));
    SET_VECTOR_ELT(list, 2, counts);
    result = list;
  }
  UNPROTECT(protected);
  return result;
}"

# Writes the files in `directory`, and gives their paths.
generate_sources <- function(directory, files = 60, routines_per_file = 4) {
  paths <- file.path(directory, sprintf("part%d.c", seq_len(files)))
  numbers <- matrix(seq_len(files * routines_per_file), ncol = files)
  for (file in seq_len(files)) {
    routines <- vapply(numbers[, file], gsub, "", pattern = "@", x = routine_text, fixed = TRUE)
    writeLines(c("#include <math.h>", "#include <R.h>", "#include <Rinternals.h>", routines), paths[file])
  }
  paths
}
