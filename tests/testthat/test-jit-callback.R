callers <- compileIR(language = "c++", text = '
  #include <exception>
  #include <pthread.h>
  #include <stdlib.h>
  #include <Rinternals.h>
  typedef double (*Real)(double);
  extern "C" {
  int cleaned;
  Real kept;
  struct Guard { Guard() { PROTECT(R_NilValue); } ~Guard() { cleaned++; UNPROTECT(1); } };
  double apply(Real f, double x) { Guard guard; return f(x); }
  double both(Real f, Real g, double x) { return f(x) + 10 * g(x); }
  double strict(Real f) noexcept { return apply(f, 1); }
  double swallow(Real f) { try { return apply(f, 1); } catch (...) { return -1; } }
  double rethrow(Real f) { try { return apply(f, 1); } catch (...) { cleaned += 10; throw; } }
  struct Last { Real f; ~Last() { f(2); } };
  double twice(Real f) { Last last{f}; return f(1); }
  static std::exception_ptr saved;
  void save(Real f) { try { f(1); } catch (...) { saved = std::current_exception(); } }
  void reuse(void) { std::rethrow_exception(saved); }
  void delay(Real f) { save(f); reuse(); }
  void order(double *x, int n, int (*compare)(const void *, const void *)) { qsort(x, n, sizeof *x, compare); }
  double keep(Real f) { kept = f; return f(0); }
  double later(void) { return kept(2); }
  SEXP mixed(SEXP (*f)(SEXP, const char *, bool, float, short), SEXP x) { return f(x, "text", true, 0.5, -3); }
  static SEXP inner(void *f) { return Rf_ScalarReal(apply((Real) f, 1)); }
  static void undo(void *) { cleaned += 100; }
  SEXP through_r(Real f) { return R_ExecWithCleanup(inner, (void *) f, undo, 0); }
  static void *work(void *f) { ((Real) f)(1); return 0; }
  void threaded(Real f) { pthread_t t; pthread_create(&t, 0, work, (void *) f); pthread_join(t, 0); }
  }
')
real_function <- functionType(DoubleType, DoubleType)
fail <- function(x) stop(errorCondition("no luck", class = "mine"))

# How much `code` adds to the count of cleanups.
cleanups <- function(code) {
  setGlobalValue(callers[["cleaned"]], 0)
  expect_error(code, class = "mine")
  getGlobalValue(callers[["cleaned"]])
}

test_that("an R function is called through a pointer, in any nesting", {
  expect_identical(.llvm(callers$apply, sqrt, 9), 3)
  both <- makeRFunction(callers$both)
  expect_identical(both(function(x) both(sqrt, abs, x), function(x) x + 1, 4), 42 + 50)
  expect_identical(.llvm(callers$apply, abs, -1, .all = TRUE)$f, abs)
})

test_that("arguments are converted, and objects are not evaluated", {
  expect_identical(.llvm(callers$mixed, list, quote(a + b)), list(quote(a + b), "text", TRUE, 0.5, -3L))
  type <- functionType(Int1Type, list(pointerType(arrayType(DoubleType, 2))))
  f <- built(Int1Type, g = pointerType(type), p = DoublePtrType, function(ir, g, p) ir$createCall(g, p))
  expect_true(.llvm(f, function(pair) identical(pair, c(1, 2)), c(1, 2, 3)))
})

test_that("a native function lasts for as long as R refers to it", {
  pointer <- makeNativeFunction(function(x) x + 1, pointerType(real_function))
  .llvm(callers$keep, pointer)
  gc()
  expect_identical(.llvm(callers$later), 3)
  rm(pointer)
  gc()
  expect_refused(.llvm(callers$later), "no longer there", "callback")
  .llvm(callers$keep, sqrt)
  expect_refused(.llvm(callers$later), "no longer there", "callback")
  llvmAddSymbol(rllvm_test_negate = makeNativeFunction(function(x) -x, real_function))
  expect_identical(.llvm(parseIR("declare double @rllvm_test_negate(double)")$rllvm_test_negate, 2), -2)
})

test_that("an error runs the code's cleanups, and reaches R's handlers", {
  expect_identical(cleanups(.llvm(callers$apply, fail, 1)), 1L)
  expect_identical(cleanups(.llvm(callers$apply, function(x) .llvm(callers$apply, fail, x), 1)), 2L)
  expect_identical(cleanups(.llvm(callers$rethrow, fail)), 11L)
  expect_identical(cleanups(.llvm(callers$strict, fail)), 1L)
  expect_identical(cleanups(.llvm(callers$through_r, makeNativeFunction(fail, real_function))), 100L)
  expect_identical(tryCatch(.llvm(callers$swallow, fail), mine = identity), -1)
})

test_that("an error in a destructor, or one that C++ keeps, does not end R", {
  expect_identical(tryCatch(.llvm(callers$twice, function(x) stop("call ", x)), error = conditionMessage), "call 2")
  expect_error(.llvm(callers$delay, fail), class = "mine")
  tryCatch(.llvm(callers$save, fail), mine = identity)
  expect_refused(.llvm(callers$reuse), "in another call", "callback")
  tryCatch(.llvm(callers$save, fail), mine = identity)
  expect_refused(.llvm(callers$apply, function(x) .llvm(callers$reuse), 1), "in another call", "callback")
})

test_that("a library can call an R function for the module", {
  number <- pointerType(arrayType(DoubleType, 1))
  compare <- makeNativeFunction(function(a, b) sign(a - b), functionType(Int32Type, list(number, number)))
  expect_identical(.llvm(callers$order, c(3, 1, 2), 3, compare, .all = TRUE)$x, c(1, 2, 3))
  expect_error(.llvm(callers$order, c(3, 1, 2), 3, function(a, b) fail(a)), class = "mine")
})

test_that("other jumps and interrupts leave compiled code too", {
  expect_identical(callCC(function(leave) .llvm(callers$apply, function(x) leave("left"), 1)), "left")
  expect_identical(tryCatch(.llvm(callers$apply, log, -1), warning = function(w) "warned"), "warned")
  interrupted <- function(x) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(10)
  }
  expect_identical(tryCatch(.llvm(callers$apply, interrupted, 1), interrupt = function(i) "stopped"), "stopped")
})

test_that("many errors, and endless recursion, leave R as it was", {
  apply <- makeRFunction(callers$apply)
  strict <- makeRFunction(callers$strict)
  caught <- function(code) tryCatch(code, mine = function(e) 1L)
  expect_identical(sum(replicate(300, caught(apply(fail, 1)) + caught(strict(fail)))), 600L)
  withr::local_options(expressions = 150 + sys.nframe())
  again <- function(x) apply(again, x)
  expect_s3_class(tryCatch(again(1), error = identity), "stackOverflowError")
  expect_identical(apply(sqrt, 4), 2)
})

test_that("callbacks survive a collection at every allocation", {
  mixed <- makeRFunction(callers$mixed)
  apply <- makeRFunction(callers$apply)
  mixed(list, 1)
  gctorture(TRUE)
  values <- list(mixed(list, 1), callCC(function(leave) apply(leave, 2)))
  gctorture(FALSE)
  expect_identical(values, list(list(1, "text", TRUE, 0.5, -3L), 2))
})

test_that("misuse is a classed error", {
  expect_refused(.llvm(callers$apply, function(x) "a", 1), "must be a single number", "callback")
  expect_refused(.llvm(callers$apply, function(x) c(x, x), 1), "length 2", "callback")
  expect_refused(.llvm(callers$apply, 1, 1), "an R function")
  expect_refused(.llvm(callers$apply, makeNativeFunction(abs, functionType(Int32Type, Int32Type)), 1), "i32 (i32)")
  expect_refused(.llvm(callers$apply, restore(makeNativeFunction(abs, real_function)), 1), "live external pointer")
  expect_refused(.llvm(callers$threaded, makeNativeFunction(abs, real_function)), "another thread", "callback")
  expect_refused(makeNativeFunction(abs, DoubleType), "not a function type")
  expect_refused(makeNativeFunction(abs, functionType(VoidType, structType(list(DoubleType)))), "cannot be passed")
})
