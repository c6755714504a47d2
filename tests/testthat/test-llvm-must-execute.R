branching <- "
declare void @unknown()
declare void @harmless() nounwind willreturn
define i32 @diamond(i1 %flag, i32 %x) {
entry:
  %a = add i32 %x, 1
  call void @harmless()
  br i1 %flag, label %then, label %join
then:
  %b = add i32 %a, 2
  br label %join
join:
  %c = add i32 %a, 3
  call void @unknown()
  %d = add i32 %c, 4
  ret i32 %d
}
define void @spin(i1 %flag) {
entry:
  br i1 %flag, label %loop, label %end
loop:
  %again = add i32 1, 1
  br label %loop
dead:
  br label %dead
end:
  ret void
}"

named_instructions <- function(f) {
  instructions <- unname(getInstructions(f))
  setNames(instructions, vapply(instructions, getName, ""))
}

context_names <- function(...) as.vector(na.omit(vapply(mustExecute(...), getName, "")))

test_that("a context has the point, what follows and what precedes, as far as it is asked to look", {
  m <- parseIR(branching)
  i <- named_instructions(m$diamond)
  expect_identical(context_names(i$a), c("a", "c"))
  expect_identical(context_names(i$b), c("b", "c", "a"))
  expect_identical(context_names(i$d), c("d", "c", "a"))
  expect_identical(context_names(i$b, backward = FALSE), c("b", "c"))
  expect_identical(context_names(i$b, forward = FALSE), c("b", "a"))
  expect_identical(context_names(i$d, interBlock = FALSE), c("d", "c"))
  expect_identical(mustExecute(i$b, forward = FALSE, backward = FALSE), list(i$b))
  expect_identical(as(m, "character"), as(parseIR(branching), "character"))
})

test_that("an instruction in a cycle is listed once, even if it is unreachable", {
  b <- getBlocks(parseIR(branching)$spin)
  expect_identical(mustExecute(b$loop[[1]]), list(b$loop[[1]], b$loop[[2]], b$entry[[1]]))
  expect_identical(mustExecute(b$dead[[1]]), list(b$dead[[1]]))
})

test_that("a context can be searched and tested", {
  m <- parseIR(branching)
  i <- named_instructions(m$diamond)
  expect_true(findInContextOf(i$a, i$b))
  expect_false(findInContextOf(i$a, i$b, backward = FALSE))
  expect_false(findInContextOf(i$b, i$a))
  expect_false(findInContextOf(named_instructions(m$spin)$again, i$a))
  expect_true(checkForAllContext(i$a, function(x) !identical(x, i$b)))
  expect_false(checkForAllContext(i$a, function(x) if (identical(x, i$a)) FALSE else stop("went on")))
})

test_that("steps and join points cross branches, and are NULL where nothing is sure", {
  m <- parseIR(branching)
  b <- getBlocks(m$diamond)
  expect_identical(getMustBeExecutedNextInstruction(getTerminator(b$entry)), b$join[[1]])
  expect_identical(getMustBeExecutedPrevInstruction(b$join[[1]]), getTerminator(b$entry))
  expect_null(getMustBeExecutedNextInstruction(getTerminator(b$entry), interBlock = FALSE))
  expect_null(getMustBeExecutedNextInstruction(b$join[[2]]))
  expect_null(getMustBeExecutedPrevInstruction(b$entry[[1]]))
  expect_identical(findForwardJoinPoint(b$entry), b$join)
  expect_identical(findBackwardJoinPoint(b$join), b$entry)
  expect_null(findForwardJoinPoint(b$join))
  expect_null(findBackwardJoinPoint(b$entry))
  expect_null(findForwardJoinPoint(getBlocks(m$spin)$entry))
})

test_that("bad arguments and invalid IR are refused", {
  m <- parseIR(branching)
  a <- named_instructions(m$diamond)$a
  expect_refusal(mustExecute(m$unknown), "`inst` must be an Instruction")
  expect_refusal(mustExecute(a, forward = NA), "`forward`")
  expect_refusal(findForwardJoinPoint(a), "`block`")
  expect_refusal(findInContextOf(named_instructions(parseIR(branching)$diamond)$a, a), "another module")
  expect_refusal(checkForAllContext(NULL, isTRUE), "`point`")
  expect_refusal(checkForAllContext(a, TRUE), "must be a function")
  expect_refusal(checkForAllContext(a, function(x) NA), "TRUE or FALSE")
  expect_error(mustExecute(instructions_of("", "%a = add i32 %a, 1")[[1]]), class = "rllvm_verify_error")
})

test_that("contexts are those that opt prints", {
  opt <- file.path(dirname(normalizePath(Rllvm:::clang_path())), "opt")
  skip_if_not(file.exists(opt), "opt is not installed")
  code <- "void stop(void); int f(int *x, int n) { int s = 0; if (n < 0) stop();
    for (int i = 0; i < n; i++) { switch (x[i]) { case 1: s++; case 2: continue; case 3: return 0; } s += x[i]; }
    return s > 3 ? s : n; }"
  for (m in list(parseIR(branching), compileIR(text = code), compileIR(text = code, optimize = 1))) {
    file <- withr::local_tempfile(lines = as(m, "character"), fileext = ".ll")
    arguments <- c("-disable-output", "-passes=print-must-be-executed-contexts", shQuote(file))
    printed <- system2(opt, arguments, stdout = TRUE, stderr = TRUE)
    point <- cumsum(startsWith(printed, "-- Explore context of:"))
    # Metadata is numbered afresh by each printer, and a switch takes several lines.
    gist <- function(text) trimws(sub("(, !|\n| #[0-9]).*", "", text))
    listed <- startsWith(printed, "  [F: ")
    expected <- unname(split(gist(sub("^  \\[F: [^]]*\\]", "", printed[listed])), point[listed]))
    instructions <- unlist(lapply(getModuleFunctions(m), getInstructions), use.names = FALSE)
    found <- lapply(instructions, function(i) gist(vapply(mustExecute(i), as.character, "")))
    expect_gt(length(found), 10)
    expect_identical(lapply(found, unique), lapply(expected, unique))
  }
})
