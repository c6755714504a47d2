test_that("every class has its ancestors and descendants after loading", {
  expect_identical(
    is(new("LoadInst")), c("LoadInst", "UnaryInstruction", "Instruction", "User", "Value", "RC++Reference")
  )
  expect_identical(getClass("LoadInst")@contains$User@distance, 3)
  expect_setequal(names(getClass("Value")@subclasses), unlist(value_classes))
})

test_that("a handle can be cast to a distant ancestor", {
  load <- getInstructions(sample_module()$copy.part)[[1]]
  expect_identical(as(load, "User"), new("User", ref = load@ref))
})
