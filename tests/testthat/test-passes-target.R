skip_without_target <- function(name) skip_if_not(name %in% names(getLLVMTargets()))

test_that("the host is a target that LLVM has", {
  for (name in grep("^Initialize", getNamespaceExports("Rllvm"), value = TRUE)) expect_true(get(name)())
  triple <- getDefaultTargetTriple()
  target <- lookupTarget(triple)
  expect_equal(getLLVMTargets()[[target$name]], target$description)
  machine <- createTargetMachine(target, triple, getHostCPUName())
  expect_output(print(machine), getHostCPUName(), fixed = TRUE)
  expect_equal(getPointerSize(machine), .Machine$sizeof.pointer)
  if (R.version$arch == "x86_64") expect_true(getHostCPUFeatures()[["sse2"]])
})

test_that("a module's triple decides its code", {
  skip_without_target("wasm32")
  m <- parseIR("define i32 @one() { ret i32 1 }")
  expect_equal(getTargetTriple(m), "")
  setTargetTriple(m, "wasm32-unknown-unknown")
  expect_equal(writeObjectFile(m)[2:4], charToRaw("asm"))
  expect_equal(getPointerSize(m), 4)
  expect_error(getTargetTriple(m$one), class = "rllvm_argument_error")
})

test_that("a machine's features reach the code", {
  skip_without_target("x86-64")
  m <- parseIR('define double @f(double %x) "target-features"="+sse2" { %y = fadd double %x, %x ret double %y }')
  machine <- createTargetMachine(lookupTarget("", "x86-64"), "x86_64-linux-gnu", features = "+avx")
  expect_match(getAssemblyCode(m, machine), "vaddsd")
  expect_match(getAssemblyCode(m, "x86_64-linux-gnu"), "\taddsd")
  path <- withr::local_tempfile()
  writeObjectFile(m, path, machine)
  expect_equal(readBin(path, "raw", 4), charToRaw("\177ELF"))
  expect_error(writeObjectFile(m, file.path(path, "below")), class = "rllvm_file_error")
})

test_that("PTX comes from a copy", {
  skip_without_target("nvptx64")
  m <- compileIR(text = "int inc(int x) { return x + 1; }")
  triple <- getTargetTriple(m)
  expect_match(generatePTX(m, cpu = "sm_70"), "[.]target sm_70.*inc")
  expect_equal(getTargetTriple(m), triple)
})

test_that("an unknown target is an error", {
  host <- lookupTarget(getDefaultTargetTriple())
  expect_error(lookupTarget("unheard-of"), "unheard-of", class = "rllvm_target_error")
  expect_error(lookupTarget("", "unheard"), class = "rllvm_target_error")
  expect_error(createTargetMachine(host, cpu = "abacus"), "abacus", class = "rllvm_target_error")
  expect_error(createTargetMachine(host, "wasm32"), class = "rllvm_target_error")
  expect_error(createTargetMachine(NULL), class = "rllvm_argument_error")
})
