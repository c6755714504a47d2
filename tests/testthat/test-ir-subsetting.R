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

test_that("a long block lists all its instructions in order, whenever R collects", {
  values <- paste0("v", 1:130)
  module <- parseIR(paste(collapse = "\n", c(
    "define void @f(i32 %x) {", sprintf("%%%s = add i32 %%x, 1", values), "ret void }"
  )))
  block <- getEntryBlock(module$f)
  withr::defer(gctorture2(0))
  gctorture2(20)
  instructions <- block[]
  gctorture2(0)
  expect_identical(vapply(instructions, getName, "")[seq_along(values)], values)
  expect_identical(instructions[[131]], getTerminator(block))
})

test_that("Rcpp's modules, whose class has the same name, keep their own behaviour", {
  skip_if_not_installed("Rcpp")
  theirs <- Rcpp::Module("theirs")
  expect_identical(theirs[["moduleName"]], "theirs")
  expect_true("moduleName" %in% names(theirs))
  expect_length(theirs, 1L)
  theirs[["note"]] <- 1
  theirs$other <- 2
  expect_identical(c(theirs[["note"]], theirs[["other"]]), c(1, 2))
  expect_named(parseIR("declare void @f()"), "f")
})

test_that("assigning to a module adds a variable, or changes its initial value", {
  m <- Module()
  m[["on"]] <- TRUE
  m[["count"]] <- 7L
  m$rate <- 0.25
  m[["label"]] <- "text"
  m[["wide"]] <- createIntegerConstant(5, type = Int64Type)
  types <- vapply(m[], function(x) as.character(getValueType(x)), "")
  expect_identical(types, c(on = "i1", count = "i32", rate = "double", label = "[5 x i8]", wide = "i64"))
  count <- m$count
  m[["count"]] <- 9
  expect_identical(m$count, count)
  expect_identical(getValue(count), 9L)
  expect_true(verifyModule(m))
})

test_that("assigning a type or a function declares one", {
  m <- Module()
  m[["table"]] <- arrayType(DoubleType, 4)
  m$half <- parseIR("define double @f(double %x) { ret double %x }")$f
  expect_null(getInitializer(m$table))
  expect_identical(getValueType(m$table), arrayType(DoubleType, 4))
  expect_identical(getValueType(m$half), functionType(DoubleType, DoubleType))
  expect_length(getBlocks(m$half), 0L)
})

test_that("an assignment that cannot be made changes nothing", {
  m <- parseIR("@g = global i32 1\ndeclare void @f(ptr %p)")
  f <- m$f
  before <- as.character(m)
  for (bad in list(NULL, 1.5, "text", Int32Type, f, list(1), sum)) expect_refusal(m[["g"]] <- bad)
  for (bad in list(NULL, 1:2, VoidType, list(1), sum, m)) expect_refusal(m[["new"]] <- bad)
  for (name in list("", NA_character_, c("a", "b"), 1)) expect_refusal(m[[name]] <- 1)
  expect_refusal(m$f <- 1, "already has a Function")
  expect_refusal(f[[1]] <- 1, "cannot be replaced")
  expect_identical(as.character(m), before)
})

test_that("a subscript can ask for a variable's value in an engine", {
  m <- parseIR("@g = global i32 1\ndefine void @set(i32 %x) { store i32 %x, ptr @g ret void }")
  engine <- ExecutionEngine(m)
  .llvm(m$set, 5, .ee = engine)
  expect_identical(c(m[["g", value = TRUE]], m[["g", ee = engine]]), c(1L, 5L))
  expect_identical(m[["g", value = FALSE, ee = engine]], m$g)
  expect_null(m[["absent", value = TRUE]])
  m[["g"]] <- 2L
  expect_identical(m[["g", value = TRUE]], 2L)
  expect_refusal(m[["g", value = NA]])
})
