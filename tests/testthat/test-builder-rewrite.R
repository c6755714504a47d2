test_that("splitting a block keeps the code's meaning and its phi nodes", {
  m <- parseIR(scene_text)
  loop <- getBlocks(m$work)$loop
  rest <- splitBasicBlock(loop$`next`, "rest")
  expect_identical(getSuccessors(loop), list(rest))
  expect_identical(getIncomingBlock(loop$i, 1), rest)
  expect_true(verifyModule(m))
  expect_refused(splitBasicBlock(loop$i), "phi node")
  expect_refused(splitBasicBlock(getBlocks(m$guarded)$failed[[1]]), "landing pad")
})

test_that("an unfinished block can be split", {
  s <- simpleFunction("f", Int32Type, x = Int32Type)
  sum <- s$ir$binOp(Add, s$params$x, 1)
  createRet(IRBuilder(splitBasicBlock(sum)), sum)
  expect_identical(.llvm(s$fun, 1), 2L)
})

test_that("a copy has the flags of its original, and operands of its own", {
  f <- parseIR("define i32 @f(i32 %x) {\n %y = mul nsw i32 %x, 2\n ret i32 %y\n}")$f
  code <- getInstructions(f)
  second <- setOperand(cloneInstruction(code[[1]], code[[2]], "z"), 1, code[[1]])
  third <- insertBefore(clone(second), code[[2]])
  setOperand(code[[2]], 1, setOperand(setOperand(third, 1, second), 2, 5))
  expect_identical(getFlags(third), "nsw")
  expect_identical(.llvm(f, 1), 20L)
})

test_that("operands and edges are checked when they change", {
  m <- parseIR(scene_text)
  to <- getBlocks(m$work)
  before <- as.character(m)
  expect_refused(setOperand(to$entry$size, 3, 1), "2 operands", "index")
  expect_refused(setOperand(to$entry$size, 1, m$work$x), "of type `i32`")
  expect_refused(setOperand(to$entry$size, 2, m$seven), "has type")
  expect_refused(setOperand(to$entry$field, 3, 7), "selects a field")
  expect_refused(setOperand(getTerminator(to$loop), 2, m$work$n), "a BasicBlock")
  expect_refused(cloneInstruction(to$entry$size, getEntryBlock(m$seven)), "another function")
  expect_refused(clone(to$loop$i), "phi node")
  expect_refused(setIncomingBlock(to$loop$i, 2, to$done), "2 incoming blocks", "index")
  expect_identical(as.character(m), before)
  expect_identical(setOperand(to$entry$field, 2, m$work$n)[[2]], m$work$n)
  expect_identical(blocks(removeIncoming(setIncomingBlock(to$loop$i, 0, to$done), to$loop)), list(to$done))
})
