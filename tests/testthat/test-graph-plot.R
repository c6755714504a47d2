test_that("blocks run downwards, do not overlap, and show what is highlighted", {
  withr::local_pdf(NULL)
  f <- sample_module()$choose
  boxes <- plot(f, highlight = getBlocks(f)$low[1])
  expect_identical(boxes$name[order(boxes$y)][c(1, 2, 5)], c("entry", "high", "done"))
  apart <- function(centre, size) abs(outer(centre, centre, "-")) >= outer(size, size, "+") / 2
  expect_identical(sum(!(apart(boxes$x, boxes$width) | apart(boxes$y, boxes$height))), nrow(boxes))
  expect_identical(boxes$name[boxes$highlighted], "low")
  expect_match(boxes$text[2], "call i32 @puts")
  expect_refusal(plot(f, highlight = getInstructions(sample_module()$choose)), "highlight")
})

test_that("a large function shows only labels", {
  withr::local_pdf(NULL, height = 50)
  f <- parseIR(c("define void @f() {", sprintf("b%d: br label %%b%d", 1:50, 2:51), "b51: ret void }"))$f
  expect_identical(plot(f)$text, paste0("b", 1:51))
  expect_identical(plot(f, instructions = TRUE)$text[51], "b51\nret void")
})

test_that("callers are left of callees, and lone nodes are drawn", {
  withr::local_pdf(NULL)
  m <- sample_module()
  boxes <- plot(callGraph(m))
  expect_lt(boxes$x[boxes$name == "choose"], boxes$x[boxes$name == "puts"])
  expect_identical(nrow(drawCFG(m$copy.part)), 1L)
  expect_identical(nrow(plot(PostDominatorTree(m$guarded))), 3L)
})
