test_that("a module is a list of globals, then functions", {
  m <- sample_module()
  expect_identical(names(m)[1:4], c("count", ".str", "table", "puts"))
  expect_identical(names(as.list(m)), names(m))
  expect_null(m$cho)
  expect_s4_class(m[["count"]], "GlobalVariable")
  expect_identical(m[c("puts", "nope")], list(puts = m[[4]], nope = NULL))
  expect_identical(utils::.DollarNames(m, "^co"), c("count", "copy.part"))
})

test_that("a function is a list of parameters", {
  f <- sample_module()$choose
  expect_identical(f[[2]], f$callback)
  expect_identical(sapply(f, getName), c(n = "n", callback = "callback"))
  expect_null(f$call)
})

test_that("a block is an unnamed list of instructions", {
  m <- sample_module()
  b <- getEntryBlock(m$copy.part)
  expect_identical(sapply(b, class), c("LoadInst", "StoreInst", "MemCpyInst", "CallInst", "ReturnInst"))
  expect_identical(b[-1], b[2:5])
  expect_identical(b[c(TRUE, FALSE)], b[c(1, 3, 5)])
  expect_identical(b[["%3"]], b[[1]])
  entry <- getEntryBlock(m$choose)
  expect_identical(entry[["%small"]], entry$small)
  expect_identical(names_of(entry[[2]][]), c("small", "high", "low"))
})

test_that("a bad subscript is an error", {
  b <- getEntryBlock(sample_module()$choose)
  for (i in list(3, 0, -1, "%nope")) expect_error(b[[i]], class = "rllvm_index_error")
  for (i in list(3, -3, Inf, rep(TRUE, 3))) expect_error(b[i], class = "rllvm_index_error")
  for (i in list(NA, NULL, 1:2, 1.5, list())) expect_error(b[[i]], class = "rllvm_argument_error")
  for (i in list(NA, c(-1, 2), list(1))) expect_error(b[i], class = "rllvm_argument_error")
})

test_that("Rcpp's modules, whose class has the same name, keep their own behaviour", {
  skip_if_not_installed("Rcpp")
  theirs <- Rcpp::Module("theirs")
  expect_identical(theirs[["moduleName"]], "theirs")
  expect_true("moduleName" %in% names(theirs))
  expect_length(theirs, 1L)
  expect_named(parseIR("declare void @f()"), "f")
})
