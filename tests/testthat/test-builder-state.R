test_that("a builder follows its place, and outlives it safely", {
  s <- simpleFunction("f", Int32Type, x = Int32Type)
  ret <- s$ir$createReturn(s$params$x)
  setInsertPoint(s$ir, ret)
  s$ir$binOp(Add, s$params$x, 1, "y")
  expect_identical(instruction_lines(s$fun), c("%y = add i32 %x, 1", "ret i32 %x"))
  expect_identical(getInsertBlock(s$ir), s$block)
  expect_identical(as(s$ir, "Module"), s$module)
  eraseFromParent(s$block)
  expect_error(createRet(s$ir, 1), class = "rllvm_stale_handle_error")
  expect_output(print(s$ir), "no place")
  expect_refusal(s$ir$createNothing, "no function")
  expect_refusal(createRetVoid(IRBuilder(s$module)), "no place")
  expect_refusal(createRetVoid(NULL), "IRBuilder")
})

test_that("operands are checked for type, module and function", {
  s <- simpleFunction("f", Int32Type, x = Int32Type)
  x <- s$params$x
  expect_refusal(binOp(s$ir, Add, x, createDoubleConstant(1.5)), "`i32` and `double`")
  expect_refusal(binOp(s$ir, FAdd, x, x), "floating point")
  expect_refusal(binOp(s$ir, Add, x, 1.5), "cannot hold")
  expect_refusal(binOp(s$ir, Add, x, 1:2), "single number")
  expect_refusal(binOp(s$ir, ICMP_EQ, x, x), "must be one of")
  expect_refusal(binOp(s$ir, Add, x, simpleFunction("g", VoidType, y = Int32Type)$params$y), "another module")
  expect_refusal(binOp(s$ir, Add, x, Function("g", VoidType, c(y = Int32Type), s$module)$y), "another function")
  expect_refusal(createRet(s$ir, createDoubleConstant(1)), "`i32`.*`double`")
  expect_refusal(createReturnVoid(s$ir), "`i32`")
  expect_refusal(createLoad(s$ir, x), "pointer")
  expect_refusal(createCall(s$ir, s$fun), "1 argument")
  expect_refusal(createCondBr(s$ir, x, s$block, s$block), "`i1`.*`i32`")
  expect_refusal(createSExt(s$ir, x, Int8Type), "`i32` into `i8`")
  expect_length(s$block, 0)
})

test_that("every operator and predicate builds its own instruction", {
  s <- simpleFunction("f", VoidType, i = Int64Type, d = DoubleType)
  for (op in names(BinaryOps)) {
    x <- s$params[[if (startsWith(op, "F")) "d" else "i"]]
    expect_named(getOpcode(binOp(s$ir, get(op), x, 2)), tolower(op))
  }
  for (op in names(ICmpInst.Predicate)) {
    real <- startsWith(op, "F")
    made <- if (real) createFCmp(s$ir, get(op), s$params$d, 1L) else createICmp(s$ir, get(op), 1, s$params$i)
    expect_match(as.character(made), tolower(sub("_", " ", op)))
  }
  made <- list(
    createNeg(s$params$d), s$ir$createNeg(s$params$i), s$ir$createNot(s$params$i, id = "n"),
    createFNeg(s$ir, s$params$d), createIsNull(s$ir, s$params$i), createIsNotNull(s$ir, s$params$i)
  )
  expect_named(unlist(lapply(made, getOpcode)), c("fneg", "sub", "xor", "fneg", "icmp", "icmp"))
  createRetVoid(s$ir)
  expect_true(verifyModule(s$module))
})

test_that("casts convert", {
  s <- simpleFunction("f", VoidType, i = Int32Type, d = DoubleType)
  i <- s$params$i
  d <- s$params$d
  made <- list(
    sext = createSExt(s$ir, i, Int64Type), zext = createZExt(s$ir, i, Int64Type),
    trunc = createTrunc(s$ir, i, Int8Type), zext = createIntCast(s$ir, i, Int64Type, FALSE),
    trunc = createIntCast(s$ir, i, Int1Type), sitofp = createSIToFP(s$ir, i, DoubleType),
    uitofp = createUIToFP(s$ir, i, FloatType), fptosi = createFPToSI(s$ir, d, Int32Type),
    fptoui = createFPToUI(s$ir, d, Int32Type), fptrunc = createFPTrunc(s$ir, d, FloatType),
    bitcast = createBitCast(s$ir, d, Int64Type), inttoptr = createCast(s$ir, "IntToPtr", i, StringType)
  )
  expect_named(unlist(lapply(unname(made), getOpcode)), names(made))
  expect_identical(createSExt(s$ir, i, Int32Type), i)
})

test_that("loads and addresses take their type from the pointer's origin", {
  f <- built(DoubleType, x = DoublePtrType, function(ir, x) {
    slot <- createLocalVariable(ir, DoublePtrType, "slot")
    createStore(ir, x, slot)
    expect_refusal(createStore(ir, createIntegerConstant(1L), x), "`double`.*`i32`")
    expect_refusal(createGEP(ir, x, c(0, 0)), "too many")
    expect_true(getType(createLoad(ir, createBitCast(ir, x, Int32PtrType))) == Int32Type)
    createLoad(ir, createGEP(ir, createLoad(ir, slot), 2), id = "third")
  })
  expect_match(instruction_lines(f), "%third = load double", all = FALSE)
  built(Int32Type, function(ir) {
    record <- structType(list(a = DoubleType, b = arrayType(Int32Type, 3)), "record")
    global <- createGlobalVar("g", as(ir, "Module"), record, constantAggregateZero(record))
    expect_refusal(createStructGEP(ir, global, 2), "0 to 1")
    expect_true(getType(createLoad(ir, createGEP(ir, global, c(0, 0)))) == DoubleType)
    expect_match(as.character(createLocalArrayVariable(ir, DoubleType, "work", 5)), "alloca double, i32 5")
    expect_s4_class(getGetElementPtr(global, c(0, 1, 2)), "ConstantExpr")
    createLoad(ir, createGEP(ir, createStructGEP(ir, global, "b"), c(0, 1)))
  })
})

test_that("branches, switches, phi nodes and selects compute", {
  f <- built(Int32Type, x = Int32Type, function(ir, x) {
    entry <- getInsertBlock(ir)
    to <- Block(getParent(entry), c("two", "never", "done"))
    choice <- ir$createSwitch(x, to$done, `2` = to$two)
    expect_refusal(addCases(choice, to$never, .values = 2), "two cases")
    createCondBranch(setInsertBlock(ir, to$two), TRUE, to$done, to$never)
    expect_refusal(createBranch(ir, to$done), "terminator")
    createUnreachable(setInsertBlock(ir, to$never))
    phi <- createPhi(setInsertBlock(ir, to$done), Int32Type, 2)
    addIncoming(phi, 28, to$two)
    addIncoming(phi, 30, entry)
    expect_refusal(eraseFromParent(entry), "still used")
    createSelect(ir, createICmp(ir, ICMP_SLT, x, 0), 0, phi)
  })
  expect_equal(vapply(c(-1L, 2L, 3L), function(x) evaluateFunction(f, x)$value, 0), c(0, 28, 30))
})

test_that("vectors, strings and intrinsics can be operands", {
  f <- built(DoubleType, v = vectorType(DoubleType, 2), function(ir, v) {
    m <- as(ir, "Module")
    printf <- declareFunction(list(Int32Type, StringType, "..."), "printf", m)
    expect_identical(getValue(createCall(ir, printf, "%d", 1L)[[1]]), "%d")
    expect_identical(getValue(createGlobalString(ir, "text")), "text")
    expect_refusal(getIntrinsic(m, "sqrt"), "no overload")
    expect_refusal(getIntrinsic(m, "sqrt", Int32Type), "no overload")
    expect_refusal(getIntrinsic(m, "nothing"), "no intrinsic")
    createCall(ir, getIntrinsic(m, "sqrt", DoubleType), createExtractElement(ir, createInsertElement(ir, v, 4, 1), 1))
  })
  expect_match(instruction_lines(f), "call double @llvm.sqrt.f64", all = FALSE)
})
