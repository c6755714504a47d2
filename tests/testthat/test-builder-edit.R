editable <- function() {
  parseIR("
    declare i32 @g(i32)
    declare i32 @h(i32)
    declare void @other()
    define i32 @f(i32 %x) {
      %a = add i32 %x, 1
      %b = call i32 @g(i32 %x)
      br label %done
    done:
      ret i32 %a
    }")
}

test_that("only what is unused can be erased", {
  m <- editable()
  code <- getInstructions(m$f)
  for (used in list(code[[1]], m$g, getBlocks(m$f)$done)) expect_refusal(eraseFromParent(used), "still used")
  expect_refusal(removeFromParent(code[[1]]), "still used")
  replaceAllUsesWith(code[[1]], 5)
  eraseFromParent(code[[1]])
  expect_error(eraseFromParent(code[[1]]), class = "rllvm_stale_handle_error")
  expect_identical(instruction_lines(m$f)[3], "ret i32 5")
  eraseFromParent(m$f)
  eraseFromParent(m$g)
  expect_named(m, c("h", "other"))
})

test_that("instructions move, and come back whole after removal", {
  m <- editable()
  code <- getInstructions(m$f)
  before <- instruction_lines(m$f)
  moveBefore(code[[2]], code[[1]])
  expect_identical(instruction_lines(m$f), before[c(2, 1, 3, 4)])
  removeFromParent(code[[2]])
  expect_true(verifyModule(m))
  expect_match(as.character(code[[2]]), "removed CallInst")
  expect_refusal(IRBuilder(code[[2]]), "removed")
  expect_refusal(replaceAllUsesWith(code[[1]], code[[2]]), "not in a function")
  eraseFromParent(code[[3]], delete = FALSE)
  insertAfter(code[[2]], code[[1]])
  insertAtEnd(code[[3]], getEntryBlock(m$f))
  expect_identical(instruction_lines(m$f), before)
  expect_true(verifyModule(m))
  removeFromParent(code[[2]])
  eraseFromParent(m$g)
  expect_refusal(insertBefore(code[[2]], code[[1]]), "deleted")
})

test_that("operands, callees and names change", {
  m <- editable()
  code <- getInstructions(m$f)
  setCalledFunction(code[[2]], m$h)
  expect_true(replaceUsesOfWith(code[[2]], to = code[[1]], from = m$f$x))
  setName(code[[1]], "sum")
  expect_identical(instruction_lines(m$f)[2], "%b = call i32 @h(i32 %sum)")
  expect_refusal(setCalledFunction(code[[2]], m$other), "`void \\(\\)`, not `i32 \\(i32\\)`")
  expect_refusal(replaceAllUsesWith(code[[1]], createDoubleConstant(1)), "`i32`.*`double`")
  expect_refusal(setName(code[[4]], "nothing"), "cannot have a name")
})
