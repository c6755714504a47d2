test_that("each type has LLVM's text and its own class", {
  cases <- list(
    list(VoidType, "void", "Type"),
    list(LabelType, "label", "Type"),
    list(DoubleType, "double", "DoubleType"),
    list(getIntegerType(7), "i7", "IntegerType"),
    list(DoublePtrType, "ptr", "PointerType"),
    list(pointerType(Int8Type, addrspace = 3), "ptr addrspace(3)", "PointerType"),
    list(StringType, "ptr", "StringType"),
    list(REALSXPType, "ptr", "REALSXPType"),
    list(arrayType(Int16Type, 2^33), "[8589934592 x i16]", "ArrayType"),
    list(vectorType(FloatType, 4), "<4 x float>", "FixedVectorType"),
    list(structType(list(Int1Type, SEXPType), isPacked = TRUE), "<{ i1, ptr }>", "StructType"),
    list(structType(c(n = Int64Type), "box"), "%box = type { i64 }", "StructTypeWithNames"),
    list(functionType(Int32Type, StringType, varArgs = TRUE), "i32 (ptr, ...)", "FunctionType")
  )
  for (case in cases) {
    expect_identical(as(case[[1]], "character"), case[[2]])
    expect_identical(class(case[[1]])[1], case[[3]])
    expect_true(validObject(case[[1]], test = TRUE))
  }
  expect_true(is(REALSXPType, "SEXPType") && is(REALSXPType, "PointerType"))
})

test_that("equal descriptions are identical", {
  expect_identical(getIntegerType(32), Int32Type)
  expect_identical(pointerType(DoubleType), DoublePtrType)
  expect_identical(unique(list(Int8Type, Int16Type, getIntegerType(8L))), list(Int8Type, Int16Type))
  for (name in c("REAL", "REALSXP", "REALSXPType", "double")) expect_identical(getSEXPType(name), REALSXPType)
  expect_identical(getSEXPType(), SEXPType)
  expect_identical(getSEXPType("SEXP"), SEXPType)
})

test_that("a struct keeps the names of its fields", {
  fields <- list(n = Int32Type, data = DoublePtrType)
  series <- structType(fields, "series")
  expect_identical(getElementTypes(series), fields)
  expect_identical(series@names, c("n", "data"))
  expect_identical(getName(series), "series")
  expect_identical(getName(structType(fields)), NA_character_)
  expect_identical(getFields(structType(fields, withNames = FALSE)), unname(fields))
})

test_that("types print on one line", {
  expect_output(show(pointerType(DoublePtrType)), "^<PointerType> ptr to ptr to double$")
  expect_output(show(pointerType(SEXPType)), "^<PointerType> ptr to SEXP$")
  expect_output(show(structType(c(a = Int8Type))), "<StructTypeWithNames> { i8 } (a)", fixed = TRUE)
  expect_identical(format(pointerType(structType(Int8Type, "box"))), "ptr to %box")
  expect_lte(nchar(capture_output(show(structType(rep(list(DoubleType), 100))))), 80)
})

test_that("types that LLVM cannot have are refused", {
  expect_refusal(getIntegerType(0), "1 to 8388608 bits")
  expect_refusal(arrayType(VoidType, 2), "`void` cannot be")
  expect_refusal(arrayType(Int8Type, -1), "`num`")
  expect_refusal(arrayType(Int8Type, NA), "`num`")
  expect_refusal(arrayType("i8", 1), "`elType` must be a Type")
  expect_refusal(vectorType(Int8Type, 0))
  expect_refusal(vectorType(arrayType(Int8Type, 1), 2))
  expect_refusal(structType(list(Int8Type, NULL)), "elTypes\\[\\[2")
  expect_refusal(functionType(LabelType, list()))
  expect_refusal(functionType(VoidType, list(VoidType)))
  expect_refusal(getSEXPType("tibble"))
})

test_that("types and handles are not mistaken for each other", {
  expect_refusal(getBlocks(Int32Type), "not an IntegerType")
  expect_refusal(arrayType(createIntegerConstant(1L), 1), "not a ConstantInt")
  expect_error(isVoidType(unserialize(serialize(VoidType, NULL))), class = "rllvm_stale_handle_error")
})
