rllvm <- function(..., env = character()) {
  script <- system.file("bin", "rllvm", package = "Rllvm")
  rscript <- file.path(R.home("bin"), "Rscript")
  output <- suppressWarnings(system2(rscript, shQuote(c(script, ...)), TRUE, FALSE, env = env))
  list(status = max(0L, attr(output, "status")), text = paste(output, collapse = "\n"))
}

local_faulty_file <- function(envir = parent.frame()) {
  code <- c("#include <Rinternals.h>", "SEXP f(SEXP x) {", '  PROTECT(x); /* "\\ */', "  return x; }")
  withr::local_dir(local_files(list(`a b%.c` = code), envir = envir), .local_envir = envir)
  "a b%.c"
}

test_that("the exit status tells clean from faulty from failed", {
  file <- local_faulty_file()
  expect_identical(rllvm("check", file)$status, 1L)
  clean <- list(status = 0L, text = "No findings. 1 function checked, 0 not.")
  expect_identical(rllvm("check", "--checks=null-return", file), clean)
  expect_identical(rllvm("check", "--checks=", file), list(status = 2L, text = ""))
  expect_identical(rllvm("signatures", file)$status, 0L)
  expect_match(rllvm("--help")$text, "^Usage")
  mistakes <- list(NULL, "chek", c("check", "absent"), c("check", "--format"), c("signatures", "--format", "sarif"))
  for (arguments in mistakes) expect_message(expect_identical(command_line(as.character(arguments)), 2L), "^rllvm: ")
})

test_that("a package that was not all read is never clean, and its findings are still given", {
  faulty <- c("#include <Rinternals.h>", "SEXP f(SEXP x) { return PROTECT(x); }")
  result <- rllvm("check", local_source_package(`src/f.c` = faulty, `src/broken.c` = "int broken( {"))
  expect_identical(result$status, 2L)
  expect_match(result$text, "protect-imbalance.*\nIncomplete: 1 file could not be read. 1 finding in the rest. 1 fun")

  package <- local_source_package(`src/f.c` = "int f;", `R/broken.R` = "f <- function( {")
  succeeded <- function(...) {
    log <- jsonlite::parse_json(rllvm("check", "--format=sarif", ..., package)$text)
    log$runs[[1]]$invocations[[1]]$executionSuccessful
  }
  expect_identical(c(succeeded(), succeeded("--allow-incomplete")), c(FALSE, TRUE))
  accepted <- rllvm("check", "--allow-incomplete", package)
  expect_identical(accepted$status, 0L)
  expect_no_match(accepted$text, "No findings")
  expect_identical(rllvm("signatures", package)$status, 2L)
})

test_that("every format needs only the declared dependencies", {
  library <- withr::local_tempdir()
  needed <- c("Rllvm", tools::package_dependencies("Rllvm", utils::installed.packages(), recursive = TRUE)[[1]])
  file.symlink(find.package(setdiff(needed, list.files(.Library))), library)
  only <- paste0(c("R_LIBS=", "R_LIBS_SITE=", "R_LIBS_USER="), shQuote(library))
  package <- local_source_package(
    `src/f.c` = c("#include <Rinternals.h>", "SEXP f(SEXP x) { return PROTECT(x); }"), `src/broken.c` = "int broken( {",
    `src/g.f` = c("      subroutine g(n)", "      n = 1", "      end")
  )
  run <- function(verb, format) rllvm(verb, "--allow-incomplete", "--format", format, package, env = only)$status
  expect_identical(unname(mapply(run, "check", c("text", "json", "sarif"))), rep(1L, 3))
  expect_identical(unname(mapply(run, "signatures", c("text", "json"))), rep(0L, 2))
})

test_that("JSON and SARIF carry the findings", {
  file <- local_faulty_file()
  json <- jsonlite::fromJSON(rllvm("check", "--format", "json", file)$text)
  expect_identical(json$findings$steps[[1]]$code, c('  PROTECT(x); /* "\\ */', "  return x; }"))
  expect_identical(jsonlite::fromJSON(rllvm("signatures", "--format=json", file)$text)$signature, "f(x) -> x")

  sarif <- jsonlite::parse_json(rllvm("check", "--format", "sarif", file)$text)
  run <- sarif$runs[[1]]
  result <- run$results[[1]]
  expect_identical(sarif$version, "2.1.0")
  expect_identical(vapply(run$tool$driver$rules, `[[`, "", "id"), rs_checks()$name)
  expect_identical(c(result$ruleId, result$level), c("protect-imbalance", "error"))
  expect_identical(
    result$locations[[1]]$physicalLocation,
    list(artifactLocation = list(uri = "a%20b%25.c"), region = list(startLine = 4L, startColumn = 3L, endColumn = 9L))
  )
  expect_length(result$codeFlows[[1]]$threadFlows[[1]]$locations, 2)
})
