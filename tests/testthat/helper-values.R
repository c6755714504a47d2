# The global `@g` of a module in which `definition` follows `@g =`.
global_of <- function(definition, ...) parseIR(paste(c(..., paste("@g =", definition)), collapse = "\n"))[["g"]]

# The instructions of a function with these parameters and lines, which a `ret void` follows.
instructions_of <- function(parameters, ...) {
  text <- paste(c(paste0("define void @f(", parameters, ") {"), ..., "ret void", "}"), collapse = "\n")
  getInstructions(parseIR(text)$f)
}

expect_refusal <- function(code, message = NULL) {
  testthat::expect_error(code, message, class = "rllvm_argument_error")
}
