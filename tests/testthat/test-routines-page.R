unprotected <- c(
  "#include <Rinternals.h>",
  "/* A comment that starts far above",
  "", "", "",
  "   and ends here: if */",
  "SEXP boxed(SEXP x) {",
  "    SEXP out = allocVector(VECSXP, 1); /* </script><b id=odd> & \u202e */",
  "    /* \u00e9\u00e9 */ SEXP item = ScalarReal(asReal(x));",
  "    SET_VECTOR_ELT(out, 0, item);",
  "    return out;",
  "}"
)

local_faulty_package <- function(envir = parent.frame()) {
  code <- charToRaw(paste0(unprotected, "\n", collapse = ""))
  local_source_package(`src/boxed.c` = code, `R/boxed.R` = 'boxed <- function(x) .Call("boxed", x)', envir = envir)
}

page_of <- function(...) paste(reportPage(...), collapse = "\n")

graph_in <- function(page) jsonlite::fromJSON(sub('(?s).*id="graph">(.*?)</script>.*', "\\1", page, perl = TRUE))

test_that("a clean package's page has its contracts and calls, and refers to nothing else", {
  file <- withr::local_tempfile()
  lines <- expect_invisible(reportPage(example_package(), file = file))
  expect_identical(readLines(file, encoding = "UTF-8"), lines)
  page <- paste(lines, collapse = "\n")
  expect_match(page, '"verdict clean">No findings.', fixed = TRUE)
  expect_match(page, "find_runs(x) -&gt; list(lengths = integer, values = double)", fixed = TRUE)
  expect_match(page, 'Called from <span class="place">R/runs.R:1<', fixed = TRUE)
  graph <- graph_in(page)
  expect_identical(graph$name[graph$callees[[match("value_range", graph$name)]]], "make_pair")
  expect_false(grepl('src=|href="[^#]|url\\([^#]|@import', page))
})

test_that("a finding's path is drawn on source that stays text", {
  root <- local_faulty_package()
  page <- page_of(root)
  expect_match(page, 'data-check="unprotected-value" data-file="src/boxed.c"', fixed = TRUE)
  expect_match(page, '<div class="line step fault path"><span class="number">9<', fixed = TRUE)
  expect_match(page, '<span class="call marked">ScalarReal</span>', fixed = TRUE)
  expect_match(page, '<span class="comment">   and ends here: if */</span>', fixed = TRUE)
  expect_match(page, "&lt;/script&gt;&lt;b id=odd&gt; &amp; \ufffd", fixed = TRUE)
  expect_false(grepl(root, page, fixed = TRUE))
  expect_identical(graph_in(page)$findings, 1L)
  expect_identical(withr::with_locale(c(LC_CTYPE = "C"), page_of(root)), page)
})

test_that("notes stay on the code that was checked when a file changes", {
  root <- local_faulty_package()
  module <- readPackage(root)
  findings <- checkRoutines(module)
  writeLines(rep("int other;", 20), file.path(root, "src", "boxed.c"))
  page <- page_of(module, findings)
  expect_match(page, "SET_VECTOR_ELT(out, 0, item);", fixed = TRUE)
  expect_false(grepl("other;", page, fixed = TRUE))
})

test_that("a file that was not read keeps the page from looking clean", {
  root <- local_source_package(`src/good.c` = "int good;", `src/bad.c` = "int bad = ;")
  page <- suppressWarnings(page_of(root), classes = "rllvm_compile_warning")
  expect_match(page, '"verdict error">Incomplete', fixed = TRUE)
  expect_match(page, "The whole file.*src/bad.c")
})

test_that("a name cannot end the graph's data, and a cycle is drawn", {
  page <- page_of(parseIR('define void @"</script>"() { call void @b() ret void }
    define void @b() { call void @"</script>"() call void @b() ret void }'))
  expect_identical(graph_in(page)$name, c("</script>", "b"))
  expect_match(page, 'class="back"', fixed = TRUE)
})

test_that("the page shows the findings that it is given, and refuses what is not findings", {
  module <- compileIR(text = unprotected)
  findings <- checkRoutines(module)
  expect_match(page_of(module$boxed), "and ends here", fixed = TRUE)
  expect_false(grepl("finding-1", page_of(module, findings[0L, ]), fixed = TRUE))
  expect_error(reportPage(module, findings["check"]), class = "rllvm_argument_error")
  expect_error(reportPage(module, file = file.path(tempfile(), "page.html")), class = "rllvm_file_error")
})

test_that("functions go by the names in their source", {
  expect_identical(function_label(c("_ZL4stopv.12", "_ZNK1AclEi", "plain.3")), c("stop", "A::operator()", "plain"))
  skip_without_flang()
  root <- local_source_package(
    `src/twice.f90` = c("subroutine twice(x)", "double precision x", "x = 2 * x", "end"),
    `R/twice.R` = 'twice <- function(x) .Fortran("twice", as.double(x))'
  )
  expect_identical(graph_in(page_of(root))[c("name", "entry")], data.frame(name = "twice", entry = TRUE))
})

test_that("a reviewer sees what was suppressed", {
  module <- readPackage(local_faulty_package())
  page <- page_of(module, checkRoutines(module, exclude = "src/boxed.c"))
  expect_match(page, "Not shown: 1 in excluded files.", fixed = TRUE)
  expect_match(page, "Suppressed findings.*src/boxed.c:9")
})
