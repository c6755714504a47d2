#include <math.h>

#include "runs.h"

/* The lengths and values of the runs of equal elements. */
SEXP find_runs(SEXP x)
{
    const double *input = REAL(x);
    int n = LENGTH(x);
    int count = number_of_runs(input, n);

    SEXP lengths = PROTECT(allocVector(INTSXP, count));
    SEXP values = PROTECT(allocVector(REALSXP, count));
    for (int i = 0, run = -1; i < n; i++) {
        if (i == 0 || input[i] != input[i - 1]) {
            run++;
            INTEGER(lengths)[run] = 0;
            REAL(values)[run] = input[i];
        }
        INTEGER(lengths)[run]++;
    }

    const char *names[] = {"lengths", "values", ""};
    SEXP result = PROTECT(mkNamed(VECSXP, names));
    SET_VECTOR_ELT(result, 0, lengths);
    SET_VECTOR_ELT(result, 1, values);
    UNPROTECT(3);
    return result;
}

SEXP count_runs(SEXP x)
{
    return ScalarInteger(number_of_runs(REAL(x), LENGTH(x)));
}

/* The least and greatest element, or NULL if there is none. */
SEXP value_range(SEXP x)
{
    R_xlen_t n = XLENGTH(x);
    if (n == 0)
        return R_NilValue;

    const double *input = REAL(x);
    double low = input[0], high = input[0];
    for (R_xlen_t i = 1; i < n; i++) {
        low = fmin(low, input[i]);
        high = fmax(high, input[i]);
    }
    return make_pair(low, high);
}

/* A copy of x in which no element exceeds the limit. */
SEXP clamp(SEXP x, SEXP limit)
{
    if (!isReal(x))
        error("'x' must be a double vector");

    double most = asReal(limit);
    SEXP result = PROTECT(duplicate(x));
    for (R_xlen_t i = 0; i < XLENGTH(result); i++) {
        if (REAL(result)[i] > most)
            REAL(result)[i] = most;
    }
    UNPROTECT(1);
    return result;
}

void running_mean(double *x, int *n, double *means)
{
    double sum = 0;
    for (int i = 0; i < *n; i++) {
        sum += x[i];
        means[i] = sum / (i + 1);
    }
}
