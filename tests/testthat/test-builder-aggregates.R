test_that("both parts of an overflow intrinsic's result can be read", {
  f <- built(Int32Type, x = Int32Type, y = Int32Type, function(ir, x, y) {
    pair <- ir$createCall(getIntrinsic(getModule(x), "sadd.with.overflow", Int32Type), x, y)
    ir$createSelect(ir$createExtractValue(pair, 1), -1L, ir$createExtractValue(pair, 0))
  })
  expect_identical(c(.llvm(f, 2, 3), .llvm(f, .Machine$integer.max, 1)), c(5L, -1L))
})

test_that("nested parts are reached by position or name, and keep their declared types", {
  record <- structType(list(data = DoublePtrType, pair = arrayType(DoubleType, 2)), "record")
  f <- built(DoubleType, p = DoublePtrType, function(ir, p) {
    value <- ir$createInsertValue(record, 10, list("pair", 0))
    value <- ir$createInsertValue(ir$createInsertValue(value, p, "data"), 3, c(1, 1))
    first <- ir$binOp(FMul, ir$createLoad(ir$createExtractValue(value, "data")), ir$createExtractValue(value, c(1, 0)))
    ir$binOp(FAdd, first, ir$createExtractValue(value, list("pair", 1)))
  })
  expect_identical(.llvm(f, 7), 73)
})

test_that("a shuffle picks lanes from two vectors", {
  lanes <- vectorType(Int32Type, 2)
  f <- built(VoidType, out = Int32PtrType, x = Int32Type, function(ir, out, x) {
    table <- createAggregateConstant(getModule(x), lanes, c(10, 20))
    mixed <- ir$createShuffleVector(ir$createVectorSplat(2, x), table, c(3, 0, 2))
    for (i in 0:2) ir$createStore(ir$createExtractElement(mixed, i), ir$createGEP(out, i))
    expect_match(as.character(ir$createShuffleVector(mixed, NULL, c(2, NA))), "<i32 2, i32 poison>")
    NULL
  })
  expect_identical(.llvm(f, integer(3), 5, .all = TRUE)$out, c(20L, 5L, 10L))
})

test_that("undefined values and constant aggregates can be used in a module", {
  s <- simpleFunction("f", DoubleType)
  expect_s4_class(getPoison(Int32Type), "PoisonValue")
  expect_identical(as.character(s$ir$createFreeze(getUndef(DoubleType), "v")), "  %v = freeze double undef")
  entry <- createAggregateConstant(s$module, structType(list(Int32Type, DoubleType)), list(1, 2.5))
  expect_identical(getValue(createGlobalVariable("g", s$module, entry)), list(1L, 2.5))
  expect_s4_class(s$ir$createInsertValue(getPoison(arrayType(Int8Type, 4e9)), 1, 3e9), "InsertValueInst")
})

test_that("a wrong index, mask or part is refused, and changes nothing", {
  point <- structType(list(x = DoubleType, y = Int32Type))
  s <- simpleFunction("f", VoidType, p = point, v = vectorType(FloatType, 2))
  before <- as.character(s$module)
  expect_refused(s$ir$createExtractValue(s$params$p, 2), "below 2")
  expect_refused(s$ir$createExtractValue(s$params$p, "z"), "no field called `z`")
  expect_refused(s$ir$createExtractValue(s$params$p, c(0, 0)), "too many indices")
  expect_refused(s$ir$createExtractValue(s$params$v, 0), "a struct or an array")
  expect_refused(s$ir$createInsertValue(s$params$p, s$params$v, "y"), "of type `i32`")
  expect_refused(s$ir$createShuffleVector(s$params$v, NULL, 2), "below 2")
  expect_refused(createAggregateConstant(s$module, structType(list(StringType, Int8Type)), list("a", 999)), "999")
  expect_refused(getPoison(VoidType), "void")
  expect_identical(as.character(s$module), before)
})
