test_that("the installed command runs without the library's variables, and can be written again", {
  directory <- file.path(withr::local_tempdir(), "my bin")
  expect_message(script <- installCommandLine(directory), "export PATH=")
  withr::local_path(directory)
  expect_message(installCommandLine(directory), "rllvm[.]\n$")
  expect_match(system2("rllvm", "--version", stdout = TRUE, env = "R_LIBS="), "^rllvm [0-9]")
})

test_that("a link to the program is replaced, and another program is not", {
  directory <- withr::local_tempdir()
  program <- system.file("bin", "rllvm", package = "Rllvm")
  before <- readLines(program)
  file.symlink(program, directory)
  script <- suppressMessages(installCommandLine(directory))
  expect_identical(list(Sys.readlink(script), readLines(program)), list("", before))
  writeLines("#!/bin/sh", script)
  expect_error(installCommandLine(directory), "other program", class = "rllvm_file_error")
})
