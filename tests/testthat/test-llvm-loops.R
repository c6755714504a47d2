nest <- function() {
  parseIR("define void @f(i32 %n) {
    entry:
      br label %outer
    outer:
      %i = phi i32 [ %n, %entry ], [ %i.next, %tail ]
      %done = icmp sge i32 0, %i
      br i1 %done, label %end, label %before
    before:
      br label %inner
    inner:
      %j = phi i32 [ 0, %before ], [ %j.next, %inner ]
      %j.next = add nsw i32 %j, 3
      %more = icmp slt i32 %j.next, 30
      br i1 %more, label %inner, label %tail
    tail:
      %i.next = add nsw i32 %i, -1
      br label %outer
    end:
      ret void
  }")$f
}

test_that("loops nest", {
  f <- nest()
  b <- getBlocks(f)
  loops <- getLoops(f)
  expect_identical(lapply(loops, getHeader), list(b$outer, b$inner))
  expect_identical(getLoops(loopAnalysis(f), toplevel = TRUE), loops[1])
  expect_identical(subLoops(loops[[1]]), loops[2])
  expect_identical(getParentLoop(loops[[2]]), loops[[1]])
  expect_identical(getLoopFor(getLoopInfo(f), b$tail), loops[[1]])
  expect_null(getLoopFor(getLoopInfo(f), b$end))
  expect_identical(c(getLoopDepth(loops[[2]]), getLoopDepth(loopAnalysis(f), b$end)), c(2L, 0L))
})

test_that("a loop knows its blocks and its shape", {
  f <- nest()
  b <- getBlocks(f)
  loop <- getLoops(f)[[1]]
  expect_setequal(names_of(getLoopBlocks(loop)), c("outer", "before", "inner", "tail"))
  expect_identical(c(getLatches(loop), getExitingBlocks(loop), getExitBlocks(loop)), list(b$tail, b$outer, b$end))
  expect_identical(getIncomingAndBackEdge(loop), list(incoming = preHeader(loop), backEdge = b$tail))
  expect_true(isLoopSimplifyForm(loop) && isLatch(loop, b$tail) && isExiting(loop, b$outer))
  expect_false(isRotatedForm(loop) || isGuarded(loop) || isAnnotatedParallel(loop))
  inner <- subLoops(loop)[[1]]
  expect_identical(getGuardBranch(inner), NULL)
  expect_true(isLoopInvariant(inner, b$outer[[1]]) && hasLoopInvariantOperands(inner, b$tail[[1]]))
  expect_false(isLoopInvariant(loop, b$inner[[1]]))
})

test_that("a guard is the branch that skips a loop", {
  f <- parseIR("define void @f(i1 %c, i1 %d) { entry: br i1 %c, label %pre, label %end
    pre: br label %loop  loop: br i1 %d, label %loop, label %out  out: br label %end  end: ret void }")$f
  expect_identical(getGuardBranch(getLoops(f)[[1]]), getTerminator(getEntryBlock(f)))
})

test_that("bounds say when a loop goes on, wherever and however it tests", {
  f <- nest()
  outer <- getBounds(getLoops(f)[[1]])
  expect_identical(names_of(outer[c("variable", "initial", "compared")]), c("i", "n", "i"))
  expect_identical(c(getValue(outer$step), getValue(outer$final)), c(-1L, 0L))
  expect_identical(c(outer$predicate, outer$direction), c("sgt", "decreasing"))
  inner <- getLoops(f)[[2]]
  expect_identical(getName(getInductionVariable(inner)), "j")
  expect_identical(getName(getBounds(inner)$compared), "j.next")
})

test_that("trip counts are exact, bounded or unknown", {
  loops <- as.data.frame(loopAnalysis(nest()))
  expect_identical(loops$trips, c(NA, 10))
  expect_identical(loops$maxTrips, c(2^31, 10))
  expect_match(loops$backEdges[1], "%n")
  spin <- getLoops(sample_module()$choose)[[1]]
  expect_identical(getTripCount(spin, max = TRUE), NA_real_)
  expect_null(getBounds(spin))
  expect_output(print(loopAnalysis(sample_module()$guarded)), "0 loops")
})

test_that("loops refuse declarations, other objects and edited modules", {
  expect_refusal(getLoops(sample_module()$puts), "only declared")
  expect_refusal(getLoops(NULL))
  f <- nest()
  expect_refusal(getLatches(f), "Loop")
  loop <- getLoops(f)[[1]]
  expect_refusal(isLoopInvariant(loop, nest()$n), "another module")
  setLinkage(f, InternalLinkage)
  for (ask in c(getHeader, subLoops, getBounds, getLoopDepth)) {
    expect_error(ask(loop), class = "rllvm_stale_handle_error")
  }
})

test_that("a loop has edges out, and is found again from its edges in", {
  f <- nest()
  b <- getBlocks(f)
  loops <- getLoops(f)
  expect_identical(getExitEdges(loops[[1]]), list(list(from = b$outer, to = b$end)))
  expect_identical(getExitEdges(loops[[2]]), list(list(from = b$inner, to = b$tail)))
  for (loop in loops) expect_identical(getLoopBlocks(getIncomingAndBackEdge(loop)), getLoopBlocks(loop))
  endless <- getLoops(parseIR("define void @f() { a: br label %b b: br label %b }")$f)[[1]]
  expect_identical(getExitEdges(endless), list())
  expect_identical(sapply(c(getLoops(loops_in_a_row(1)), loops, list(endless)), isCanonical), c(TRUE, logical(3)))
})
