#include "runs.h"

int number_of_runs(const double *values, int n)
{
    int runs = n > 0;
    for (int i = 1; i < n; i++)
        runs += values[i] != values[i - 1];
    return runs;
}

SEXP make_pair(double first, double second)
{
    SEXP pair = allocVector(REALSXP, 2);
    REAL(pair)[0] = first;
    REAL(pair)[1] = second;
    return pair;
}
