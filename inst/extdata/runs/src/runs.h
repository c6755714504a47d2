#ifndef RUNS_H
#define RUNS_H

#include <R.h>
#include <Rinternals.h>

SEXP find_runs(SEXP x);
SEXP count_runs(SEXP x);
SEXP value_range(SEXP x);
SEXP clamp(SEXP x, SEXP limit);
void running_mean(double *x, int *n, double *means);

int number_of_runs(const double *values, int n);
SEXP make_pair(double first, double second);

#endif
