#' The checks of checkRoutines()
#'
#' What each check of [checkRoutines()] finds, with code that has the fault and code that does not.
#'
#' @section protect-imbalance:
#' On some path, a routine that R calls, or that is called through a pointer, returns with the protect stack deeper or
#' shallower than it found it. A helper may leave objects for its caller to release.
#' ```c
#' SEXP out = PROTECT(allocVector(REALSXP, n));
#' if (n == 0) return out;                        /* faulty */
#' if (n == 0) { UNPROTECT(1); return out; }      /* correct */
#' ```
#'
#' @section unprotected-value:
#' An object, or a pointer to its data, is used after a call that may have collected it; or a new object is given to a
#' function that does not protect it, such as `eval()`. An object is safe while a protected one holds it.
#' ```c
#' SEXP out = allocVector(VECSXP, 1);             /* faulty */
#' SEXP out = PROTECT(allocVector(VECSXP, 1));    /* correct */
#' SEXP item = ScalarReal(1);
#' SET_VECTOR_ELT(out, 0, item);
#' ```
#'
#' @section unprotected-arguments:
#' One argument of a call makes an object, and another allocates. C may evaluate them in either order. `install()`
#' allocates, unless base R already has the symbol.
#' ```c
#' lang3(f, ScalarReal(1), ScalarReal(2));        /* faulty */
#' SEXP one = PROTECT(ScalarReal(1));             /* correct */
#' lang3(f, one, ScalarReal(2));
#' ```
#'
#' @section wrong-accessor:
#' An accessor or setter contradicts the type that the object is known to have.
#' ```c
#' SET_STRING_ELT(out, 0, mkString("a"));         /* faulty */
#' SET_STRING_ELT(out, 0, mkChar("a"));           /* correct */
#' ```
#'
#' @section index-out-of-bounds:
#' An index, constant or in terms of a length, is outside its vector.
#' ```c
#' for (int i = 0; i <= LENGTH(x); i++) sum += REAL(x)[i];    /* faulty */
#' for (int i = 0; i < LENGTH(x); i++) sum += REAL(x)[i];     /* correct */
#' ```
#'
#' @section mutated-argument:
#' A `.Call` or `.External` routine writes into the caller's object, and has neither copied it nor asked whether it is
#' shared. `coerceVector()` is no copy when the type already matches. Environments and external pointers are exempt.
#' ```c
#' x = coerceVector(x, REALSXP);                                /* faulty */
#' x = isReal(x) ? duplicate(x) : coerceVector(x, REALSXP);     /* correct */
#' REAL(x)[0] = 1;
#' ```
#'
#' @section null-return:
#' A C null pointer is returned to R, or stored in an R object.
#' ```c
#' if (n == 0) return NULL;                       /* faulty */
#' if (n == 0) return R_NilValue;                 /* correct */
#' ```
#'
#' @section leak-on-error:
#' Memory from `malloc()` or `R_Calloc()` is lost if `error()`, R code or an interrupt jumps out. Running out of memory
#' does not count as a jump.
#' ```c
#' double *work = R_Calloc(n, double);                      /* faulty */
#' double *work = (double *) R_alloc(n, sizeof(double));    /* correct */
#' if (n > 100) error("too long");
#' ```
#'
#' @section registration:
#' A row of a registration table disagrees with the routine's definition in its interface, count or types of arguments;
#' or a call in the package's R code has the wrong count or interface, or names no routine.
#' ```c
#' SEXP add(SEXP x, SEXP y);
#' {"add", (DL_FUNC) add, 3}                      /* faulty */
#' {"add", (DL_FUNC) add, 2}                      /* correct */
#' ```
#'
#' @section suppression:
#' A comment `rllvm: ignore` names no check, names one that does not exist, or stands where that check finds nothing.
#' ```c
#' REAL(x)[0] = 1; // rllvm: ignore mutated-arguments     /* faulty */
#' REAL(x)[0] = 1; // rllvm: ignore mutated-argument      /* correct */
#' ```
#' @name checks
#' @family routines
NULL
