arm <- "armv7-unknown-linux-gnueabihf"
x86 <- "x86_64-unknown-linux-gnu"

x86_module <- function(...) parseIR(c(sprintf('target triple = "%s"', x86), ...))

# Keeps `bytes` on the stack while it makes `calls`.
routine <- function(name, bytes, calls = character()) {
  c(
    sprintf("define void @%s(ptr %%p, i64 %%n) { %%buffer = alloca i8, i64 %s", name, bytes),
    sprintf("call void %s(ptr %%p, i64 %%n)", calls), "store volatile i8 0, ptr %buffer ret void }"
  )
}

by_value <- function() {
  parseIR(c(
    "declare void @take(ptr byval([750 x i32])) declare void @take_less(ptr byval([300 x i32]))",
    "define void @twice(ptr %p) {",
    "  call void @take(ptr byval([750 x i32]) %p) call void @take_less(ptr byval([300 x i32]) %p) ret void }",
    "define i32 @spills(ptr %p, i32 %kept) {",
    "  call void @take(ptr byval([750 x i32]) %p)",
    sprintf('  call void asm sideeffect "", "%s"()', paste0("~{", c(paste0("r", 0:12), "lr"), "}", collapse = ",")),
    "  ret i32 %kept }"
  ))
}

expect_consistent <- function(frame) {
  testthat::expect_identical(frame$blocks$entryAdjustment, frame$blocks$recorded)
  testthat::expect_identical(nrow(frame$problems), 0L)
}

test_that("ARM's call frames stay open across the loops that copy arguments", {
  frame <- stackFrame(by_value()$twice, arm, "cortex-a15")
  # The first 16 bytes go in registers.
  expect_identical(frame$blocks$entryAdjustment, c(0, 2984, 2984, 1184, 1184))
  expect_identical(frame$blocks$exitAdjustment, c(2984, 2984, 1184, 1184, 0))
  expect_setequal(frame$blocks$successors[[2]], 2:3)
  expect_true(all(frame$blocks$reachable))
  expect_consistent(frame)
  expect_output(print(frame), "cross blocks")
})

test_that("a spill outlives a large call frame", {
  frame <- stackFrame(by_value()$spills, arm, "cortex-a15")
  expect_setequal(frame$objects$size[frame$objects$kind == "spill"], 4)
  expect_identical(max(frame$blocks$entryAdjustment), 2984)
  expect_consistent(frame)
  usage <- stackUsage(by_value(), arm, "cortex-a15")
  expect_gte(usage$frame[usage$routine == "spills"], frame$size + 2984)
})

test_that("x86-64's frame is the one in the assembly", {
  m <- x86_module("declare void @g(ptr, i64)", routine("f", 1000, "@g"))
  before <- as(m, "character")
  frame <- stackFrame(m$f)
  expect_match(getAssemblyCode(m), paste0("cfi_def_cfa_offset ", frame$size + 8, "\n"))
  expect_identical(as.list(frame$objects[1:3]), list(name = "buffer", kind = "local", size = 1000))
  expect_consistent(frame)
  expect_consistent(stackFrame(by_value()$twice, x86))
  expect_identical(as(m, "character"), before)
})

test_that("other targets have frames too", {
  m <- x86_module(routine("f", 1000))
  for (triple in c("aarch64-linux-gnu", "riscv64-linux-gnu", "nvptx64-nvidia-cuda", "wasm32-unknown-unknown")) {
    expect_gte(stackFrame(m$f, triple)$size, 1000)
  }
})

test_that("objects have their names in C", {
  m <- compileIR(text = "void fill(double *); void f(void) { double work[100]; fill(work); }", optimize = 2)
  expect_identical(subset(stackFrame(m$f)$objects, name == "work")$size, 800)
})

test_that("only the function asked for is compiled", {
  m <- x86_module(
    'define void @bad() { call void asm "", "{nonsense}"(i32 1) ret void }', "@alias = alias void (), ptr @bad",
    routine("f", 1000, "@alias"), "declare void @declared()"
  )
  expect_gte(stackFrame(m$f)$size, 1000)
  expect_error(stackFrame(m$bad), "nonsense", class = "rllvm_codegen_error")
  expect_refusal(stackFrame(m$declared), "only declared")
  expect_refusal(stackFrame(m))
})

test_that("depth follows the deepest chain, and flags pass to callers", {
  usage <- stackUsage(x86_module(
    "declare void @outside(ptr, i64)",
    routine("small", 64), routine("large", 5000), routine("top", 100, c("@small", "@large")),
    routine("ping", 200, "@pong"), routine("pong", 300, c("@ping", "@small")), routine("game", 8, "@ping"),
    routine("self", 8, "@self"), routine("vla", "%n"), routine("over_vla", 8, "@vla"),
    routine("open", 8, c("@outside", "%p")), routine("over_open", 8, "@open")
  ))
  expect_identical(usage$routine[1:2], c("top", "large"))
  rownames(usage) <- usage$routine
  expect_gte(usage["small", "frame"], 64 + 8)
  expect_gte(usage["large", "frame"], 5000 + 8)
  expect_identical(usage["top", "depth"], sum(usage[c("top", "large"), "frame"]))
  expect_identical(usage["game", "depth"], sum(usage[c("game", "ping", "pong", "small"), "frame"]))
  expect_identical(usage[c("top", "large"), "via"], c("large", NA))
  expect_setequal(usage$routine[usage$recursive], c("ping", "pong", "game", "self"))
  expect_setequal(usage$routine[usage$dynamic], c("vla", "over_vla"))
  expect_setequal(usage$routine[usage$unknown], c("open", "over_open"))
  expect_setequal(usage["open", "unknownCallees"][[1]], c("outside", NA))
})

test_that("calls that the code generator adds are unknown callees", {
  m <- x86_module("define double @f(double %x, double %y) { %r = frem double %x, %y ret double %r }")
  expect_identical(stackUsage(m)$unknownCallees, list("fmod"))
  expect_identical(nrow(stackUsage(x86_module("declare void @f()"))), 0L)
})

test_that("a TargetMachine stands for its triple, processor and features", {
  skip_if_not("x86-64" %in% names(getLLVMTargets()))
  m <- parseIR("declare void @g()
    define void @f(ptr %p) { %v = load <8 x float>, ptr %p  %w = fadd <8 x float> %v, %v  call void @g()
      store <8 x float> %w, ptr %p  ret void }")
  triple <- "x86_64-unknown-linux-gnu"
  machine <- function(...) createTargetMachine(lookupTarget(triple), triple, ...)
  spills <- function(frame) frame$objects$size[frame$objects$kind == "spill"]
  expect_identical(spills(stackFrame(m$f, machine())), c(16, 16))
  expect_identical(spills(stackFrame(m$f, machine(features = "+avx"))), 32)
  expect_identical(stackUsage(m, machine("haswell")), stackUsage(m, triple, "haswell"))
  expect_refusal(stackFrame(m$f, machine(), cpu = "haswell"), "createTargetMachine")
})
