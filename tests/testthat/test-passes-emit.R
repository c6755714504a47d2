twice <- function() parseIR("define i32 @twice(i32 %x) { %y = add i32 %x, %x ret i32 %y }")

test_that("assembly is for the target asked for, and the module stays as it was", {
  m <- twice()
  before <- as(m, "character")
  expect_match(getAssemblyCode(m), "twice:")
  expect_match(getAssemblyCode(m, "x86_64-linux-gnu"), "leal\\s+\\(%rdi,%rdi\\), %eax")
  expect_match(getAssemblyCode(m, "aarch64-linux-gnu"), "add\\s+w0, w0, w0")
  expect_identical(as(m, "character"), before)
})

test_that("a cpu or another architecture overrules a function's attributes", {
  m <- parseIR(c(
    'target triple = "x86_64-unknown-linux-gnu"',
    'define double @f(double %x) "target-cpu"="x86-64" { %y = fadd double %x, %x ret double %y }'
  ))
  expect_match(getAssemblyCode(m), "\taddsd")
  expect_match(getAssemblyCode(m, cpu = "haswell"), "vaddsd")
  expect_match(getAssemblyCode(m, "riscv64-linux-gnu"), "__adddf3")
})

test_that("an unknown target is named", {
  expect_error(getAssemblyCode(twice(), "no-such-triple"), "no-such-triple", class = "rllvm_target_error")
  expect_error(getAssemblyCode(twice(), cpu = "z80"), "no cpu 'z80'", class = "rllvm_target_error")
  expect_refusal(getAssemblyCode(twice(), level = 4), "level")
  expect_refusal(getAssemblyCode(twice(), NA_character_), "triple")
  expect_refusal(getAssemblyCode(NULL))
})

test_that("what the target cannot compile is an error", {
  asm <- parseIR('define void @f() { call void asm "nonsense", ""() ret void }')
  expect_error(getAssemblyCode(asm), "nonsense", class = "rllvm_codegen_error")
  foreign <- parseIR(c(
    "declare i32 @llvm.arm.get.fpscr()",
    "define i32 @f() { %r = call i32 @llvm.arm.get.fpscr() ret i32 %r }"
  ))
  expect_error(getAssemblyCode(foreign, "x86_64-linux-gnu"), "fpscr", class = "rllvm_codegen_error")
  expect_error(stackFrame(foreign$f, "x86_64-linux-gnu"), "fpscr", class = "rllvm_codegen_error")
})
