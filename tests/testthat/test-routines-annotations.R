test_that("an annotation is one line, with its file named from the repository's root", {
  package <- local_faulty_package(name = "a,b:c%", `R/broken.R` = "f <- function( {")
  withr::local_envvar(GITHUB_WORKSPACE = dirname(package))
  withr::local_dir(file.path(package, "src"))
  lines <- strsplit(rllvm("check", "--format", "github")$text, "\n")[[1]]
  expect_length(lines, 5)
  expect_match(
    lines[1], "^::error file=a%2Cb%3Ac%25/src/a.c,line=2,col=18,endColumn=24,title=protect-imbalance::f.*%0Aa.c:2: prot"
  )
  expect_match(lines[2], "^::warning ")
  expect_match(lines[4], "^::error file=[^,]*/R/broken.R,title=Rllvm::.* was not analysed")
})

test_that("a finding in a file has a source marker", {
  package <- local_faulty_package()
  markers <- source_markers(checkRoutines(package))
  expect_identical(vapply(markers, `[[`, "", "type"), c("error", "warning", "warning"))
  expect_identical(markers[[1]][2:4], list(file = file.path(package, "src", "a.c"), line = 2L, column = 18L))
  expect_length(source_markers(checkRoutines(c_module(faulty_routines[2]))), 0)
})
