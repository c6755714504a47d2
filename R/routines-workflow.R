#' Check a package on GitHub
#'
#' Writes `.github/workflows/rllvm.yaml`, which runs Rllvm's GitHub Action on each push and pull request. Findings
#' annotate the changed lines and fail the job, and the page of [reportPage()] is kept as an artifact.
#' `vignette("continuous-integration")` lists the action's inputs.
#'
#' The file goes at the top of the Git repository that holds the package, or in the package if there is none. When that
#' is the package's own directory, `.github` is added to `.Rbuildignore`.
#'
#' @param path A package's source directory.
#' @param action Where Rllvm is on GitHub, as `"OWNER/REPOSITORY@REF"`. `REF` is a commit, tag or branch. `NULL` is the
#'   commit that you installed, which remotes and pak record in `DESCRIPTION` when they install from GitHub.
#' @param codeScanning Whether to send the findings to GitHub's code scanning too. A private repository must have that
#'   turned on.
#' @param overwrite Whether to replace a workflow that is already there.
#' @return The path of the workflow, invisibly.
#' @family routines
#' @examples
#' folder <- tempfile()
#' dir.create(folder)
#' file.copy(system.file("extdata", "runs", package = "Rllvm"), folder, recursive = TRUE)
#' workflow <- writeWorkflow(file.path(folder, "runs"), "OWNER/REPOSITORY@REF")
#' writeLines(readLines(workflow))
#' @export
writeWorkflow <- function(path = ".", action = NULL, codeScanning = FALSE, overwrite = FALSE) {
  validate_string(path, "path")
  validate_boolean(codeScanning)
  validate_boolean(overwrite)
  if (is.null(action)) action <- installed_action(utils::packageDescription("Rllvm"))
  validate_string(action, "action")
  if (!bytes_match(action, "^[\\w.-]+/[\\w./-]+@[\\w./+-]+\\z", perl = TRUE)) {
    rllvm_abort("argument", "`action` must have the form OWNER/REPOSITORY@REF, not '", action, "'.")
  }
  path <- expand_path(path)
  if (!file.exists(join_path(path, "DESCRIPTION"))) {
    rllvm_abort("package", "'", path, "' is not the source of an R package: it has no DESCRIPTION.")
  }
  package <- unmarked(normalizePath(path))
  folders <- enclosing_folders(package)
  top <- c(folders[file.exists(join_path(folders, ".git"))], package)[1]
  file <- join_path(top, ".github/workflows/rllvm.yaml")
  if (file.exists(file) && !overwrite) {
    rllvm_abort("file", "'", file, "' exists. Give `overwrite = TRUE` to replace it.")
  }

  dir.create(dirname(file), showWarnings = FALSE, recursive = TRUE)
  save_lines(workflow_lines(action, if (top == package) "." else relative_path(package, top), codeScanning), file)
  if (top == package) ignore_in_build(package, ".github")
  message("Wrote ", printable(file), ". Commit it to start the checks.")
  invisible(file)
}

installed_action <- function(description) {
  urls <- c(
    if (identical(description$RemoteHost, "api.github.com")) {
      paste0("github.com/", description$RemoteUsername, "/", description$RemoteRepo)
    },
    description$RemoteUrl
  )
  found <- regmatches(urls, regexpr("(^|[/@])github[.]com[/:]\\K[\\w.-]+/[\\w.-]+", urls, perl = TRUE))
  if (length(found) == 0L || is.null(description$RemoteSha)) {
    rllvm_abort(
      "argument", "This Rllvm does not record a commit on GitHub. ",
      "Say where it is there, as `action = \"OWNER/REPOSITORY@REF\"`."
    )
  }
  paste0(sub("[.]git$", "", found[1]), "@", description$RemoteSha)
}

workflow_lines <- function(action, path, code_scanning) {
  lines <- read_lines(system.file("workflows", "rllvm.yaml", package = "Rllvm"))
  marker <- " # code scanning"
  lines <- sub(marker, "", lines[code_scanning | !endsWith(lines, marker)], fixed = TRUE)
  # A string of JSON is one of YAML too.
  values <- c(ACTION = action, PATH = jsonlite::toJSON(as_text(path), auto_unbox = TRUE))
  slot <- match(sub(".*: ", "", lines), names(values))
  ifelse(is.na(slot), lines, paste0(sub(": .*", ": ", lines), values[slot]))
}

ignore_in_build <- function(package, name) {
  file <- join_path(package, ".Rbuildignore")
  patterns <- if (file.exists(file)) read_lines(file)
  pattern <- utils::glob2rx(name)
  if (!pattern %in% patterns) save_lines(c(patterns, pattern), file)
}
