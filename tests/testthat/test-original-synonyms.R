test_that("each synonym is exported, and is the function that it stands for", {
  for (name in names(original_synonyms)) {
    expect_identical(getExportedValue("Rllvm", name), getExportedValue("Rllvm", original_synonyms[[name]]))
  }
})
