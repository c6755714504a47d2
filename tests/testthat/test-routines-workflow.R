written_workflow <- function(path, ...) readLines(suppressMessages(writeWorkflow(path, "some/where@v1", ...)))

test_that("a workflow is written once, and kept out of the build", {
  root <- local_source_package(.Rbuildignore = charToRaw("^notes$"))
  dir.create(file.path(root, ".git"))
  lines <- written_workflow(root)
  expect_true(all(c("- uses: some/where@v1", 'path: "."') %in% trimws(lines)))
  expect_false(any(grepl("sarif|: write", lines)))
  expect_error(written_workflow(root), class = "rllvm_file_error")
  lines <- written_workflow(root, codeScanning = TRUE, overwrite = TRUE)
  expect_true(all(c("actions: read", "security-events: write", "sarif_file: rllvm.sarif") %in% trimws(lines)))
  expect_identical(readLines(file.path(root, ".Rbuildignore")), c("^notes$", "^\\.github$"))
})

test_that("the workflow of a package in a subfolder goes at the top of the repository", {
  top <- local_files(list(.git = "", `r/my: pkg/DESCRIPTION` = "Package: probe"))
  expect_true('path: "r/my: pkg"' %in% trimws(written_workflow(file.path(top, "r", "my: pkg"))))
  expect_true(file.exists(file.path(top, ".github", "workflows", "rllvm.yaml")))
  expect_error(written_workflow(top), class = "rllvm_package_error")
})

test_that("the action is the installed commit, or must be given", {
  from_github <- list(RemoteHost = "api.github.com", RemoteUsername = "a", RemoteRepo = "b", RemoteSha = "123")
  expect_identical(installed_action(from_github), "a/b@123")
  expect_identical(installed_action(list(RemoteUrl = "git@github.com:a/b.git", RemoteSha = "123")), "a/b@123")
  for (description in list(list(), list(RemoteUrl = "https://git.example/a/b", RemoteSha = "123"))) {
    expect_error(installed_action(description), class = "rllvm_argument_error")
  }
  for (action in c("a/b", "a/b@c\n", "a/b@c d")) {
    expect_error(writeWorkflow(local_source_package(), action), class = "rllvm_argument_error")
  }
})
