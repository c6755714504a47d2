test_that("a computed jump goes to the block whose address it has", {
  s <- simpleFunction("f", Int32Type, first = Int1Type)
  to <- Block(s$fun, c("one", "two"))
  s$ir$createIndirectBr(s$ir$createSelect(s$params$first, blockAddress(to$one), blockAddress(to$two)), to)
  for (i in 1:2) createRet(IRBuilder(to[[i]]), i)
  expect_identical(c(.llvm(s$fun, TRUE), .llvm(s$fun, FALSE)), 1:2)
  expect_refused(blockAddress(s$block), "first block")
})

test_that("inline assembly runs, and its mistakes are errors", {
  type <- functionType(Int32Type, Int32Type)
  with_code <- function(...) built(Int32Type, x = Int32Type, function(ir, x) ir$createInlineAsm(type, ..., x))
  expect_identical(.llvm(with_code("", "=r,0"), 7), 7L)
  expect_refused(with_code("", "=r"), "`constraints` does not suit")
  expect_error(.llvm(with_code("no such instruction", "=r,0"), 7), class = "rllvm_codegen_error")
})

test_that("variable arguments can be read", {
  m <- Module("varargs")
  ir <- IRBuilder(second <- Function("second", DoubleType, list(n = Int32Type), m, varArgs = TRUE))
  rest <- ir$createLocalVariable(arrayType(Int64Type, 4))
  ir$createCall(getIntrinsic(m, "va_start", pointerType(NULL)), rest)
  ir$createVAArg(rest, DoubleType)
  ir$createRet(ir$createVAArg(rest, DoubleType))
  s <- simpleFunction("f", DoubleType, module = m)
  s$ir$createRet(s$ir$createCall(second, 2, 1.5, 2.5))
  skip_if_not(R.version$arch == "x86_64")
  expect_identical(.llvm(s$fun), 2.5)
})
