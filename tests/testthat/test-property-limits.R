chains <- list(
  metadata = list(limit = 12000, make = function(n) {
    c("!all = !{!2}", sprintf("!%d = !{!%d}", 3:n - 1L, 3:n), sprintf("!%d = !{}", n))
  }),
  types = list(limit = 1000, make = function(n) {
    c(sprintf("%%t%d = type { %%t%d }", 2:n - 1L, 2:n), sprintf("%%t%d = type { i8 }", n), "@g = global %t1 undef")
  }),
  aliases = list(limit = 1000, make = function(n) {
    c("@a0 = global i8 0", sprintf("@a%d = alias i8, ptr @a%d", 1:n, 1:n - 1L))
  })
)

test_that("a chain of definitions works up to its limit, and is refused beyond it", {
  for (kind in names(chains)) {
    limit <- as.integer(chains[[kind]]$limit)
    m <- parseIR(chains[[kind]]$make(limit))
    expect_true(verifyModule(m))
    expect_identical(as.character(readBitcode(writeBitcode(clone(m)))), sub("<text>", "<raw>", as.character(m)))
    for (n in c(limit + 1L, 200000L)) {
      expect_error(parseIR(chains[[kind]]$make(n)), paste0(kind, ".*", limit, " deep"), class = "rllvm_parse_error")
    }
  }
})

test_that("bitcode has the limits of text", {
  m <- parseIR(chains$aliases$make(1000L))
  parseAssembly("@last = alias i8, ptr @a1000", m)
  expect_error(readBitcode(writeBitcode(m)), "<raw>: aliases are nested", class = "rllvm_parse_error")
})

test_that("files that are too large are refused unread", {
  too_large <- function(code, limit) expect_error(code, paste("limit of", limit, "MB"), class = "rllvm_file_error")
  too_large(parseIR(local_sparse_file(1000, ".ll")), 1000)
  too_large(readBitcode(local_sparse_file(1000, ".bc")), 1000)
  too_large(readPackage(local_sparse_file(1000, ".tar.gz")), 1000)
  too_large(compileIR(local_sparse_file(100, ".c")), 100)
})

test_that("a chain of 10,000 blocks can be analysed", {
  n <- 10000L
  branches <- sprintf("b%d: br i1 %%c, label %%b%d, label %%end", 1:n, 1:n + 1L)
  f <- parseIR(c("define void @f(i1 %c) {", branches, sprintf("b%d: br label %%end end: ret void }", n + 1L)))$f
  blocks <- getBlocks(f)
  last <- blocks[[n + 1L]]
  expect_identical(getIDom(DominatorTree(f), last), blocks[[n]])
  expect_identical(getIDom(PostDominatorTree(f), blocks[[1]]), blocks$end)
  expect_length(mustExecute(last[[1]]), n + 2L)
  expect_length(grep("->", toDot(f), fixed = TRUE), 2L * n + 1L)
  expect_output(print(f), "10002 blocks")
})

test_that("a chain of 10,000 helpers can be analysed", {
  n <- 10000L
  helpers <- sprintf("define void @f%d() { call void @f%d() ret void }", 1:n, 1:n + 1L)
  m <- parseIR(c(helpers, sprintf("define void @f%d() { ret void }", n + 1L)))
  expect_identical(callGraph(m$f2)$edges$to, paste0("f", 2:n + 1L))
  usage <- stackUsage(m, level = 0L)
  expect_identical(usage$routine, paste0("f", 1:(n + 1L)))
})

test_that("trips are counted in a function of up to 250 loops, and more loops are still found", {
  expect_identical(as.data.frame(loopAnalysis(loops_in_a_row(250L)))$trips, rep(7, 250))
  expect_identical(getTripCount(getLoops(loops_in_a_row(251L))[[1]]), NA_real_)
  loops <- getLoops(loops_in_a_row(10000L))
  expect_length(loops, 10000L)
  expect_null(getBounds(loops[[10000L]]))
})

test_that("a loop's limit may come from a long chain of instructions", {
  n <- 50000L
  f <- parseIR(c(
    "define void @f(i32 %v0) { entry:",
    sprintf("%%v%d = %s i32 %%v%d, 3", 1:n, c("udiv", "mul", "add", "xor"), 1:n - 1L),
    "br label %loop loop: %i = phi i32 [0, %entry], [%j, %loop] %j = add i32 %i, 1",
    sprintf("%%c = icmp slt i32 %%j, %%v%d br i1 %%c, label %%loop, label %%end end: ret void }", n)
  ))$f
  loop <- getLoops(f)[[1]]
  expect_identical(getTripCount(loop), NA_real_)
  expect_identical(getName(getBounds(loop)$final), paste0("v", n))
})

test_that("loops may nest 256 deep", {
  nested <- function(n) {
    parseIR(c(
      "define void @f(i1 %c) {", sprintf("b%d: br label %%b%d", 0:n, 0:n + 1L),
      sprintf("b%d: br label %%l%d", n + 1L, n),
      sprintf("l%1$d: br i1 %%c, label %%b%1$d, label %%l%2$d", 1:n, 1:n - 1L),
      "l0: ret void }"
    ))$f
  }
  expect_identical(vapply(getLoops(nested(256L)), getLoopDepth, 0L), 1:256)
  f <- nested(257L)
  expect_error(getLoops(f), "256 deep", class = "rllvm_argument_error")
  expect_error(mustExecute(getBlocks(f)[[1]][[1]]), "256 deep", class = "rllvm_argument_error")
  expect_true(dominates(getBlocks(f)$b1, getBlocks(f)$l0))
})
