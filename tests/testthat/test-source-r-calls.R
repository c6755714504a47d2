calls_in <- function(...) {
  files <- list(...)
  names(files) <- sprintf("R/%d.R", seq_along(files))
  find_native_calls(local_files(files))$calls
}

test_that("calls are found with their targets and places", {
  calls <- calls_in(c(
    "# .Call(in_comment)",
    'f <- function(x) base::.Call("by_name", x, PACKAGE = "other")',
    "g <- function(x) {",
    "  x$.Call(not_native)",
    "  .External2(`C_symbol`, .Fortran(table$routine))",
    "}"
  ))
  expect_identical(calls, native_call_table(
    interface = c(".Call", ".External2", ".Fortran"), target = c("by_name", "C_symbol", "table$routine"),
    kind = c("string", "symbol", "expression"), binding = NA_character_, package = c("other", NA, NA),
    arguments = c(1L, 1L, 0L), file = "R/1.R", line = c(2L, 5L, 5L)
  ))
})

test_that("only the arguments that reach the routine are counted", {
  calls <- calls_in(c(
    '.C(f, a, out = b, NAOK = TRUE, DUP = FALSE, "PACKAGE" = p)',
    ".Call(f, NAOK = TRUE, # why\n g(a, b))",
    "function(...) .Call(f, a, ...)",
    "function(...) .Call(f, list(...), ..1)",
    "f |> .Call(a)",
    ".Call(f, a) |> g()",
    ".Call()"
  ))
  expect_identical(calls$arguments, c(2L, 2L, NA, 2L, NA, 1L, 0L))
  expect_identical(calls$target, c("f", "f", "f", "f", NA, "f", NA))
})

test_that("a symbol's binding follows R's scoping", {
  calls <- calls_in(
    c(
      "function(a) function() .Call(a)",
      "function() { if (x) b = 1; .Call(b) }",
      "\\() { 1 -> c; for (d in x) .Call(d); .Call(c) }",
      "function() { function(e) 1; x$e <- 1; .Call(e) }",
      "function() { .Call(top); .Call(loaded); .Call(assigned); .Call(a) }"
    ),
    c("top <- 1", '.onLoad <- function(...) { loaded <<- 1; assign("assigned", 1, env) }')
  )
  expect_identical(
    structure(calls$binding, names = calls$target),
    c(
      a = "local", b = "local", d = "local", c = "local", e = NA,
      top = "package", loaded = "package", assigned = "package", a = NA
    )
  )
})

test_that("any encoding is read, and a file that does not parse is named", {
  latin1 <- c(charToRaw("caf"), as.raw(0xe9), charToRaw(" <- .Call(g)\n"))
  found <- find_native_calls(local_files(list(
    "R/a.R" = with_bom_and_crlf("", ".Call(f)"), "R/b.R" = latin1, "R/c.R" = "f(", "R/d.R" = character()
  )))
  expect_identical(found$calls$target, c("f", "g"))
  expect_identical(found$calls$line, c(2L, 1L))
  expect_named(found$failed, "R/c.R")
})
