# The paths that most work takes, each as a function of the text of `core_ir()` that gives plain data.
core_paths <- list(
  walk = function(text) {
    f <- parseIR(text)$twice
    lapply(getEntryBlock(f)[], function(i) list(class(i), getOpcode(i), as.character(getType(i)), length(i[])))
  },
  table = function(text) Filter(is.atomic, as.list(as.data.frame(readBitcode(writeBitcode(parseIR(text)))))),
  build = function(text) {
    s <- simpleFunction("f", DoubleType, x = DoublePtrType)
    x <- createLoad(s$ir, createGEP(s$ir, s$fun$x, 1L))
    unused <- binOp(s$ir, FAdd, x, 1)
    createRet(s$ir, binOp(s$ir, FMul, unused, 2))
    replaceAllUsesWith(unused, x)
    eraseFromParent(unused)
    as.character(Optimize(s$module))
  },
  run = function(text) {
    m <- parseIR(text)
    list(
      .llvm(m$twice, 21), .llvm(m$fill, c(a = 1L, b = 2L), "xyz", .all = TRUE), .llvm(m$pair, 1.5),
      .llvm(m$pick, c("a", "bc"), 1L), tryCatch(.llvm(m$twice, "a"), rllvm_argument_error = conditionMessage)
    )
  },
  analyse = function(text) {
    m <- parseIR(text)
    list(inferSignatures(m), inferParameters(m), checkRoutines(m))
  }
)

core_ir <- function() {
  as.character(compileIR(text = '
    #include <Rinternals.h>
    int twice(int x) { return 2 * x; }
    const char *fill(double *x, char *s) { x[1] = *s; *s -= 32; return s + 1; }
    const char *pick(char **words, int i) { return words[i]; }
    SEXP pair(SEXP x) {
      if (!isReal(x)) error("no");
      SEXP out = PROTECT(allocVector(VECSXP, 2));
      SET_VECTOR_ELT(out, 0, ScalarReal(REAL(x)[0]));
      UNPROTECT(1);
      return out;
    }
    SEXP leak(SEXP x) { return PROTECT(duplicate(x)); }
  '))
}
