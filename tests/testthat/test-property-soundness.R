test_that("what random routines really do lies within what is inferred", {
  share_known <- function(column) mean(!vapply(column, is_unknown, NA))
  for (found in check_random_routines(seed = 1, count = 120)) {
    expect_identical(found$wrong, character())

    # Neither claims nor runs may be so few that nothing could be contradicted.
    expect_identical(nrow(found$signatures), 120L)
    expect_gt(mean(vapply(found$runs, `[[`, NA, "returned")), 0.4)
    expect_gt(sum(vapply(found$runs, function(run) any(run$changed), NA)), 20)
    expect_gt(share_known(found$signatures$types), 0.6)
    for (claim in c("length", "names", "class", "elements")) expect_gt(share_known(found$signatures[[claim]]), 0.15)
    objects <- found$parameters[found$parameters$position <= 2, ]
    expect_gt(share_known(objects$accepts), 0.15)
    expect_gt(mean(objects$written %in% FALSE), 0.3)
  }
})

test_that("a test of a computed number is decided afresh in each round of a loop", {
  loop <- "SEXP f(SEXP x) { int n = 0; for (int i = 0; i < 2; i++) { if (%s > 5) n++; }
    return n == 1 ? allocVector(RAWSXP, 0) : R_NilValue; }"
  tested <- c("REAL(x)[i] * 2", "__builtin_fabs(REAL(x)[i])", "(double) INTEGER(x)[i]", "(int) -REAL(x)[i]")
  for (value in tested) expect_setequal(inferSignatures(c_module(sprintf(loop, value)))$types[[1]], c("raw", "NULL"))
})

test_that("wrapping integers, copied structs, aliases, callbacks and statics lead to no wrong claim", {
  withr::local_seed(1)
  source <- readLines(test_path("fixtures", "ordinary-routines.c"))
  names <- sub("^ROUTINE[(](\\w+).*", "\\1", grep("^ROUTINE", source, value = TRUE))
  for (found in check_claims(source, sapply(names, function(name) NULL), runs = 24)) {
    expect_identical(found$wrong, character())
    expect_setequal(found$signatures$routine, names)
    returned <- matrix(vapply(found$runs, `[[`, NA, "returned"), ncol = length(names))
    expect_identical(names[colSums(returned) == 0], character())
    expect_identical(found$signatures$routine[vapply(found$signatures$types, is_unknown, NA)], character())
  }
})
