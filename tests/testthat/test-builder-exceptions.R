# `f(x)` gives what `risky(x)` does, and has `on_failure(ir, module)` as its landing block.
guarding <- function(on_failure) {
  m <- compileIR(text = 'extern "C" int risky(int x) { if (x < 0) throw x; return 2 * x; }', language = "c++")
  s <- simpleFunction("f", Int32Type, x = Int32Type, module = m)
  to <- Block(s$fun, c("fine", "failed"))
  createRet(IRBuilder(to$fine), createInvoke(s$ir, m$risky, to$fine, to$failed, s$params$x))
  on_failure(IRBuilder(to$failed), m)
  m
}

test_that("a landing pad catches a C++ exception by its type", {
  m <- guarding(function(ir, m) {
    pad <- ir$createLandingPad(m[["_ZTIi"]])
    begin <- declareFunction(list(Int32PtrType, pointerType(NULL)), "__cxa_begin_catch", m)
    thrown <- ir$createLoad(ir$createCall(begin, ir$createExtractValue(pad, 0)))
    ir$createCall(declareFunction(list(VoidType), "__cxa_end_catch", m))
    ir$createRet(thrown)
  })
  expect_identical(getName(getPersonalityFn(m$f)), "__gxx_personality_v0")
  expect_identical(c(.llvm(m$f, 4), .llvm(m$f, -3)), c(8L, -3L))
})

test_that("a cleanup runs, and the exception goes on", {
  m <- guarding(function(ir, m) {
    pad <- ir$createLandingPad()
    ir$createStore(1, createGlobalVariable("cleaned", m, Int32Type, 0))
    ir$createResume(pad)
  })
  expect_refused(.llvm(m$f, -1), "threw a C++ exception: int", "exception")
  expect_identical(getGlobalValue(m[["cleaned"]]), 1L)
})

test_that("clauses and destinations can be changed, and misuse is refused", {
  m <- parseIR(scene_text)
  to <- getBlocks(m$guarded)
  pad <- addClause(to$failed[[1]], NULL)
  addClause(pad, createAggregateConstant(m, arrayType(pointerType(NULL), 1), m[["count"]]))
  expect_match(as.character(pad), "catch ptr null\\s+filter \\[1 x ptr\\] \\[ptr @count\\]")
  other <- Block(m$guarded)
  expect_identical(getNormalDest(setNormalDest(to$entry[[1]], other)), other)
  expect_identical(getUnwindDest(setUnwindDest(to$entry[[1]], to$fine)), to$fine)
  expect_identical(getPersonalityFn(setPersonalityFn(m$seven, m$abs)), m$abs)
  expect_refused(addClause(pad, 1L), "a pointer or an array of pointers")
  expect_refused(createLandingPad(IRBuilder(to$fine)), "must come first")
  expect_refused(createInvoke(IRBuilder(other), m$seven, other, other), "different blocks")
  expect_refused(createInvoke(IRBuilder(other), m$seven, other, getEntryBlock(m$work)), "another function")
  expect_refused(createResume(IRBuilder(other), to$entry[[1]]), "{ ptr, i32 }")
})
