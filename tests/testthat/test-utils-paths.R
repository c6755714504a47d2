accented <- from_bytes("caf", c(0xc3, 0xa9))
latin1 <- from_bytes("caf", 0xe9)
odd_name <- paste(accented, "\"q\" it's $HOME `id` ~ {x} 100%")
odd_uri <- "caf%C3%A9%20%22q%22%20it%27s%20%24HOME%20%60id%60%20~%20%7Bx%7D%20100%25"
faulty <- c("#include <Rinternals.h>", paste("SEXP f(SEXP x) { //", latin1), "  PROTECT(x);", "  return x; }")

# Later versions of R cannot build a file whose name is not UTF-8, or start with a space in TMPDIR.
is_lenient_r <- getRversion() < "4.3"

as_saved_on_windows <- function(...) utils::head(with_bom_and_crlf(...), -2L)

# The one fault of `faulty`, in `file`, as a table, as JSON and as SARIF.
expect_fault_in <- function(found, file, uri) {
  expect_identical(lapply(found$file, charToRaw), list(charToRaw(file)))
  expect_identical(found$steps[[1]]$code, faulty[3:4])
  expect_output(print(found), "PROTECT(x);", fixed = TRUE)
  json <- function(data, unbox) {
    jsonlite::parse_json(as_text(paste(utils::capture.output(write_json(data, unbox)), collapse = "")))
  }
  expect_identical(json(findings_as_data(found), FALSE)$findings[[1]]$file, as_text(file))
  location <- json(sarif_log(found), TRUE)$runs[[1]]$results[[1]]$locations[[1]]
  expect_identical(location$physicalLocation$artifactLocation$uri, uri)
}

test_that("a package with odd names and encodings reads the same in every locale", {
  skip_if_not_installed("jsonlite")
  files <- list(
    DESCRIPTION = as_saved_on_windows("Package: probe", paste("Author:", latin1), "Version: 1.0"),
    NAMESPACE = as_saved_on_windows(paste("#", latin1), "useDynLib(probe)"),
    "R/a.R" = as_saved_on_windows(paste("#", latin1), 'g <- function(x) .Call("f", x)'),
    "src/Makevars" = as_saved_on_windows(paste("#", latin1), "include flags.mk"),
    "src/flags.mk" = as_saved_on_windows("PKG_CPPFLAGS = \\", " -include h.h"),
    "src/h.h" = as_saved_on_windows(paste("//", latin1), "#define ONE \\", "1")
  )
  source <- paste0("src/", accented, ".c")
  files[[source]] <- as_saved_on_windows(faulty)
  withr::local_dir(dirname(local_files(files, odd_name)))
  tarball <- paste0(odd_name, ".tar.gz")
  system(shell_words(c("tar", "-czf", tarball, odd_name)))
  in_each_locale(function() {
    expect_fault_in(checkRoutines(odd_name), join_path(odd_name, source), paste0(odd_uri, "/src/caf%C3%A9.c"))
    expect_fault_in(checkRoutines(tarball), source, "src/caf%C3%A9.c")
  })
})

test_that("a file's name need not be valid in the locale", {
  skip_if_not(is_lenient_r, "R itself cannot build such a file")
  skip_if_not_installed("jsonlite")
  withr::local_dir(local_source_package("src/a.c" = "int a;"))
  file <- paste0("src/", latin1, ".c")
  skip_if_not(suppressWarnings(file.create(file)), "the file system has only UTF-8 names")
  write_lines(faulty, file)
  in_each_locale(function() {
    for (path in c(file, ".")) expect_fault_in(checkRoutines(path), file, "src/caf%E9.c")
    expect_error(compileIR(paste0(latin1, ".c")), "does not exist", class = "rllvm_file_error")
  })
})

test_that("output files may have odd names, and start with ~", {
  withr::local_dir(withr::local_tempdir())
  m <- parseIR("@g = global i8 0")
  in_each_locale(function() expect_named(parseIR(writeBitcode(m, odd_name)), "g"))
  expect_identical(list.files(), odd_name)
  expect_error(parseIR("~/absent.ll"), path.expand("~/absent.ll"), fixed = TRUE, class = "rllvm_file_error")
})

test_that("the temporary directory may have an odd name", {
  read_with <- function(name) {
    directory <- join_path(withr::local_tempdir(), name)
    dir.create(directory)
    script <- "m <- try(Rllvm::readPackage(commandArgs(TRUE)), TRUE)
      result <- if (isS4(m)) Rllvm::getLocation(m$find_runs)$file else class(attr(m, 'condition'))[1]
      writeLines(c(result, dir(tempdir())))"
    withr::local_envvar(TMPDIR = directory)
    system2(file.path(R.home("bin"), "Rscript"), shQuote(c("-e", script, example_package())), TRUE, FALSE)
  }
  expect_identical(read_with(paste0(accented, if (is_lenient_r) " ", "[1]$x")), "src/runs.c")
  expect_identical(read_with("a=b"), "rllvm_file_error")
})

test_that("code and flags reach the tools byte for byte", {
  in_each_locale(function() {
    code <- sprintf('const char a[] = "%s", b[] = "%s", c[] = C;', accented, latin1)
    m <- compileIR(text = code, flags = "-DC=\"\u00e9 `id` $x '\"")
    expect_match(as.character(m$a), 'c"caf\\C3\\A9\\00"', fixed = TRUE)
    expect_match(as.character(m$b), 'c"caf\\E9\\00"', fixed = TRUE)
    expect_match(as.character(m$c), "c\"\\C3\\A9 `id` $x '\\00\"", fixed = TRUE)
    m <- parseIR(sprintf('@a = constant [9 x i8] c"%s%s"', accented, latin1))
    expect_match(as.character(m$a), 'c"caf\\C3\\A9caf\\E9"', fixed = TRUE)
  })
})

test_that("names that are not UTF-8 stay distinct, and keep their bytes", {
  code <- c(
    'define void @"f\\E9"(i8 %"x\\E9") { "b\\FF": call void @"f\\E8"() ret void }',
    'define void @"f\\E8"() { ret void }'
  )
  names <- c("f\\E9", "f\\E8")
  in_each_locale(function() {
    original <- parseIR(code)
    for (m in list(original, readBitcode(writeBitcode(original)), parseIR(as.character(original)))) {
      expect_named(m, names)
      expect_identical(m[[names[2]]], m[[2]])
      expect_identical(m[[from_bytes("f", 0xe8)]], m[[2]])
      expect_identical(getName(m[[1]][["x\\E9"]]), "x\\E9")
      expect_identical(as.data.frame(m)$callee[1], names[2])
      expect_identical(callGraph(m)$edges, data.frame(from = names[1], to = names[2], calls = 1L))
      expect_output(print(m[[1]]), 'call void @"f\\E8"()', fixed = TRUE)
    }
    expect_identical(stackUsage(original, level = 0L)$via, c(names[2], NA))
  })
})

test_that("control characters in names do not reach the console or DOT", {
  m <- parseIR('define void @"a\\0A::error::\\1B{x}%s"() { entry: br label %l l: br label %l }')
  shown <- c(utils::capture.output(print(m), print(loopAnalysis(m[[1]])), print(callGraph(m))), toDot(m[[1]]))
  expect_no_match(shown, "[[:cntrl:]]|^::")
  expect_length(grep("a ::error:: {x}%s", shown, fixed = TRUE), 3L)
})

test_that("signatures, findings and frames print no control characters", {
  m <- compileIR(text = c(
    "#include <Rinternals.h>", 'SEXP f(SEXP x) __asm__("f\\n::error::\\x1b");', "SEXP f(SEXP x) { return PROTECT(x); }"
  ))
  expect_no_match(utils::capture.output(inferSignatures(m), checkRoutines(m), stackFrame(m[[1]])), "[[:cntrl:]]|^::")
})

test_that("an API table may come from write.table() on Windows", {
  path <- withr::local_tempfile()
  row <- data.frame(name = "make", effects = "collects", result = "fresh type=double", arguments = "-")
  utils::write.table(row, path, sep = "\t", eol = "\r\n", row.names = FALSE)
  withr::local_options(Rllvm.api = path)
  m <- compileIR(text = c("#include <Rinternals.h>", "SEXP make(void); SEXP f(SEXP x) { return make(); }"))
  expect_identical(inferSignatures(m)$signature, "f(x) -> double")
})

test_that("a call of a missing routine is found in a package without sources", {
  root <- local_source_package("R/a.R" = 'g <- function() .Call("absent")')
  expect_identical(suppressMessages(checkRoutines(root))$check, "registration")
})
