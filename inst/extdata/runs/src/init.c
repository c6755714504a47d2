#include <R_ext/Rdynload.h>

#include "runs.h"

static const R_CallMethodDef call_routines[] = {
    {"find_runs", (DL_FUNC) &find_runs, 1},
    {"count_runs", (DL_FUNC) &count_runs, 1},
    {"value_range", (DL_FUNC) &value_range, 1},
    {"clamp", (DL_FUNC) &clamp, 2},
    {NULL, NULL, 0}
};

static R_NativePrimitiveArgType running_mean_types[] = {REALSXP, INTSXP, REALSXP};

static const R_CMethodDef c_routines[] = {
    {"running_mean", (DL_FUNC) &running_mean, 3, running_mean_types},
    {NULL, NULL, 0, NULL}
};

void R_init_runs(DllInfo *dll)
{
    R_registerRoutines(dll, c_routines, call_routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    R_forceSymbols(dll, TRUE);
}
