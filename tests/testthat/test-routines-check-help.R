checks <- list2DF(Rllvm:::rs_checks())

# A line `// file: PATH` starts another file of a package.
example_findings <- function(code) {
  lines <- c("// file: src/example.c", strsplit(code, "\n")[[1]])
  starts <- startsWith(lines, "// file: ")
  files <- split(lines[!starts], sub("// file: ", "", lines[starts])[cumsum(starts)[!starts]])
  if (identical(names(files), "src/example.c")) return(checkRoutines(compileIR(text = c(c_headers, files[[1]]))))
  is_c <- grepl("[.]c(pp)?$", names(files))
  files[is_c] <- lapply(files[is_c], function(lines) c(c_headers, lines))
  checkRoutines(do.call(local_source_package, c(files, name = "example", NAMESPACE = "useDynLib(example)")))
}

# The Rust tests compare the marks of a fixture that is one file.
marked_lines <- function(name) {
  withr::local_dir(test_path("fixtures", "checks"))
  marks <- function(file) sprintf("%s %d", file, grep(sprintf("(#|/[*]) %s( [*]/)?$", name), readLines(file)))
  unlist(lapply(list.files(name, recursive = TRUE, full.names = TRUE), marks))
}

for (row in seq_len(nrow(checks))) {
  check <- checks[row, ]

  test_that(paste(check$name, "finds its faulty example, and nothing in its correct one"), {
    expect_identical(example_findings(check$faulty)$check, check$name)
    expect_identical(example_findings(check$correct)$message, character())
  })

  test_that(paste(check$name, "prints the findings of its fixture"), {
    is_package <- dir.exists(test_path("fixtures", "checks", check$name))
    found <- withr::with_dir(test_path("fixtures", "checks"), checkRoutines(paste0(check$name, if (!is_package) ".c")))
    if (is_package) expect_setequal(paste(found$file, found$line), marked_lines(check$name))
    skip_if(llvmVersion()[[1]] < 22, "an older clang gives a macro's column to its arguments")
    expect_snapshot_output(print(found))
  })
}
