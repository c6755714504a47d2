test_that("each row leads back to its instruction", {
  m <- sample_module()
  table <- as.data.frame(m)
  found <- Map(function(f, b, i) getBlocks(m[[f]])[[b]][[i]], table$routine, table$block, table$index)
  expect_identical(unname(found), getInstructions(m))
  expect_identical(as.data.frame(getBlocks(m$choose)$low), data.frame(
    routine = "choose", block = 2L, index = 1:2, opcode = c("call", "br"), type = c("i32", "void"),
    callee = c("puts", NA), file = NA_character_, line = NA_integer_, column = NA_integer_
  ))
  expect_identical(dim(as.data.frame(m$puts)), c(0L, 9L))
})

test_that("locations come from debug info", {
  m <- compileIR(text = c("int total;", "int twice(int x) {", "  return 2 * x;", "}"))
  product <- Find(isBinaryOp, getInstructions(m$twice))
  places <- getLocation(list(m$total, m$twice, m$twice$x, product, product[[1]]))
  expect_identical(places$line, c(1L, 2L, 2L, 3L, NA))
  expect_identical(places$column, c(NA, NA, NA, 12L, NA))
  expect_identical(as.data.frame(m)[c("file", "line", "column")], getLocation(getInstructions(m)))
})
