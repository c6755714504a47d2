test_that("a clone is equal and independent", {
  m <- compileIR(text = "int inc(int x) { return x + 1; }")
  before <- as.character(m)
  copy <- clone(m)
  expect_identical(as.character(copy), before)
  Optimize(copy)
  expect_lt(getInstructionCount(copy), getInstructionCount(m))
  expect_identical(as.character(m), before)
  expect_error(clone(NULL), class = "rllvm_argument_error")
})

test_that("linking joins declarations to definitions, and leaves its inputs", {
  one <- parseIR("define i32 @one() { ret i32 1 }")
  caller <- parseIR(c("declare i32 @one()", "define i32 @f() { %x = call i32 @one() ret i32 %x }"))
  expect_setequal(getDefinedRoutines(linkModules(caller, one)), c("f", "one"))
  expect_setequal(getDefinedRoutines(linkModules(list(one, caller))), c("f", "one"))
  expect_equal(getDefinedRoutines(caller), "f")
  expect_equal(getDefinedRoutines(one), "one")
})

test_that("what cannot be linked is named", {
  one <- parseIR("define i32 @one() { ret i32 1 }")
  expect_error(linkModules(one, one), "'one'", class = "rllvm_link_error")
  targets <- lapply(c("wasm32", "aarch64"), function(triple) setTargetTriple(Module(), triple))
  expect_error(linkModules(targets), "wasm32.*aarch64", class = "rllvm_link_error")
  for (wrong in list(NULL, 1, one$one)) expect_error(linkModules(wrong), class = "rllvm_argument_error")
})
