# Builds `f(...)`, which returns what `body(ir, <parameters>)` gives, and verifies it.
built <- function(result, body, ...) {
  s <- simpleFunction("f", result, ...)
  createRet(s$ir, do.call(body, c(list(s$ir), unname(s$fun[]))))
  verifyModule(s$module)
  s$fun
}

# The instructions of `x` as text, without their metadata.
instruction_lines <- function(x) sub(", !.*", "", trimws(vapply(getInstructions(x), as.character, "")))
