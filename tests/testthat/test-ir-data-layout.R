test_that("a layout gives sizes and alignments", {
  m <- Module("m")
  expect_equal(getDataLayoutString(m), "")
  expect_equal(isLittleEndian(m), .Platform$endian == "little")
  setDataLayout(m, "E-p:32:32-p1:16:16-f64:32-S64")
  layout <- getDataLayout(m)
  expect_equal(getDataLayoutString(layout), "E-p:32:32-p1:16:16-f64:32-S64")
  expect_false(isLittleEndian(layout))
  expect_equal(c(getPointerSize(layout), getStackAlignment(layout), getStackAlignment("e")), c(4, 8, 0))
  expect_equal(getPointerTypeSize(layout, pointerType(Int8Type, addrspace = 1)), 2)
  pair <- structType(list(flag = Int8Type, value = DoubleType), "pair")
  expect_equal(c(getTypeAllocSize(layout, pair), getABITypeAlignment(layout, pair)), c(12, 4))
})

test_that("offsets are named by field", {
  pair <- structType(list(flag = Int8Type, count = Int32Type), "pair")
  expect_equal(structOffsets(pair), c(flag = 0, count = 4))
  expect_equal(offsets(pair, c("a", "b")), c(a = 0, b = 4))
  expect_error(offsets(pair, "a"), class = "rllvm_argument_error")
})

test_that("a malformed layout or an unsized type is an error", {
  for (wrong in list("nonsense", NA_character_, NULL, 1)) {
    expect_error(setDataLayout(Module(), wrong), class = "rllvm_argument_error")
  }
  expect_error(getTypeAllocSize("e", VoidType), class = "rllvm_argument_error")
  expect_error(getPointerTypeSize("e", Int32Type), class = "rllvm_argument_error")
})

test_that("the layout is this machine's by default", {
  expect_identical(getDataLayoutString(), getDataLayoutString(compileIR(text = "int x;")))
})
