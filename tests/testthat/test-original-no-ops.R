test_that("anything of Rllvm's has a context", {
  f <- parseIR("define void @f() { ret void }")$f
  for (x in list(getModule(f), f, getEntryBlock(f), IRBuilder(f), Int8Type)) {
    expect_s4_class(as(x, "LLVMContext"), "LLVMContext")
  }
})
