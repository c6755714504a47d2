test_that("each atomic update gives the old value and stores the new", {
  stored <- c(Xchg = 10, Add = 22, Sub = 2, And = 8, Nand = -9, Or = 14, Xor = 6, Max = 12, Min = 10, UMax = 12)
  for (op in names(stored)) {
    f <- built(Int32Type, p = Int32PtrType, function(ir, p) ir$createAtomicRMW(op, p, 10))
    expect_equal(.llvm(f, 12L, .all = TRUE), list(value = 12L, p = stored[[op]]), label = op)
  }
  f <- built(DoubleType, p = DoublePtrType, function(ir, p) ir$createAtomicRMW(FAdd, p, 0.5, "monotonic"))
  expect_identical(.llvm(f, 1, .all = TRUE)$p, 1.5)
})

test_that("an exchange stores only over the expected value", {
  f <- built(Int1Type, p = Int32PtrType, function(ir, p) {
    ir$createExtractValue(ir$createAtomicCmpXchg(p, 1, 2, "acq_rel"), 1)
  })
  expect_match(instruction_lines(f)[1], "acq_rel acquire")
  expect_identical(.llvm(f, 1L, .all = TRUE), list(value = TRUE, p = 2L))
  expect_identical(.llvm(f, 5L, .all = TRUE), list(value = FALSE, p = 5L))
})

test_that("loads, stores and fences have orderings and scopes", {
  f <- built(Int64Type, p = pointerType(Int64Type), function(ir, p) {
    ir$createAtomicStore(7, p, "release")
    setSyncScopeID(ir$createFence(), "SingleThread")
    ir$createAtomicLoad(p, "acquire", "v")
  })
  expect_identical(instruction_lines(f)[1:3], c(
    "store atomic i64 7, ptr %p release, align 8", 'fence syncscope("singlethread") seq_cst',
    "%v = load atomic i64, ptr %p acquire, align 8"
  ))
  expect_identical(.llvm(f, 0), 7)
  code <- getInstructions(f)
  expect_identical(sapply(code[1:3], getOrdering), c(release = 5L, seq_cst = 7L, acquire = 4L))
  expect_identical(sapply(code[1:2], getSyncScopeID), c(System = 1L, SingleThread = 0L))
  expect_false(isAtomic(setOrdering(setSyncScopeID(code[[3]], 0), "not_atomic")))
  expect_true(verifyModule(getModule(f)))
})

test_that("an ordering or a type that does not suit the access is refused", {
  s <- simpleFunction("f", VoidType, p = DoublePtrType, bit = pointerType(Int1Type))
  expect_refused(s$ir$createAtomicLoad(s$params$p, "release"), "unordered, monotonic, acquire, seq_cst")
  expect_refused(s$ir$createFence("monotonic"), "acquire, release")
  expect_refused(s$ir$createAtomicRMW("Add", s$params$p, 1), "an integer for Add")
  expect_refused(s$ir$createAtomicRMW("Mul", s$params$p, 1), "Xchg")
  expect_refused(s$ir$createAtomicCmpXchg(s$params$p, 1, 2), "an integer or a pointer")
  expect_refused(s$ir$createAtomicStore(TRUE, s$params$bit), "cannot be accessed atomically")
  expect_length(s$block, 0L)
})
