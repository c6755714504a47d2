test_that("arms nest, and join unless they end", {
  f <- built(Int32Type, x = Int32Type, function(ir, x) {
    result <- ir$createLocalVariable(Int32Type)
    ir$createIf(ir$createICmp(ICMP_SLT, x, 0), ir$createStore(-1, result), {
      ir$createIf(ir$createICmp(ICMP_EQ, x, 0), ir$createRet(0), likely = FALSE)
      ir$createStore(1, result)
    })
    ir$createLoad(result)
  })
  expect_identical(sapply(c(-5, 0, 5), makeRFunction(f)), c(-1L, 0L, 1L))
  expect_match(as.character(getModule(f)), '"branch_weights", i32 1, i32 2000')
  expect_refused(createIf(IRBuilder(getEntryBlock(f)), TRUE, NULL), "no terminator")
})
