evaluated <- compileIR(flags = c("-w", "-g"), text = "
  double sqrt(double); void unknown(void); extern int elsewhere;
  int total = 10, same = 1, table[3], *where; struct { int n; double x; } pair; volatile int port;
  int add(int n) { int old = total; total += n; same = 1; return old; }
  void fill(int i) { table[i] = add(i); pair.x = 0.5; where = &total; }
  int minus(int a, int b) { return a - b; }
  int divide(int a, int b) { return a / b; }
  long long next(long long n) { return n + 1; }
  int *address(void) { return &total; }
  int peek(int *p) { return p ? *p : -1; }
  double root(double x) { return sqrt(x); }
  int loop(int n) { int s = 0; while (n--) s++; return s; }
  int odd(int); int even(int n) { return n ? odd(n - 1) : 1; } int odd(int n) { return n ? even(n - 1) : 0; }
  void inner(void) { unknown(); unknown(); port = elsewhere; }
  void outer(void) { total = 0; inner(); }
  int *dangle(void) { int x = 1; return &x; }
  void leak(void) { int x = 1; where = &x; }
")

test_that("a call gives its value and the globals that changed, and leaves the module alone", {
  before <- as(evaluated, "character")
  expect_identical(
    evaluateFunction(evaluated$add, 5),
    list(ok = TRUE, value = 10L, globals = list(total = 15L), invariants = character(), reason = character())
  )
  filled <- evaluateFunction(evaluated$fill, 2L)
  expect_null(filled$value)
  expect_mapequal(
    filled$globals,
    list(total = 12L, table = c(0L, 0L, 10L), pair = list(0L, 0.5), where = evaluated[["total"]])
  )
  expect_identical(as(evaluated, "character"), before)
})

test_that("the addresses computed on the way do not stay as users of a global, unless they are returned", {
  m <- parseIR("@g = global [4 x i32] zeroinitializer
    define ptr @at(i64 %i) { %p = getelementptr i32, ptr @g, i64 %i  ret ptr %p }
    define void @set(i64 %i) { %p = call ptr @at(i64 %i)  store i32 1, ptr %p  ret void }")
  users <- getAllUsers(m[["g"]])
  expect_true(evaluateFunction(m$set, 2)$ok)
  expect_identical(getAllUsers(m[["g"]]), users)
  address <- evaluateFunction(m$at, 2)$value
  expect_true(evaluateFunction(m$set, 2)$ok)
  expect_match(as.character(address), "getelementptr")
})

test_that("arguments and results are converted exactly", {
  value <- function(...) evaluateFunction(...)$value
  expect_identical(value(evaluated$minus, b = 1, 5), 4L)
  expect_identical(value(evaluated$minus, createIntegerConstant(3L), TRUE), 2L)
  expect_identical(value(evaluated[["next"]], "9007199254740994"), "9007199254740995")
  expect_identical(value(evaluated$divide, 1, 0), NA_integer_)
  expect_identical(value(evaluated$address), evaluated[["total"]])
  expect_identical(value(evaluated$peek, evaluated[["total"]]), 10L)
  expect_identical(value(evaluated$peek, NULL), -1L)
  expect_identical(value(evaluated$root, 2.25), 1.5)
})

test_that("commit writes the initializers, but only after a success", {
  m <- parseIR(as(evaluated, "character"))
  expect_false(evaluateFunction(m$outer, commit = TRUE)$ok)
  expect_identical(evaluateFunction(m$add, 1, commit = TRUE)$value, 10L)
  expect_identical(evaluateFunction(m$add, 1, commit = TRUE)$value, 11L)
  expect_identical(getValue(m[["total"]]), 12L)
})

test_that("memory is laid out as on the module's target, and invariants are named", {
  first_byte <- function(layout) {
    evaluateFunction(parseIR(sprintf('target datalayout = "%s"
      @g = global i16 258
      define i8 @f() {
        call ptr @llvm.invariant.start.p0(i64 2, ptr @g)
        %%byte = load i8, ptr @g
        ret i8 %%byte
      }
      declare ptr @llvm.invariant.start.p0(i64, ptr)', layout))$f)
  }
  expect_identical(first_byte("e")[c("value", "invariants")], list(value = 2L, invariants = "g"))
  expect_identical(first_byte("E")$value, 1L)
})

test_that("a refusal lists the obstacles in the function and its callees", {
  reason <- function(...) evaluateFunction(...)$reason
  expect_true(evaluateFunction(evaluated$loop, 0)$ok)
  expect_match(reason(evaluated$loop, 3), "^`loop` has a loop \\(.*:12\\)$")
  expect_match(reason(evaluated$even, 4), "`odd` has recursion, through its call to `even`")
  expect_identical(sub(" \\(.*", "", reason(evaluated$outer)), c(
    "`inner` calls `unknown`, which is not defined in the module",
    "`inner` reads `elsewhere`, which is or may be defined elsewhere",
    "`inner` has a volatile access"
  ))
  expect_match(reason(evaluated$root, -1)[1], "`sqrt`")
  expect_match(reason(evaluated$fill, 100), "invalid address")
  expect_match(reason(evaluated$dangle), "address of a local")
  expect_match(reason(evaluated$leak), "address of a local")
  expect_length(evaluateFunction(evaluated$outer)$globals, 0)
})

test_that("a callee's change to its copy of an argument is not taken for a change to the original", {
  m <- parseIR("@g = global i32 1
    define void @callee(ptr byval(i32) %p) { store i32 2, ptr %p  ret void }
    define void @caller() { call void @callee(ptr byval(i32) @g)  ret void }")
  expect_match(evaluateFunction(m$caller)$reason, "by value")
  expect_match(evaluateFunction(m$callee, m[["g"]])$reason, "by value")
})

test_that("an evaluation that exhausts memory is declined", {
  skip_on_os(c("mac", "solaris"))
  m <- parseIR("@g = global [4000000000 x i32] zeroinitializer  define void @f() { store i32 1, ptr @g  ret void }")
  expect_match(evaluateFunction(m$f)$reason, "too much")
})

test_that("bad calls are errors", {
  expect_refusal(evaluateFunction(evaluated$unknown), "`unknown` is only declared")
  expect_refusal(evaluateFunction(evaluated, n = 1), "`f` must be a Function")
  expect_refusal(evaluateFunction(evaluated$add), "takes 1 argument, not 0")
  expect_refusal(evaluateFunction(evaluated$add, m = 1), "no parameter `m`")
  expect_refusal(evaluateFunction(evaluated$minus, a = 1, a = 2), "twice")
  expect_refusal(evaluateFunction(evaluated$add, 1, commit = NA), "`commit`")
  for (bad in list(1.5, 2^40, NA, NULL, 1:2, "one", list(1))) {
    expect_refusal(evaluateFunction(evaluated$add, bad), "`n`")
  }
  expect_refusal(evaluateFunction(evaluated$add, evaluated[["total"]]), "type i32, not ptr")
  expect_refusal(evaluateFunction(evaluated$peek, 1), "NULL or a Constant")
  expect_refusal(evaluateFunction(evaluated$peek, global_of("global i32 0")), "another module")
  invalid <- parseIR("define i32 @f() { %a = add i32 %a, 1  ret i32 %a }")
  expect_error(evaluateFunction(invalid$f), class = "rllvm_verify_error")
})
