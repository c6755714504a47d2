# Ordinary mistakes that the test file of no one concept covers.

test_that("a value of the wrong kind is refused", {
  scene <- new_scene()
  for (accessor in c(getCalledFunction, blocks, getTargetTriple, writeBitcode)) expect_refusal(accessor(scene$load))
  expect_refusal(getBlocks(scene$module$wrok), "not NULL")
  expect_refusal(getLoops(scene$declared))
  expect_error(scene$call[[9]], class = "rllvm_index_error")
})

test_that("a value that was erased or optimised away is stale", {
  scene <- new_scene()
  gone <- list(scene$load, scene$alloca)
  eraseFromParent(scene$load)
  Optimize(scene$module)
  for (x in gone) expect_error(as(x, "character"), "deleted", class = "rllvm_stale_handle_error")
})

test_that("an operand that does not fit is refused, and nothing is built", {
  s <- simpleFunction("f", Int32Type, x = Int32Type)
  x <- s$fun$x
  expect_refusal(binOp(s$ir, Add, x, createDoubleConstant(1.5)), "one type")
  expect_refusal(binOp(s$ir, Add, x, simpleFunction("f", Int32Type, x = Int32Type)$fun$x), "another module")
  expect_refusal(createRet(s$ir, createDoubleConstant(1.5)), "i32")
  expect_refusal(createLoad(s$ir, x), "pointer")
  expect_refusal(createCall(s$ir, s$fun), "1 argument")
  expect_length(s$block, 0L)
})

test_that("a function without a terminator is neither run nor optimised, and can still be finished", {
  s <- simpleFunction("f", Int32Type, x = Int32Type)
  sum <- binOp(s$ir, Add, s$fun$x, s$fun$x)
  expect_error(.llvm(s$fun, 1L), "terminator", class = "rllvm_verify_error")
  expect_error(Optimize(s$module), "terminator", class = "rllvm_verify_error")
  createRet(s$ir, sum)
  expect_identical(.llvm(s$fun, 2L), 4L)
})

test_that("what is not IR is a parse error, whose text is not taken for a format", {
  expect_error(parseIR("define i32 @f() { ret i32 %s%s%s%n }"), "%s%s%s%n", fixed = TRUE, class = "rllvm_parse_error")
  expect_error(parseIR(test_path("fixtures", "idioms.c")), class = "rllvm_parse_error")
  bytes <- writeBitcode(parseIR(scene_text))
  expect_error(readBitcode(bytes[seq_len(length(bytes) %/% 8 * 4)]), class = "rllvm_parse_error")
})

test_that("a factor is not taken for its code, nor NA for an index", {
  s <- simpleFunction("f", VoidType, p = Int32PtrType)
  expect_refusal(arrayType(Int8Type, factor(10)), "factor")
  expect_refusal(createConstant(val = factor(10)), "factor")
  expect_refusal(createDoubleConstant(factor(10)), "factor")
  expect_refusal(createStore(s$ir, factor(10), s$fun$p), "factor")
  expect_refusal(createGEP(s$ir, s$fun$p, NA_integer_), "NA")
})

test_that("what LLVM would exhaust the stack or memory on is refused", {
  nest <- function(wrap, x, times) Reduce(wrap, seq_len(times), x)
  expect_refusal(vectorType(Int8Type, 2^31), "65535")
  expect_refusal(nest(function(x, i) structType(list(x, x)), Int8Type, 40L), "names")
  expect_s4_class(nest(function(x, i) structType(list(x, x), paste0("s", i)), Int8Type, 40L), "StructType")
  step <- function(x, i) getGetElementPtr(x, 1L, type = getIntegerType(8 * (1 + i %% 2)))
  expect_refusal(nest(step, new_scene()$global, 300L), "200 deep")
})

test_that("a loop's metadata must be a loop's", {
  expect_refusal(setMetadata(new_scene()$branch, "llvm.loop", list()), "itself")
})

test_that("metadata that LLVM trusts to be well formed does not end R when it is read", {
  expect_error(parseIR("!llvm.module.flags = !{!0}\n!0 = !{i32 1}"), "module flag", class = "rllvm_parse_error")
  expect_true(verifyModule(parseIR("define void @f() { ret void, !llvm.loop !0 }\n!0 = !{}")))
})
