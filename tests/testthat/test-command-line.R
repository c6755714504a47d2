rllvm <- function(...) {
  script <- system.file("bin", "rllvm", package = "Rllvm")
  output <- suppressWarnings(system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, ...)), TRUE, FALSE))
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
  expect_identical(rllvm("check", "--checks=null-return", file), list(status = 0L, text = "No findings."))
  expect_identical(rllvm("signatures", file)$status, 0L)
  expect_match(rllvm("--help")$text, "^Usage")
  mistakes <- list(NULL, "chek", c("check", "absent"), c("check", "--format"), c("signatures", "--format", "sarif"))
  for (arguments in mistakes) expect_message(expect_identical(command_line(as.character(arguments)), 2L), "^rllvm: ")
})

test_that("JSON and SARIF carry the findings", {
  skip_if_not_installed("jsonlite")
  file <- local_faulty_file()
  json <- jsonlite::fromJSON(rllvm("check", "--format", "json", file)$text)
  expect_identical(json$findings$steps[[1]]$code, c('  PROTECT(x); /* "\\ */', "  return x; }"))
  expect_identical(jsonlite::fromJSON(rllvm("signatures", "--format=json", file)$text)$signature, "f(x) -> x")

  sarif <- jsonlite::parse_json(rllvm("check", "--format", "sarif", file)$text)
  run <- sarif$runs[[1]]
  result <- run$results[[1]]
  expect_identical(sarif$version, "2.1.0")
  expect_identical(vapply(run$tool$driver$rules, `[[`, "", "id"), rs_check_names())
  expect_identical(c(result$ruleId, result$level), c("protect-imbalance", "error"))
  expect_identical(
    result$locations[[1]]$physicalLocation,
    list(artifactLocation = list(uri = "a%20b%25.c"), region = list(startLine = 4L))
  )
  expect_length(result$codeFlows[[1]]$threadFlows[[1]]$locations, 2)
})
