counter <- function() {
  compileIR(text = 'static int count; double w[2] = {1, 2}; char word[8] = "hi"; const int fixed = 1;
    int tick(void) { return ++count; }')
}

test_that("each engine has its own variables", {
  m <- counter()
  expect_identical(replicate(2, .llvm(m$tick)), 1:2)
  for (level in c(CodeGenOpt_None, CodeGenOpt_Less, CodeGenOpt_Default, CodeGenOpt_Aggressive)) {
    ee <- finalizeEngine(ExecEng(m, level))
    expect_identical(replicate(2, run("tick", .ee = ee)), 1:2)
  }
  expect_identical(ExecutionEngine(m, asFunction = TRUE)(m$tick), 1L)
  expect_error(ExecutionEngine(m, 7), class = "rllvm_argument_error")
  expect_error(ExecutionEngine(NULL), class = "rllvm_argument_error")
  expect_error(.llvm(m$tick, .ee = unserialize(serialize(ee, NULL))), class = "rllvm_stale_handle_error")
})

test_that("variables can be read and set", {
  ee <- ExecutionEngine(m <- counter())
  setGlobalValue("count", 10, ee)
  expect_identical(.llvm(m$tick, .ee = ee), 11L)
  expect_identical(getGlobalValue(m[["count"]], ee), 11L)
  expect_identical(getGlobalValue("w", ee), c(1, 2))
  setGlobalValue("word", "bye", ee)
  expect_identical(getGlobalValue("word", ee), "bye")
  expect_error(setGlobalValue("w", 1, ee), class = "rllvm_argument_error")
  expect_error(setGlobalValue("fixed", 2, ee), class = "rllvm_argument_error")
  expect_error(getGlobalValue("count", ee, DoubleType), class = "rllvm_argument_error")
  expect_identical(getGlobalValueAtAddress(ee, getPointerToGlobal("w", ee)), m[["w"]])
})

test_that("an edit is compiled, and an engine keeps its values", {
  ee <- ExecutionEngine(m <- counter())
  expect_identical(c(.llvm(m$tick), .llvm(m$tick, .ee = ee)), c(1L, 1L))
  proxy <- mkCallProxy(m$tick)
  expect_identical(c(.llvm(proxy), .llvm(proxy, .ee = ee)), 1:2)
})

test_that("the modules of an engine call each other", {
  caller <- compileIR(text = "int tick(void); int twice(void) { tick(); return tick(); }")
  jit <- lljit(FALSE, caller)
  expect_error(finalizeEngine(jit), "tick", class = "rllvm_link_error")
  addModule(jit, m <- counter())
  expect_identical(.llvm(caller$twice, .ee = jit), 2L)
  expect_identical(jitLookup(jit, "tick")@ref, getFunctionAddress("tick", jit)@ref)
  expect_identical(findRoutine("tick", jit), m$tick)
})

test_that("static constructors run", {
  m <- compileIR(text = "int atoi(const char *), n; char s[] = \"7\";
    __attribute__((constructor)) void start(void) { n = atoi(s); }")
  expect_identical(getGlobalValue(m[["n"]]), 7L)
})

test_that("symbols come from loaded libraries and from llvmAddSymbol", {
  m <- parseIR("declare double @added_root(double)\ndeclare i32 @added_tick()\ndeclare double @cos(double)")
  expect_identical(lengths(getUndefModuleFunctions(m, llvmAdd = FALSE)), c(added_root = 0L, added_tick = 0L, cos = 1L))
  llvmAddSymbol(added_root = "sqrt", added_tick = getPointerToFunction(counter()$tick))
  gc()
  expect_identical(c(.llvm(m$added_root, 9), .llvm(m$added_tick), .llvm(m$cos, 0)), c(3, 1, 1))
  expect_error(llvmAddSymbol("no_such_symbol"), class = "rllvm_link_error")
  llvmLoadDLL(system.file("libs", paste0("splines", .Platform$dynlib.ext), package = "splines"))
  expect_type(dlsym("R_init_splines"), "externalptr")
  expect_error(llvmLoadDLL(tempfile()), class = "rllvm_file_error")
})

test_that("only what a routine needs is compiled", {
  m <- compileIR(text = "int absent(void); _Thread_local int own;
    int fine(void) { return 1; } int broken(void) { return absent(); } int threaded(void) { return own; }")
  expect_error(.llvm(m$broken), "absent", class = "rllvm_link_error")
  expect_error(.llvm(m$threaded), "own", class = "rllvm_codegen_error")
  expect_identical(.llvm(m$fine), 1L)
})

test_that("routines compiled at different times share variables and addresses", {
  m <- compileIR(text = "static int count; static int step(void) { return ++count; } int (*kept)(void);
    int first(void) { kept = step; return step(); }
    int second(void) { return kept == step ? step() : -1; }
    int third(void) { return second() + count * 10; }")
  for (level in c(CodeGenOpt_None, CodeGenOpt_Default)) {
    ee <- ExecutionEngine(m, level)
    expect_identical(vapply(c("first", "second", "third"), .llvm, 0L, .ee = ee, USE.NAMES = FALSE), c(1L, 2L, 33L))
  }
})

test_that("an exception is caught by a routine that was compiled after its thrower", {
  m <- compileIR(language = "c++", text = 'struct Fault { int code; };
    extern "C" int fail(int code) { if (code) throw Fault{code}; return 0; }
    extern "C" int guard(int code) { try { return fail(code); } catch (Fault &fault) { return fault.code; } }')
  expect_identical(c(.llvm(m$fail, 0), .llvm(m$guard, 5)), c(0L, 5L))
})

test_that("a table of labels serves a caller that is compiled later", {
  m <- compileIR(text = "int pick(int i) { static void *to[] = {&&a, &&b}; goto *to[i]; a: return 4; b: return 5; }
    int both(void) { return pick(0) * 10 + pick(1); }")
  expect_identical(c(.llvm(m$pick, 1), .llvm(m$both)), c(5L, 45L))
})

test_that("an R error in a static constructor fails every call", {
  m <- compileIR(text = 'void Rf_error(const char *, ...); int one(void) { return 1; }
    __attribute__((constructor)) void start(void) { Rf_error("no"); }')
  for (attempt in 1:2) {
    capture.output(type = "message", expect_error(.llvm(m$one), "constructor", class = "rllvm_link_error"))
  }
})

test_that("a C++ exception in a static constructor fails every call", {
  m <- compileIR(language = "c++", text = 'static int start() { throw 7; } int n = start();
    extern "C" int one() { return n; }')
  expect_error(.llvm(m$one), "exception: int", class = "rllvm_exception_error")
  expect_error(.llvm(m$one), "exception: int", class = "rllvm_exception_error")
  expect_error(finalizeEngine(ExecutionEngine(m)), class = "rllvm_exception_error")
})

test_that("a noinline of the user's own is kept, and those of -O0 are not", {
  is_inlined <- function(mark, optimize) {
    code <- c(mark, "void *inner(void) { return __builtin_return_address(0); }
      _Bool outer(void) { return inner() == __builtin_return_address(0); }")
    .llvm(compileIR(text = code, optimize = optimize)$outer)
  }
  expect_false(is_inlined("static __attribute__((noinline))", 1))
  expect_true(is_inlined("static", 0))
})
