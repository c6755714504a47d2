/* Before R 4.4, <R_ext/Error.h> does not say which functions take a format. */
#include_next <R_ext/Error.h>

#if defined(R_ERROR_H_) && !defined(RLLVM_R_ERROR_H_)
#define RLLVM_R_ERROR_H_
extern __typeof__(Rf_error) Rf_error __attribute__((__format__(__printf__, 1, 2)));
extern __typeof__(Rf_warning) Rf_warning __attribute__((__format__(__printf__, 1, 2)));
#endif
