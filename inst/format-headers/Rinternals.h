/* Before R 4.4, <Rinternals.h> does not say which functions take a format. */
#include_next <Rinternals.h>

#if defined(R_INTERNALS_H_) && !defined(RLLVM_R_INTERNALS_H_)
#define RLLVM_R_INTERNALS_H_
extern __typeof__(Rf_errorcall) Rf_errorcall __attribute__((__format__(__printf__, 2, 3)));
extern __typeof__(Rf_warningcall) Rf_warningcall __attribute__((__format__(__printf__, 2, 3)));
#endif
