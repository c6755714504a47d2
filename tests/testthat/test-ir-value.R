test_that("a value leads to what encloses it", {
  m <- sample_module()
  entry <- getEntryBlock(m$choose)
  expect_identical(lapply(list(entry[[1]], entry, m$choose$n, m$choose), getParent), list(entry, m$choose, m$choose, m))
  expect_identical(lapply(c("BasicBlock", "Function", "Module"), as, object = entry[[1]]), list(entry, m$choose, m))
  expect_identical(as(m$choose, "Module"), m)
  expect_error(as(m$count, "Function"), class = "rllvm_argument_error")
  expect_identical(as(entry[[1]], "character"), "  %small = icmp slt i32 %n, 7")
  expect_true(isa(entry[[1]], "CmpInst") && isa(1, "numeric"))
})

test_that("any bytes in a name are safe", {
  expect_identical(names(parseIR('declare void @"caf\\C3\\A9"() declare void @"\\FF"()')), c("caf\u00e9", "\\FF"))
})

test_that("== compares identity", {
  m <- sample_module()
  expect_identical(getParameters(m$choose) == m$choose$n, c(TRUE, FALSE))
  expect_true(m == getModule(m$puts) && m != m$puts && m != sample_module())
  expect_error(m == 1, class = "rllvm_argument_error")
})

test_that("uses are found, also of constants", {
  m <- sample_module()
  uses <- getAllUses(m$choose$n)
  expect_setequal(sapply(getAllUsers(uses = uses), class), c("ICmpInst", "SwitchInst", "PHINode"))
  for (use in uses) expect_identical(getUser(use)[[use@operand]], m$choose$n)
  seven <- getEntryBlock(m$choose)[[1]][[2]]
  expect_setequal(sapply(getAllUsers(seven), class), c("ICmpInst", "GlobalVariable"))
  expect_identical(getNumUses(m$guarded), 0L)
})

test_that("isa() takes its own argument names and base R's", {
  f <- parseIR("declare void @f()")$f
  expect_true(isa(obj = f, classname = "Constant") && isa(classname = "Constant", f) && isa(obj = f, "Constant"))
  expect_true(isa(x = f, what = "Constant") && isa(what = "Constant", f) && isa(x = f, "Constant"))
  expect_false(isa(x = f, "Instruction"))
  expect_true(isa(f, getClass("Constant")))
  for (what in list("numeric", c("POSIXct", "POSIXt"), character(), NA)) {
    for (x in list(1, Sys.time())) expect_identical(isa(x, what), base::isa(x, what))
  }
  expect_refusal(isa(f, NA))
})
