routines <- compileIR(text = '
  #include <Rinternals.h>
  #include <stdbool.h>
  int inc(int x) { return x + 1; }
  int minus(int a, int b) { return a - b; }
  signed char narrow(signed char x) { return -x; }
  unsigned natural(unsigned x) { return x + 1; }
  long long wide(long long x) { return 2 * x; }
  bool negate(bool x) { return !x; }
  float halve(float x) { return x / 2; }
  const char *rest(const char *s) { return s + 1; }
  const char *pick(char **words, int i) { return words[i]; }
  void shout(char *s) { s[0] -= 32; }
  double total(const double *x, int n) { double s = 0; while (n--) s += x[n]; return s; }
  void clobber(double *x, short *y) { x[0] = 99; y[1] = -7; }
  bool same(double *x, double *y) { return x == y; }
  double *second(double *x) { return x + 1; }
  SEXP half(SEXP x) { if (!isReal(x)) error("100%% doubles"); return ScalarReal(REAL(x)[0] / 2); }
  void zero(SEXP x) { REAL(x)[0] = 0; }
  struct pair { int a, b; }; int first(struct pair p) { return p.a; }
')

test_that("scalars and strings are converted both ways", {
  expect_identical(.llvm(routines$inc, 41), 42L)
  expect_identical(run(routines$minus, b = 1L, 5L), 4L)
  expect_identical(.llvmCallFunction(routines$narrow, .args = list(100)), -100L)
  expect_identical(.llvm(routines$natural, 4e9), 4e9 + 1)
  expect_identical(.llvm(routines$wide, -2^40), -2^41)
  expect_identical(.llvm(routines$negate, TRUE), FALSE)
  expect_identical(.llvm(routines$halve, 3L), 1.5)
  expect_identical(.llvm(routines$rest, "caf\u00e9"), "af\u00e9")
  expect_identical(.llvm(routines$pick, c("a", "bc"), 1), "bc")
})

test_that("a wrong argument is a classed error that names it", {
  for (bad in list("a", NULL, integer(), 1:2, 1.5, 2^31, list(1))) {
    expect_error(.llvm(routines$inc, bad), "`x`", class = "rllvm_argument_error")
    expect_error(makeRFunction(routines$inc)(bad), "`x`", class = "rllvm_argument_error")
  }
  expect_error(.llvm(routines$inc), "takes 1 argument", class = "rllvm_argument_error")
  expect_error(.llvm(routines$inc, y = 1), "`y`", class = "rllvm_argument_error")
  expect_error(.llvm(routines$narrow, 200), "-128 to 127", class = "rllvm_argument_error")
  expect_error(.llvm(routines$negate, NA), class = "rllvm_argument_error")
  expect_error(.llvm(routines$total, NULL, 4), class = "rllvm_argument_error")
  expect_error(.llvm(routines$first, 1), "struct by value", class = "rllvm_argument_error")
})

test_that("a vector is copied only if the routine may write it", {
  x <- c(a = 1, b = 2)
  changed <- .llvm(routines$clobber, x, 1:2, .all = TRUE)
  expect_identical(changed, list(value = NULL, x = c(a = 99, b = 2), y = c(1L, -7L)))
  .llvm(routines$zero, x, .duplicate = TRUE)
  expect_identical(x, c(a = 1, b = 2))
  expect_true(.llvm(routines$same, x, x))
  expect_identical(.llvm(routines$shout, "abc", .all = TRUE)$s, "Abc")
  expect_identical(.llvm(routines$total, 1:4, 4), 10)
  expect_identical(.llvm(routines$total, numeric(), 0), 0)
})

test_that("a returned pointer keeps its target alive", {
  pointer <- .llvm(routines$second, 1:3)
  gc()
  expect_identical(.llvm(routines$total, pointer, 2), 5)
})

test_that("R objects and errors pass through, with or without debug information", {
  bare <- parseIR("
    declare double @Rf_asReal(ptr)
    declare ptr @Rf_ScalarReal(double)
    define ptr @f(ptr %x) { %v = call double @Rf_asReal(ptr %x)  %r = call ptr @Rf_ScalarReal(double %v)  ret ptr %r }
  ")
  expect_identical(.llvm(bare$f, 2L), 2)
  expect_error(.llvm(routines$half, "a"), "100% doubles", fixed = TRUE)
  expect_identical(.llvm(routines$half, 3), 1.5)
})

test_that("an interrupt unwinds", {
  m <- compileIR(text = "#include <signal.h>
    void R_CheckUserInterrupt(void);
    void f(void) { raise(SIGINT); R_CheckUserInterrupt(); }")
  expect_identical(tryCatch(.llvm(m$f), interrupt = function(e) "stopped"), "stopped")
})

test_that("an R function has the routine's parameters and outlives its module", {
  f <- makeRFunction(parseIR("define internal fastcc i32 @f(i32 %a, i32) { %r = sub i32 %a, %0  ret i32 %r }")$f)
  gc()
  expect_named(formals(f), c("a", "x2"))
  expect_identical(f(x2 = 1, a = 3), 2L)
})

test_that("a module that cannot run says why", {
  expect_error(.llvm(parseIR("declare i32 @nowhere()")$nowhere), "nowhere", class = "rllvm_link_error")
  caller <- parseIR("declare void @nowhere()\ndefine void @f() { call void @nowhere()  ret void }")
  expect_error(.llvm(caller$f), "nowhere", class = "rllvm_link_error")
  foreign <- parseIR('target triple = "wasm32-unknown-unknown"\ndefine i32 @f() { ret i32 1 }')
  expect_error(.llvm(foreign$f), "wasm32", class = "rllvm_target_error")
  expect_error(.llvm(routines$inc, 1, .ee = ExecutionEngine(caller)), class = "rllvm_argument_error")
})

test_that("a proxy can be called by .Call", {
  m <- compileIR(text = "double scale(double *x, int i, float by) { return x[i] * by; }")
  expect_identical(.Call(getPointerToFunction(mkCallProxy(m$scale))@ref, c(1, 2), 1, 4), 8)
  expect_error(mkCallProxy(m$scale), class = "rllvm_argument_error")
})

test_that("a product is rounded before it is added", {
  m <- compileIR(text = "double f(double a, double b) { return a * a + b; }")
  expect_identical(.llvm(m$f, 1 + 2^-30, -1), 2^-29)
})

test_that("a factor or an integer64 is refused where numbers are wanted", {
  wide <- structure(4.94e-324, class = "integer64")
  for (coded in list(factor("7"), ordered("7"), wide)) {
    kind <- paste0("`x` must be .*, not an? ", class(coded)[1])
    expect_refusal(.llvm(routines$inc, coded), kind)
    expect_refusal(makeRFunction(routines$halve)(coded), kind)
    expect_refusal(.llvm(routines$total, coded, 1), kind)
    expect_refusal(setGlobalValue(compileIR(text = "double g;")[["g"]], coded), class(coded)[1])
  }
  expect_identical(.llvm(routines$inc, as.Date("1970-01-03")), 3L)
})

test_that("a number that does not fit is blamed, and not its type", {
  expect_refusal(.llvm(routines$inc, 1.5), "whole number from -2147483648 to 2147483647, not 1.5[.]$")
  expect_refusal(.llvm(routines$narrow, 200L), "not 200[.]$")
  expect_refusal(.llvm(routines$wide, -Inf), "not -Inf[.]$")
  expect_refusal(.llvm(routines$clobber, 1, c(1, 2.5)), "but element 2 is 2.5[.]$")
  expect_refusal(.llvm(routines$clobber, 1, c(NA, 1L)), "but element 1 is NA[.]$")
  expect_refusal(getAssemblyCode(routines, level = 1.5), "not 1.5[.]$")
})

test_that("a C++ exception is a classed error, after the routine's destructors have run", {
  m <- compileIR(language = "c++", text = '#include <stdexcept>
    int cleaned; struct Guard { ~Guard() { cleaned++; } }; struct Fault {};
    extern "C" int pick(double *x, int i) {
      Guard guard;
      if (i == 1) throw std::out_of_range("100%s wrong");
      if (i == 2) throw Fault();
      if (i == 3) throw "text";
      return std::uncaught_exceptions() + bool(std::current_exception());
    }', flags = "-std=c++17")
  pick <- makeRFunction(m$pick)
  # An earlier R error in a destructor may have jumped out of an exception, which then stays in flight.
  in_flight <- pick(0, 0)
  error <- expect_error(pick(0, 1), class = "rllvm_exception_error")
  expect_identical(conditionMessage(error), "`pick` threw a C++ exception: std::out_of_range: 100%s wrong")
  expect_identical(conditionCall(error), quote(pick(0, 1)))
  expect_error(.llvm(m$pick, 0, 2), "exception: Fault$", class = "rllvm_exception_error")
  expect_error(.llvm(m$pick, 0, 3), ": text$", class = "rllvm_exception_error")
  expect_identical(getGlobalValue(m[["cleaned"]]), 4L)
  expect_identical(pick(0, 0), in_flight)
})

test_that("any number but 0 is true for an i1", {
  f <- parseIR("define i32 @f(i1 %x) { %y = zext i1 %x to i32 ret i32 %y }")$f
  given <- list(FALSE, TRUE, 0, 0L, 1, 2L, -4, 0.5, Inf)
  expect_identical(vapply(given, function(x) .llvm(f, x), 0L), vapply(given, function(x) as.integer(x != 0), 0L))
  for (bad in list(NA, NaN, "1", 1:2)) expect_refusal(.llvm(f, bad))
})
