# Gives `value`, and leaves an interrupt pending. As the last argument of a binding, it does so just before that starts.
interrupting <- local({
  send <- makeRFunction(compileIR(text = "#include <signal.h>
    #include <Rinternals.h>
    SEXP send(SEXP x) { raise(SIGINT); return x; }")$send)
  function(value) send(value)
})

outcome <- function(code) tryCatch(code, interrupt = function(condition) class(condition), error = conditionMessage)

test_that("an interrupted analysis signals R's own condition, and caches nothing", {
  m <- c_module("SEXP f(void) { return ScalarInteger(1); }")
  request <- analysis_request(m)
  expect_identical(outcome(rs_signatures(interrupting(request))), c("interrupt", "condition"))
  expect_identical(inferSignatures(m)$signature, "f() -> integer[1]")
})

test_that("work starts again if a handler resumes, and goes on while interrupts are suspended", {
  m <- parseIR("define i32 @seven() { ret i32 7 }")
  assembly <- function() rs_machine_code(m, FALSE, list(), interrupting(2L))
  heard <- 0L
  resume <- function(condition) {
    heard <<- heard + 1L
    invokeRestart("resume")
  }
  expect_identical(withCallingHandlers(assembly(), interrupt = resume), getAssemblyCode(m))
  expect_identical(heard, 1L)

  finished <- NULL
  stopped <- outcome({
    suspendInterrupts(finished <- assembly())
    Sys.sleep(0)
  })
  expect_identical(stopped, c("interrupt", "condition"))
  expect_identical(finished, getAssemblyCode(m))
})

test_that("an interrupt ends a child process that is at work", {
  children <- sprintf("/proc/%1$d/task/%1$d/children", Sys.getpid())
  skip_if_not(file.exists(children))
  # Code generation takes seconds over this, and must outlast the timer on a fast machine.
  f <- loops_in_a_row(20000)
  verifyModule(getModule(f))
  before <- scan(children, quiet = TRUE)
  stopped <- outcome({
    system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    getAssemblyCode(f)
  })
  expect_identical(stopped, c("interrupt", "condition"))
  expect_length(setdiff(scan(children, quiet = TRUE), before), 0)
})
