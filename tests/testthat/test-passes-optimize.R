count_of <- function(x, class) sum(vapply(getInstructions(x), is, NA, class))

squares <- function() {
  compileIR(text = c(
    "static int square(int x) { return x * x; }",
    "int twice(int x) { return square(x) + square(x); }"
  ))
}

test_that("a module is optimised in place, and -O0's marks do not stop inlining", {
  m <- squares()
  twice <- m$twice
  local <- getInstructions(twice)[[1]]
  expect_identical(expect_invisible(Optimize(m)), m)
  expect_equal(count_of(twice, "AllocaInst") + count_of(twice, "CallInst"), 0)
  expect_null(m$square)
  expect_error(as.character(local), class = "rllvm_stale_handle_error")
})

test_that("-O0's marks are known without debug information", {
  skip_if_not(R.version$arch == "x86_64")
  m <- squares()
  stripDebugInfo(m)
  expect_equal(count_of(Optimize(m), "CallInst"), 0)
})

test_that("optnone is lifted, and a noinline of the user's own is kept", {
  m <- parseIR(c(
    "define i32 @plain() noinline optnone { %a = add i32 1, 2 ret i32 %a }",
    "define void @kept(ptr %p) noinline { store volatile i32 1, ptr %p ret void }",
    "define void @caller(ptr %p) { call void @kept(ptr %p) ret void }"
  ))
  Optimize(x = m)
  expect_equal(as.character(getInstructions(m$plain)[[1]]), "  ret i32 3")
  expect_equal(count_of(m$caller, "CallInst"), 1)
  expect_true(nzchar(getTargetTriple(m)) && nzchar(getDataLayoutString(m)))
})

test_that("one function is optimised without the others", {
  for (passes in list("default<O2>", c("mem2reg", "verify"))) {
    m <- squares()
    before <- getInstructionCount(m$twice)
    attributes <- getFuncAttributes(m$twice)
    Optimize(m$square, passes = passes)
    expect_equal(count_of(m$square, "AllocaInst"), 0)
    expect_equal(getLinkage(m$square), getLinkage(squares()$square))
    expect_equal(getInstructionCount(m$twice), before)
    expect_equal(getFuncAttributes(m$twice)[c("NoInline", "OptimizeNone")], attributes[c("NoInline", "OptimizeNone")])
    expect_true(verifyModule(m))
  }
})

test_that("remarks say which loop was vectorised, and why another was not", {
  m <- compileIR(text = c(
    "void scale(double *x, int n) { for (int i = 0; i < n; i++) x[i] *= 2; }",
    "void step(int); void walk(int n) { for (int i = 0; i < n; i++) step(i); }"
  ))
  remarks <- Optimize(m, remarks = TRUE)
  loops <- remarks[remarks$pass == "loop-vectorize", ]
  expect_equal(unique(loops$routine[loops$kind == "passed"]), "scale")
  expect_match(loops$message[loops$routine == "walk" & loops$line == 2], "call instruction", all = FALSE)
  expect_equal(dim(Optimize(Module("empty"), remarks = TRUE)), c(0, 8))
})

test_that("a module for another target keeps it", {
  for (triple in c("aarch64-unknown-linux-gnu", "unheard-of")) {
    m <- parseIR("define i32 @f() { %a = add i32 1, 2 ret i32 %a }")
    Optimize(setTargetTriple(m, triple))
    expect_equal(getInstructionCount(m), 1)
    expect_equal(getTargetTriple(m), triple)
  }
})

test_that("a faulty pipeline is an error that leaves the module alone", {
  m <- compileIR(text = "int f(int n) { int s = 0; while (n--) s += n; return s; }")
  before <- as.character(m)
  expect_error(Optimize(m, passes = "no-such-pass"), "no-such-pass", class = "rllvm_pass_error")
  for (passes in list("function(loop(licm))", "", character())) {
    expect_error(Optimize(m, passes = passes), class = "rllvm_pass_error")
  }
  expect_error(Optimize(m, "mem2reg"), "passes", class = "rllvm_argument_error")
  expect_error(Optimize(getInstructions(m)[[1]]), class = "rllvm_argument_error")
  expect_error(Optimize(m, remarks = NA), class = "rllvm_argument_error")
  expect_identical(as.character(m), before)
  expect_error(Optimize(parseIR("define i32 @f() { %a = add i32 %a, 1 ret i32 %a }")), class = "rllvm_verify_error")
})
