test_that("onlyReadsMemory() answers for parameters, functions and calls", {
  m <- parseIR("
    declare void @reader(ptr readonly, ptr readnone, ptr, i32) memory(read)
    declare void @writer()
    define void @f() {
      call void @reader(ptr null, ptr null, ptr null, i32 0)
      call void @writer()
      call void @writer() memory(none)
      ret void
    }
  ")
  code <- getInstructions(m$f)
  expect_identical(unname(sapply(getParameters(m$reader), onlyReadsMemory)), c(TRUE, TRUE, FALSE, FALSE))
  expect_identical(c(onlyReadsMemory(m$reader), onlyReadsMemory(m$writer)), c(TRUE, FALSE))
  expect_identical(unname(sapply(code[1:3], onlyReadsMemory)), c(TRUE, FALSE, TRUE))
  expect_refusal(onlyReadsMemory(code[[4]]), "ReturnInst")
})

test_that("each parameter predicate reads its own attribute", {
  f <- parseIR("declare ptr @f(ptr noalias, ptr nocapture, ptr byval(i8), ptr returned, ptr nonnull, i8 zeroext)")$f
  tests <- list(noAlias, noCapture, hasByValAttr, hasReturned, hasNonNull, hasZExtAttr)
  for (i in seq_along(tests)) expect_identical(unname(which(sapply(getParameters(f), tests[[i]]))), i)
  call <- instructions_of("ptr %p", "call void %p(i32 1, ptr byval(i64) %p)")[[1]]
  expect_identical(byVal(call), c(FALSE, TRUE))
})

test_that("function attributes are set by any of their names", {
  m <- parseIR('declare void @f(ptr) "key"="value"')
  setFuncAttributes(m$f, "nounwind", LLVMAttributes[c("NoInline", "UWTable")], "ReadOnly", "ArgMemOnly")
  expect_match(as.character(m), "noinline nounwind memory(argmem: read) uwtable", fixed = TRUE, all = FALSE)
  set <- c("NoUnwind", "NoInline", "UWTable", "ReadOnly", "ArgMemOnly", "InaccessibleMemOrArgMemOnly", "Memory", "key")
  expect_setequal(names(getFuncAttributes(m$f)), set)
  expect_identical(getFuncAttributes(m$f, FALSE)[c("NoUnwind", "Cold")], c(NoUnwind = TRUE, Cold = FALSE))
  expect_true(onlyReadsMemory(m$f) && doesNotThrow(m$f) && verifyModule(m))
})

test_that("parameter attributes are set together or not at all", {
  m <- parseIR("define void @f(ptr %p, i32 %n) { load i64, ptr %p ret void }")
  expect_refusal(setParamAttributes(m$f$p, c("NoAlias", "NoUnwind")), "not an attribute of parameters")
  expect_false(noAlias(m$f$p))
  setParamAttributes(m$f$p, list(LLVMAttributes["NoCapture"], "readonly", "ByVal"))
  expect_true(noCapture(m$f$p) && onlyReadsMemory(m$f$p) && verifyModule(m))
  expect_match(as.character(m$f), "byval(i64)", fixed = TRUE)
  expect_refusal(setParamAttributes(m$f$n, "NoCapture"), "`i32` cannot have")
  setParamAttributes(m$f$n, "NoAlias", force = TRUE)
  expect_error(verifyModule(m), class = "rllvm_verify_error")
})

test_that("every attribute is either set or refused", {
  for (name in names(LLVMAttributes)) {
    f <- parseIR("declare void @f(ptr)")$f
    done <- tryCatch(is(setFuncAttributes(f, name), "Function"), rllvm_argument_error = function(e) FALSE)
    expect_identical(name %in% names(getFuncAttributes(f)), done)
  }
  for (bad in list("nonsense", NA, 0, TRUE, "Memory")) expect_refusal(setFuncAttributes(f, bad))
})
