test_that("trees give each block's immediate dominator and post-dominator", {
  f <- sample_module()$choose
  expect_identical(
    as.data.frame(DominatorTree(f)),
    data.frame(from = c("entry", "entry", "high", "entry"), to = c("low", "high", "spin", "done"))
  )
  expect_identical(unique(as.data.frame(PostDominatorTree(f))$from), "done")
  expect_identical(getIDom(DominatorTree(f), getBlocks(f)$spin), getBlocks(f)$high)
  expect_null(getIDom(PostDominatorTree(f), getBlocks(f)$done))
})

test_that("dominance holds between blocks and between instructions", {
  f <- sample_module()$choose
  b <- getBlocks(f)
  expect_true(dominates(DominatorTree(f), b$high, b$spin))
  expect_false(dominates(b$high, b$low))
  expect_true(dominates(PostDominatorTree(f), b$done, b$entry))
  expect_false(postDominates(PostDominatorTree(f), b$low, b$entry))
  expect_true(dominates(b$entry[[1]], b$entry[[2]]))
  expect_false(dominates(b$entry[[2]], b$entry[[1]]))
  expect_true(postDominates(b$entry[[2]], b$entry[[1]]))
  expect_true(postDominates(b$done[[1]], b$low[[1]]))
})

test_that("trees refuse what is foreign, declared, invalid or stale", {
  m <- sample_module()
  tree <- DominatorTree(m$choose)
  entry <- getEntryBlock(m$choose)
  expect_refusal(dominates(tree, entry, getEntryBlock(m$guarded)), "of `choose`")
  expect_refusal(dominates(NULL, entry, entry), "DominatorTree")
  expect_refusal(DominatorTree(m$puts), "only declared")
  expect_error(dominates(restore(tree), entry, entry), class = "rllvm_stale_handle_error")
  expect_output(print(restore(tree)), "stale handle")
  setLinkage(m$choose, InternalLinkage)
  expect_error(dominates(tree, entry, entry), "edited", class = "rllvm_stale_handle_error")
})
