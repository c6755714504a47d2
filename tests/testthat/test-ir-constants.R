value_of <- function(constant, ...) getValue(global_of(paste("global", constant), ...))

test_that("integers are exact at every width", {
  expect_identical(value_of("i1 true"), 1L)
  expect_identical(value_of("i8 -1"), -1L)
  expect_identical(value_of("i64 2147483647"), 2147483647L)
  expect_identical(value_of("i32 -2147483648"), -2147483648)
  expect_identical(value_of("i64 4294967296"), 4294967296)
  expect_identical(value_of("i64 9007199254740992"), 2^53)
  expect_identical(value_of("i64 9007199254740993"), "9007199254740993")
  expect_identical(value_of("i64 -9223372036854775808"), "-9223372036854775808")
  expect_identical(value_of("i128 -5"), -5L)
  expect_identical(value_of("i128 18446744073709551616"), "18446744073709551616")
})

test_that("floats, null and undefined values read as R's own", {
  expect_identical(value_of("float 1.5"), 1.5)
  expect_identical(value_of("double 2.0"), 2)
  expect_identical(value_of("x86_fp80 0xK3FFF8000000000000000"), 1)
  expect_null(value_of("ptr null"))
  expect_identical(value_of("i32 poison"), NA_integer_)
})

test_that("only bytes that end in NULs are text", {
  expect_identical(value_of('[6 x i8] c"caf\\C3\\A9\\00"'), "caf\u00e9")
  expect_identical(value_of('[4 x i8] c"a\\00\\00\\00"'), "a")
  expect_identical(value_of("[1 x i8] zeroinitializer"), "")
  expect_identical(value_of("ptr @s", '@s = constant [2 x i8] c"x\\00"'), "x")
  expect_identical(charToRaw(value_of('[2 x i8] c"\\E9\\00"')), as.raw(0xe9))
  expect_identical(value_of('[4 x i8] c"a\\00b\\00"'), c(97L, 0L, 98L, 0L))
  expect_identical(getAsCString(createStringConstant("100%s")), "100%s")
  expect_refusal(getAsCString(global_of('constant [2 x i8] c"ab"')))
})

test_that("aggregates become vectors and lists", {
  expect_identical(value_of("[2 x i64] [i64 1, i64 4294967296]"), c(1, 2^32))
  expect_identical(value_of("<2 x double> <double 0.5, double undef>"), c(0.5, NA))
  expect_identical(value_of("[2 x [1 x i16]] zeroinitializer"), list(0L, 0L))
  table <- global_of(
    "constant [2 x { ptr, ptr }] [{ ptr, ptr } { ptr @s, ptr @f }, { ptr, ptr } zeroinitializer]",
    '@s = constant [2 x i8] c"f\\00"', "declare void @f()"
  )
  expect_identical(getValue(table), list(list("f", as(table, "Module")$f), list(NULL, NULL)))
  itself <- global_of("constant ptr @g")
  expect_identical(getValue(itself), itself)
})

test_that("what has no value, or too large a one, is refused", {
  expect_refusal(getValue(global_of("external global i32")), "defined elsewhere")
  expect_null(getInitializer(global_of("external global i32")))
  expect_refusal(getValue(instructions_of("")[[1]]), "must be a Constant")
  expect_refusal(getValue(NULL))
  expect_error(getValue(getTrue()[[1]]), class = "rllvm_index_error")
  expect_refusal(value_of("[4000000000 x double] zeroinitializer"), "more than 10000000 elements")
})

test_that("other packages can extend getValue()", {
  home <- new.env()
  setMethod("getValue", "LoadInst", function(x, ...) getValue(x[[1]]), where = home)
  withr::defer(removeMethod("getValue", "LoadInst", where = home))
  m <- parseIR("@g = global i32 7 define i32 @f() { %v = load i32, ptr @g ret i32 %v }")
  expect_identical(getValue(getInstructions(m$f)[[1]]), 7L)
})

test_that("constants take the type that suits them", {
  made <- list(
    "i32 14" = createIntegerConstant(14),
    "i64 4294967296" = createIntegerConstant(2^32),
    "i64 9223372036854775807" = createIntegerConstant("9223372036854775807"),
    "i8 -56" = createIntegerConstant(200L, type = Int8Type),
    "i16 3" = createIntegerConstant(3L, getGlobalContext(), bitwidth = 16),
    "i32 -2147483648" = createIntegerConstant(NA_integer_),
    "i1 true" = getTrue(), "i1 false" = getFalse(), "i1 true" = createConstant(val = TRUE),
    "float 2.000000e+00" = createFloatingPointConstant(2L, type = FloatType),
    "double 1.500000e+00" = makeConstant(NULL, 1.5),
    "i64 2" = createConstant(NULL, 2, Int64Type),
    "ptr null" = getNULLPointer(SEXPType), "ptr null" = createConstant(NULL, NULL, DoublePtrType),
    '[2 x i8] c"a\\00"' = createConstant(val = "a"),
    '[3 x i8] c"a\\00\\00"' = createStringConstant("a", type = arrayType(Int8Type, 3)),
    "%s zeroinitializer" = constantAggregateZero(structType(Int8Type, "s")),
    "%s zeroinitializer" = constantAggregateZero(structType(Int16Type, "s"))
  )
  gc()
  expect_identical(unname(vapply(made, as, "", "character")), names(made))
  expect_identical(createIntegerConstant(1L), createConstant(val = 1L))
  expect_true(identical(getValue(createDoubleConstant(NA_real_)), NA_real_))
  expect_true(isZeroValue(createDoubleConstant(-0)) && !isZeroValue(getTrue()))
})

test_that("integers survive the round trip", {
  withr::local_seed(1)
  numbers <- round(runif(200, -1, 1) * 2^sample(0:53, 200, replace = TRUE))
  expect_identical(vapply(numbers, function(n) as.double(getValue(createIntegerConstant(n))), 0), numbers)
})

test_that("a value that its type cannot hold is refused", {
  expect_refusal(createIntegerConstant(256, type = Int8Type), "`i8` cannot hold 256")
  expect_refusal(createIntegerConstant(-129, type = Int8Type))
  expect_refusal(createIntegerConstant(1, type = DoubleType), "integer type")
  for (bad in list(1.5, Inf, NA, NA_real_, NULL, 1:2, integer(), "12abc", "", list(1))) {
    expect_refusal(createIntegerConstant(bad))
  }
  for (bad in list("1", NULL, c(1, 2))) expect_refusal(createDoubleConstant(bad))
  expect_refusal(createDoubleConstant(1, type = VoidType))
  expect_refusal(createLogicalConstant(NA))
  expect_refusal(createStringConstant("long", type = arrayType(Int8Type, 2)))
  expect_refusal(createStringConstant(NA_character_))
  expect_refusal(getNULLPointer(Int32Type))
  expect_refusal(constantAggregateZero(VoidType))
})
