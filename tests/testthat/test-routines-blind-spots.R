lending <- c(
  "void remember(SEXP); static SEXP last;",
  "SEXP lent(void) { remember(ScalarReal(1)); return R_NilValue; }",
  "SEXP kept(void) { last = ScalarReal(1); return R_NilValue; }",
  "SEXP plain(void) { return ScalarReal(1); }"
)

test_that("each place where an object is taken on trust is listed with its reason", {
  module <- c_module(lending)
  spots <- blindSpots(module)
  expect_identical(spots$routine, c("lent", "kept"))
  expect_identical(spots$reason, c("unknown-callee", "stored"))
  expect_identical(spots$line, length(c_headers) + 2:3)
  expect_identical(blindSpots(module$kept)$reason, "stored")
  expect_output(print(spots), "stored, 1 place[.].*in kept[(][)].*2 blind spots[.]")
  expect_output(print(blindSpots(module$plain)), "^0 blind spots[.]$")
})
