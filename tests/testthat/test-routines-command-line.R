local_faulty_file <- function(envir = parent.frame()) {
  code <- c("#include <Rinternals.h>", "SEXP f(SEXP x) {", '  PROTECT(x); /* "\\ */', "  return x; }")
  withr::local_dir(local_files(list(`a b%.c` = code), envir = envir), .local_envir = envir)
  "a b%.c"
}

test_that("the exit status tells clean from faulty from failed", {
  file <- local_faulty_file()
  expect_identical(rllvm_script("check", file)$status, 1L)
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
  run <- function(verb, format) {
    rllvm_script(verb, "--allow-incomplete", "--format", format, package, env = only)$status
  }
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
    list(
      artifactLocation = list(uri = "a%20b%25.c"),
      region = list(startLine = 4L, startColumn = 3L, endLine = 4L, endColumn = 9L)
    )
  )
  expect_length(result$codeFlows[[1]]$threadFlows[[1]]$locations, 2)
})

test_that("SARIF marks what was left out, when asked to keep it", {
  code <- replace(faulty_routines, 3, paste(faulty_routines[3], "// rllvm: ignore mutated-argument"))
  package <- local_faulty_package(code = code, fields = "Config/Rllvm/ignore: mutated-argument(h)")
  kinds <- function(...) {
    results <- jsonlite::parse_json(rllvm("check", "--format=sarif", ..., package)$text)$runs[[1]]$results
    vapply(results, function(result) c(result$suppressions[[1]]$kind, "none")[1], "")
  }
  expect_identical(kinds(), "none")
  expect_identical(kinds("--with-suppressed"), c("none", "external", "inSource"))
})

test_that("options come in any order and form, and lists add up", {
  parsed <- parse_command(c("--exclude", "a b", "check", "--exclude=c=d", "--fix", "x", "--format=csv", "--", "--y"))
  expect_identical(parsed$options, list(exclude = c("a b", "c=d"), fix = TRUE, format = "csv"))
  expect_identical(parsed$words, c("check", "x", "--y"))
})

test_that("a mistake in the options is named before anything is built", {
  mistakes <- list(
    "no option --ix" = "--ix", "takes no value" = "--fix=yes", "needs a value" = c("--output", "--fix"),
    "error or warning" = "--fail-on=note", "not a check" = "--ignore=leek", "Cannot write" = "--output=absent/file",
    "cannot be used with" = c("--fix", "--write-baseline=b"), "needs --format sarif" = "--with-suppressed",
    "one package at a time" = c("--format=html", example_package(), tempdir())
  )
  for (text in names(mistakes)) {
    expect_message(expect_identical(command_line(c("check", mistakes[[text]])), 2L), text, fixed = TRUE)
  }
  expect_message(command_line(c("signatures", "--fix")), "signatures has no option --fix")
})

test_that("the version and the checks are explained", {
  expect_identical(rllvm_script("--version"), list(status = 0L, text = paste("rllvm", packageVersion("Rllvm"))))
  expect_match(rllvm("explain", "unprotected-value")$text, "^unprotected-value [(]error[)].*This does not:.*PROTECT")
  expect_identical(sub(" .*", "", strsplit(rllvm("explain")$text, "\n")[[1]]), rs_checks()$name)
  expect_identical(rllvm("explain", "nothing")$status, 2L)
})

test_that("each command works from a folder inside the package, and writes to a file", {
  withr::local_dir(file.path(local_faulty_package(), "src"))
  expect_match(rllvm("check", "--no-cache")$text, "^a.c:2:18: error: ")
  expect_match(rllvm("parameters")$text, "g +.Call +1 +x +double +double +TRUE")
  expect_match(rllvm("registration")$text, "R_init_probe")
  expect_match(rllvm("blind-spots")$text, "0 blind spots")
  output <- withr::local_tempfile()
  expect_identical(rllvm("reference", "--output", output), list(status = 0L, text = ""))
  expect_identical(readLines(output), unclass(routineReference(".")))
})

test_that("several packages are each checked under their own settings, and one that fails does not stop the rest", {
  strict <- local_faulty_package(name = "strict")
  lax <- local_faulty_package(name = "lax", fields = "Config/Rllvm/checks: protect-imbalance")
  result <- rllvm("check", "--format=json", strict, lax)
  expect_identical(result$status, 1L)
  expect_identical(jsonlite::fromJSON(result$text)$findings$package, rep(c("strict", "lax"), c(3, 1)))
  for (format in c("text", "sarif", "github")) {
    result <- rllvm("check", "--format", format, "absent_1.0.tar.gz", lax)
    expect_identical(result$status, 2L)
    expect_match(result$text, "absent could not be checked")
    expect_match(result$text, "f() returns with 1 object", fixed = TRUE)
  }
  table <- utils::read.csv(text = rllvm("signatures", "--format=csv", strict, lax)$text)
  expect_identical(table$package, rep(c("strict", "lax"), each = 3))
  expect_match(rllvm("signatures", strict, lax)$text, "^# strict\nf[(].*\n\n# lax\n")
})

test_that("--diff changes nothing, and --fix reports what is left", {
  code <- replace(faulty_routines, 2, paste(
    "SEXP f(SEXP x) {", "    SEXP out = allocVector(REALSXP, 1);", '    SEXP names = PROTECT(mkString("a"));',
    "    REAL(out)[0] = 1;", "    setAttrib(out, R_NamesSymbol, names);", "    UNPROTECT(1);", "    return out;", "}",
    sep = "\n"
  ))
  package <- local_faulty_package(code = code)
  expect_match(rllvm("check", "--diff", package)$text, "+    UNPROTECT(2);", fixed = TRUE)
  expect_identical(checkRoutines(package)$routine, c("f", "g", "h"))
  left <- rllvm_script("check", "--fix", "--format=json", "--fail-on=error", package)
  expect_identical(left$status, 0L)
  expect_identical(jsonlite::fromJSON(left$text)$findings$routine, c("g", "h"))
})

test_that("--format html writes one page", {
  page <- withr::local_tempfile()
  expect_identical(rllvm("check", "--format=html", "--output", page, local_faulty_package())$status, 1L)
  expect_match(paste(readLines(page), collapse = "\n"), "^<!doctype html>.*protect-imbalance", ignore.case = TRUE)
})
