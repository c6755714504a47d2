/* Before R 4.4, <R_ext/Print.h> does not say which functions take a format. */
#include_next <R_ext/Print.h>

#if defined(R_EXT_PRINT_H_) && !defined(RLLVM_R_EXT_PRINT_H_)
#define RLLVM_R_EXT_PRINT_H_
extern __typeof__(Rprintf) Rprintf __attribute__((__format__(__printf__, 1, 2)));
extern __typeof__(REprintf) REprintf __attribute__((__format__(__printf__, 1, 2)));
#endif
