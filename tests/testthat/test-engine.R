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
