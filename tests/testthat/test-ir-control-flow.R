test_that("edges run both ways", {
  b <- getBlocks(sample_module()$choose)
  expect_identical(names_of(getSuccessors(getTerminator(b$entry))), c("low", "high"))
  expect_identical(getSuccessor(b$entry, 2), b$high)
  expect_identical(list(getSuccessor(b$low), getSuccessor(b$entry)), list(b$done, NULL))
  expect_error(getSuccessor(b$entry, 3), class = "rllvm_index_error")
  expect_setequal(names_of(getPredecessors(b$spin)), c("high", "spin"))
  expect_identical(getPredecessors(b$spin, notSelf = TRUE), list(b$high))
  expect_identical(list(getPredecessor(b$high), getPredecessor(b$done)), list(b$entry, NULL))
})

test_that("an invoke has two destinations", {
  b <- getBlocks(sample_module()$guarded)
  expect_identical(list(getNormalDest(b$entry[[1]]), getUnwindDest(b$entry[[1]])), list(b$fine, b$failed))
  expect_identical(sapply(b, isEHPad), c(entry = FALSE, fine = FALSE, failed = TRUE))
  expect_identical(getLandingPadInst(b$failed), b$failed$pad)
})

test_that("branches and switches say what they decide by", {
  b <- getBlocks(sample_module()$choose)
  expect_identical(getCondition(getTerminator(b$entry)), b$entry$small)
  expect_false(isConditional(getTerminator(b$low)))
  expect_error(getCondition(getTerminator(b$low)), "unconditional", class = "rllvm_argument_error")
  cases <- getCases(b$high[[1]])
  expect_identical(sapply(cases$values, getValue), 8:9)
  expect_identical(cases[c("blocks", "default")], list(blocks = list(b$spin, b$low), default = b$done))
})

test_that("a phi node's positions count from 0", {
  b <- getBlocks(sample_module()$choose)
  phi <- b$done$result
  expect_identical(names_of(blocks(phi)), c("low", "high", "spin"))
  expect_identical(names_of(incoming_values(phi)), c("said", "n", NA))
  expect_identical(getIncomingBlock(phi, 0), b$low)
  expect_identical(c(getBasicBlockIndex(phi, b$spin), getBasicBlockIndex(phi, b$entry)), c(2L, -1L))
  expect_identical(getIncomingValueForBlock(phi, b$low), b$low$said)
  expect_error(getIncomingBlock(phi, 3), class = "rllvm_index_error")
  expect_error(getBasicBlockIndex(phi, getEntryBlock(sample_module()$choose)), "another module")
})
