test_that("each linkage is the one that IR spells", {
  spelt <- list(
    available_externally = AvailableExternallyLinkage, linkonce = LinkOnceAnyLinkage, linkonce_odr = LinkOnceODRLinkage,
    weak = WeakAnyLinkage, weak_odr = WeakODRLinkage, appending = AppendingLinkage, internal = InternalLinkage,
    private = PrivateLinkage, extern_weak = ExternalWeakLinkage, common = CommonLinkage
  )
  g <- global_of("global i8 0")
  expect_identical(getLinkage(g), ExternalLinkage)
  for (keyword in names(spelt)) {
    setLinkage(g, spelt[[keyword]])
    expect_match(as.character(g), paste0("= ", keyword, " "))
    expect_identical(getLinkage(g), spelt[[keyword]])
  }
  expect_identical(getLinkage(setLinkage(g, "PrivateLinkage")), c(PrivateLinkage = 8L))
  for (bad in list(11, -1, NA, "static", NULL)) expect_refusal(setLinkage(g, bad))
})

test_that("alignment is read and set where it exists", {
  code <- instructions_of("ptr align 32 %p", "%a = alloca i32, align 4", "store i32 0, ptr %p, align 2")
  expect_identical(unname(sapply(c(code[1:2], code[[2]][[2]]), getAlignment)), c(4L, 2L, 32L))
  expect_match(as.character(setAlignment(code[[1]], 64)), "align 64")
  expect_identical(getAlignment(global_of("global i8 0")), 0L)
  for (bad in list(0, 3, 2^40, NA)) expect_refusal(setAlignment(code[[1]], bad))
  expect_refusal(getAlignment(code[[3]]))
})

test_that("calling conventions are read and set", {
  call <- instructions_of("", "call coldcc void @f()")[[1]]
  f <- as(call, "Function")
  expect_identical(c(getCallingConv(f), getCallingConv(call)), c(C = 0L, Cold = 9L))
  expect_match(as.character(setCallingConv(f, "Fast")), "fastcc")
  expect_match(as.character(setCallingConv(call, 71)), "ptx_kernel")
  expect_refusal(setCallingConv(f, 1024))
})

test_that("a flag is reported only where it is written", {
  code <- instructions_of(
    "ptr %p", "%v = load volatile i32, ptr %p", "add nsw i32 %v, 1", "mul nuw i32 %v, 2", "fadd nnan double 1.0, 2.0",
    "getelementptr inbounds i8, ptr %p, i32 1", "tail call void %p()", "notail call void %p()"
  )
  tests <- list(isVolatile, hasNoSignedWrap, hasNoUnsignedWrap, hasNoNaNs, isInBounds, isTailCall, isNoTailCall)
  for (i in seq_along(tests)) expect_identical(unname(which(sapply(code, tests[[i]]))), i)
  expect_false(isTailCall(setTailCall(code[[6]], FALSE)))
  expect_false(isVolatile(setVolatile(code[[1]], FALSE)))
  isInBounds(code[[5]]) <- FALSE
  expect_false(isInBounds(code[[5]]))
  expect_refusal(setTailCall(code[[1]]), "`tail`")
})

test_that("whether an address matters is read and set", {
  g <- global_of("local_unnamed_addr constant i32 1")
  expect_identical(getUnnamedAddr(g), c(Local = 1L))
  expect_match(as.character(setUnnamedAddr(g, "Global")), "= unnamed_addr constant")
  expect_identical(getUnnamedAddr(setUnnamedAddr(g, 0)), c(None = 0L))
  for (bad in list(3, -1, "Some")) expect_refusal(setUnnamedAddr(g, bad))
})
