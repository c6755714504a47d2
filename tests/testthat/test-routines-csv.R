through_csv <- function(table) utils::read.csv(text = utils::capture.output(utils::write.csv(table, row.names = FALSE)))

test_that("write.csv() takes every table, whose columns stay lists", {
  module <- readPackage(local_faulty_package())
  for (table in list(inferSignatures(module), inferParameters(module), checkRoutines(module), blindSpots(module))) {
    expect_identical(dim(through_csv(table)), dim(table))
    expect_identical(dim(through_csv(table[0, ])), dim(table[0, ]))
    expect_identical(through_csv(as.data.frame(table)), through_csv(table))
    expect_identical(capture_output(print(as.data.frame(table))), capture_output(print.data.frame(table)))
    expect_identical(lapply(table, typeof), lapply(as.data.frame(table), typeof))
  }
  expect_match(through_csv(checkRoutines(module))$steps[1], "a.c:2: protected here")
})

test_that("no cell starts like a formula", {
  found <- inferSignatures(c_module(c(
    'SEXP f(void) { const char *names[] = {"=1+2", "a,\\"b", ""}; return mkNamed(VECSXP, names); }'
  )))
  expect_identical(through_csv(found)$names, "'=1+2, a,\"b")
  expect_identical(spreadsheet_text(c("+a", " -a", "@a", "\ta", "a=", NA)), c("'+a", "' -a", "'@a", "'\ta", "a=", NA))
})
