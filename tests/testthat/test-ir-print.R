test_that("handles print briefly", {
  m <- sample_module()
  expect_identical(capture.output(print(m, n = 1)), c(
    "<Module> <text>: 3 functions, 3 declarations, 3 globals", "  choose(n, callback)", "# ... and 2 more"
  ))
  expect_identical(capture.output(getBlocks(m$choose)$low), c(
    "<BasicBlock> low: 2 instructions", "  %said = call i32 @puts(ptr @.str)", "  br label %done"
  ))
  expect_identical(capture.output(getParameters(m$puts)), c("<ParameterList> of 1", "[[1]] <Argument> ptr %0"))
  expect_identical(capture.output(Module("m")), "<Module> m: 0 functions, 0 declarations, 0 globals")
})

test_that("printing fits the console", {
  withr::local_options(width = 30)
  lines <- capture.output(sample_module()$copy.part)
  expect_identical(max(nchar(lines)), 30L)
})

test_that("control characters in a user's text do not reach the terminal", {
  m <- compileIR(text = c(
    "#include <Rinternals.h>", '#line 1 "a\\033[31m.c"',
    'SEXP f(SEXP x) { const char *names[] = {"\\033[31m", ""}; SEXP v = PROTECT(mkNamed(VECSXP, names));',
    '  SET_VECTOR_ELT(v, 0, ScalarInteger(asInteger(getAttrib(x, install("\\033[31m"))))); UNPROTECT(1); return v; }'
  ))
  named <- Module("\033[31m")
  g <- parseIR('define void @"\\1B[31m"() { "\\1B[32m": %"\\1B[33m" = alloca i8  ret void }')[["\033[31m"]]
  shown <- capture.output(
    explainType(m$f), inferSignatures(m), inferParameters(m), named, showModule(named), llvmDump(named),
    g, getBlocks(g), stackFrame(g, level = 0), DominatorTree(g), callGraph(getModule(g)), loopAnalysis(g),
    cat(tryCatch(.llvm(g, 1), rllvm_error = conditionMessage))
  )
  expect_match(shown, "[31m` comes from", fixed = TRUE, all = FALSE)
  expect_identical(grep("\033", shown, fixed = TRUE, value = TRUE), character())
})
