test_that("declared types survive bitcode and text", {
  types <- list(a = StringType, b = pointerType(structType(list(`x y` = DoublePtrType), "s")), c = INTSXPType)
  m <- getModule(Routine("f", REALSXPType, types))
  createGlobalVariable("g", m, SEXPType)
  for (copy in list(m, readBitcode(writeBitcode(m)), parseIR(showModule(m, TRUE)))) {
    expect_identical(lapply(unname(copy$f[]), getType), unname(types))
    expect_identical(getReturnType(copy$f), REALSXPType)
    expect_identical(getValueType(copy[["g"]]), SEXPType)
  }
})

test_that("a note that does not fit is ignored", {
  m <- parseIR('declare !rllvm.type !0 void @f(ptr)\n!0 = !{!"integer 8", !"pointer 0 7"}')
  expect_identical(getType(m$f[[1]]), pointerType(NULL))
})

test_that("functions, blocks and globals are added", {
  s <- simpleFunction("f", VoidType, x = DoubleType, .createLocalVars = TRUE)
  expect_identical(getAllocatedType(s$vars$x), DoubleType)
  expect_length(Block(s$fun, n = 3), 3)
  expect_identical(declareFunction(list(VoidType, DoubleType), "f", s$module), s$fun)
  expect_refusal(declareFunction(list(VoidType), "f", s$module), "already has type")
  count <- createGlobalVariable("count", s$module, Int64Type, 1, linkage = InternalLinkage, alignment = 16)
  setInitializer(count, 7L)
  expect_identical(as.character(count), "@count = internal global i64 7, align 16")
  expect_refusal(setInitializer(count, createDoubleConstant(1)), "`i64`.*`double`")
  expect_refusal(setInitializer(count, s$params$x), "constant")
  expect_identical(getValue(createGlobalVariable("text", s$module, val = "abc")), "abc")
})

test_that("a function is copied with what it needs", {
  m <- compileIR(text = c(
    "int total; static int hidden(void) { return 1; } int uses(void) { return hidden(); } int puts(const char *);",
    'int f(int n) { if (n > 9) total = puts("big"); return n < 0 ? f(-n) : n * 24; }'
  ))
  expect_length(getBlocks(copyFunction(m$f, Module())), 0)
  for (target in list(m, Module())) {
    copy <- copyFunction(m$f, target, "g", body = TRUE)
    gc()
    expect_true(verifyModule(target))
    expect_equal(evaluateFunction(copy, 5L)$value, 120)
  }
  expect_setequal(names(target), c("g", "puts", "total", ".str"))
  expect_refusal(copyFunction(m$uses, target, body = TRUE), "`hidden`")
})
