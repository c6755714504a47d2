accessors <- c(
  "as.character", "blocks", "getAllUsers", "getAllUses", "getArgs", "getBlockInstructions", "getBlocks",
  "getCalledFunction", "getCases", "getClassName", "getCondition", "getContext", "getEntryBlock", "getFirstNonPHI",
  "getGlobalVariables", "getInstructionCount", "getInstructions", "getLocation", "getModule", "getModuleFunctions",
  "getName", "getNormalDest", "getNumOperands", "getNumUses", "getOpcode", "getOperands", "getParameters", "getParent",
  "getPredecessors", "getPredicate", "getSuccessors", "getTerminator", "incoming_values", "isConditional", "isEHPad",
  "isInlineAsm", "isIntrinsic", "mayThrow", "showModule", "verifyModule", "writeBitcode"
)

test_that("a handle is what new() would make, and is identical to others of its value", {
  m <- sample_module()
  expect_identical(m$choose, new("Function", ref = m$choose@ref))
  expect_identical(getModule(m$choose), m)
  all <- getInstructions(m)
  expect_identical(match(rev(getInstructions(m)), all), rev(seq_along(all)))
  expect_length(unique(c(all, getInstructions(m))), length(all))
  expect_false(identical(m$choose, sample_module()$choose))
})

test_that("a handle keeps its module, and the module's data, alive", {
  f <- sample_module()$choose
  module_source(f) <- list(package = "demo")
  gc()
  expect_identical(module_source(getEntryBlock(f)), list(package = "demo"))
})

test_that("handles survive a collection at every allocation", {
  block <- getEntryBlock(sample_module()$copy.part)
  expected <- block[]
  gctorture(TRUE)
  made <- rs_elements(block)
  gctorture(FALSE)
  expect_identical(made, expected)
})

test_that("every accessor refuses a restored or forged handle", {
  m <- sample_module()
  forged <- m$choose
  forged@ref <- getLoadedDLLs()$base[["info"]]
  for (x in list(restore(m), restore(getInstructions(m)[[1]]), forged)) {
    for (accessor in accessors) expect_error(match.fun(accessor)(x), class = "rllvm_stale_handle_error")
    expect_error(x[], class = "rllvm_stale_handle_error")
    expect_error(x == x, class = "rllvm_stale_handle_error")
    expect_identical(list(length(x), names(x)), list(0L, NULL))
    expect_output(show(x), "stale handle")
    expect_output(str(x), "stale handle")
  }
})

test_that("every accessor refuses what is not a handle", {
  for (x in list(NULL, NA, 1:2, list(1), sum, globalenv())) {
    for (accessor in accessors[-1]) expect_error(match.fun(accessor)(x), class = "rllvm_argument_error")
  }
})

test_that("every accessor answers or refuses each kind of value", {
  m <- sample_module()
  values <- c(m, m[], getBlocks(m), getInstructions(m), unlist(lapply(getInstructions(m), getOperands)))
  outcome <- function(accessor, x) tryCatch(is.list(list(accessor(x))), rllvm_argument_error = function(e) TRUE)
  for (accessor in c(setdiff(accessors, "showModule"), "format", "as.list")) {
    expect_true(all(vapply(unique(values), outcome, NA, accessor = match.fun(accessor))), label = accessor)
  }
})
