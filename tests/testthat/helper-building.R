# Builds `f(...)`, which returns what `body(ir, <parameters>)` gives, and verifies it.
built <- function(result, body, ...) {
  s <- simpleFunction("f", result, ...)
  createRet(s$ir, do.call(body, c(list(s$ir), unname(s$fun[]))))
  verifyModule(s$module)
  s$fun
}

expect_refused <- function(code, message, kind = "argument") {
  testthat::expect_error(code, message, fixed = TRUE, class = paste0("rllvm_", kind, "_error"))
}

# The instructions of `x` as text, without their metadata.
instruction_lines <- function(x) sub(", !.*", "", trimws(vapply(getInstructions(x), as.character, "")))
