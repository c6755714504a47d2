one_of <- function(items) if (length(items) > 0L) items[[sample.int(length(items), 1L)]]

edit_types <- alist(
  Int1Type, Int8Type, Int32Type, Int32Type, Int64Type, DoubleType, FloatType, Int32PtrType, SEXPType, VoidType,
  LabelType, getIntegerType(one_of(c(3L, 128L))), vectorType(type(), 2L), arrayType(type(), one_of(c(0L, 3L))),
  structType(list(a = type(), b = type()), one_of(list(NA, "pair"))), pointerType(type(), addrspace = one_of(0:1)),
  pointerType(functionType(type(), list()))
)

edit_names <- c("", "x", "abs", "work", "a b", "llvm.trap", "llvm.used", "llvm.fabs.f64", "llvm.global_ctors", "sqrt")

edit_passes <- c(
  "default<O1>", "default<O2>", "default<O3>", "default<Oz>", "mem2reg", "simplifycfg", "instcombine", "globaldce",
  "inline", "deadargelim", "loop(loop-rotate)", "strip", "mergefunc"
)

metadata_kinds <- c(
  "note", "dbg", "range", "prof", "tbaa", "llvm.loop", "nonnull", "alias.scope", "noalias", "rllvm.type", "llvm.ident",
  "llvm.module.flags", "llvm.access.group", "callees", "align", "type", "annotation"
)

edit_steps <- alist(
  binOp(ir(), one_of(BinaryOps), value(), value()), binOp(ir(), one_of(BinaryOps), value(), 2L),
  createICmp(ir(), ICMP_SLT, value(), value()), createFCmp(ir(), FCMP_OLT, value(), 1),
  createCast(ir(), one_of(38:50), value(), type()), createIntCast(ir(), value(), type()), createNot(ir(), value()),
  createIsNull(ir(), value()), createFNeg(ir(), value()), createSelect(ir(), TRUE, value(), value()),
  createExtractElement(ir(), value(), value()), createInsertElement(ir(), value(), value(), 1L),
  createLocalVariable(ir(), type()), createLocalArrayVariable(ir(), type(), size = value()),
  createLoad(ir(), value(), type = type()), createStore(ir(), value(), value()),
  createGEP(ir(), value(), list(value(), 1L), type = type()), getGetElementPtr(pick("Constant"), 1L, type = type()),
  createCall(ir(), callee <- pick("Function"), .args = lapply(getTypes(callee), constantAggregateZero)),
  createCall(ir(), pick("Function"), value()), createPHI(ir(), type()), addIncoming(pick("PHINode"), value(), block()),
  createRet(ir(), value()), createBr(ir(), block()), createCondBr(ir(), TRUE, block(), block()),
  createSwitch(ir(), value(), block(), block()), addCases(pick("SwitchInst"), block(), .values = one_of(1:9)),
  createUnreachable(IRBuilder(Block(pick("Function")))), Block(pick("Function")),
  Function(name(), type(), list(type()), module), createGlobalVariable(name(), module, constantAggregateZero(type())),
  createGlobalVariable(name(), module, value()), setInitializer(pick("GlobalVariable"), value()),
  createGlobalString(ir(), name()), copyFunction(pick("Function"), one_of(c(module, spare)), name(), body = TRUE),
  getIntrinsic(module, one_of(c("fabs", "ctpop", "trap", "assume", "stacksave")), list(type())),
  mkCallProxy(pick("Function")), parseAssembly("define i32 @added() { ret i32 1 }", module),
  eraseFromParent(pick("Value")), eraseFromParent(inst()), eraseFromParent(block()), eraseFromParent(pick("Function")),
  removeFromParent(inst()), insertBefore(inst(), inst()), insertAfter(inst(), inst()), insertAtEnd(inst(), block()),
  replaceAllUsesWith(value(), value()), replaceAllUsesWith(block(), block()),
  replaceAllUsesWith(old <- value(), constantAggregateZero(getType(old))),
  replaceAllUsesWith(pick("GlobalValue"), pick("GlobalValue")),
  replaceUsesOfWith(user <- inst(), value(), one_of(user[])), setCalledFunction(pick("CallBase"), pick("Function")),
  setName(pick("Value"), name()), setName(pick("GlobalValue"), name()), setLinkage(pick("GlobalValue"), one_of(0:10)),
  setCallingConv(pick("Function"), one_of(c(0L, 8L, 10L, 71L, 83L))), setAlignment(pick("Value"), 2^one_of(0:31)),
  setFuncAttributes(pick("Function"), one_of(LLVMAttributes)), setVolatile(inst()), setTailCall(pick("CallInst")),
  setParamAttributes(pick("Argument"), one_of(LLVMAttributes), force = TRUE), stripDebugInfo(module),
  setMetadata(one_of(c(module, inst(), inst(), pick("GlobalValue"))), one_of(metadata_kinds), metadata()),
  Optimize(one_of(c(module, pick("Function"))), passes = one_of(edit_passes)), Optimize(module),
  getLoops(pick("Function")), DominatorTree(pick("Function")), linkModules(clone(module), spare),
  inferSignatures(module), getAssemblyCode(module), as.data.frame(module), as.character(module), gc(full = FALSE),
  createExtractValue(ir(), one_of(list(value(), getUndef(type()))), position()),
  createInsertValue(ir(), one_of(list(value(), type())), operand(), position()),
  createShuffleVector(ir(), lanes <- createVectorSplat(ir(), 2L, value()), one_of(list(lanes, NULL)), position()),
  createShuffleVector(ir(), value(), value(), c(position(), NA)), createFreeze(ir(), getPoison(type())),
  createGlobalVariable(name(), module, createAggregateConstant(module, type(), list(operand(), operand()))),
  createAtomicRMW(ir(), one_of(c("Xchg", "Add", "UMax", "FAdd")), pointer(), operand(), ordering()),
  createAtomicCmpXchg(ir(), pointer(), operand(), operand(), ordering(), one_of(list(NULL, ordering()))),
  createAtomicLoad(ir(), pointer(), ordering(), type = type()),
  createAtomicStore(ir(), operand(), pointer(), ordering()),
  createFence(ir(), ordering()), setOrdering(inst(), ordering()), setSyncScopeID(inst(), one_of(0:1)),
  createInvoke(ir(), callee <- pick("Function"), block(), block(), .args = lapply(getTypes(callee), getPoison)),
  createResume(pad <- IRBuilder(Block(pick("Function"))), createLandingPad(pad, one_of(list(list(), NULL, value())))),
  createLandingPad(ir()), createResume(ir(), value()), addClause(pick("LandingPadInst"), pointer()),
  setNormalDest(pick("InvokeInst"), block()), setUnwindDest(pick("InvokeInst"), block()),
  setPersonalityFn(pick("Function"), pick("Function")), setFlags(inst(), flag(), one_of(c(TRUE, FALSE))),
  binOp(ir(), one_of(BinaryOps), value(), 2L, flags = flag()), splitBasicBlock(inst(), name()),
  cloneInstruction(inst()), cloneInstruction(inst(), ir()), insertBefore(clone(inst()), inst()),
  setOperand(inst(), one_of(1:4), one_of(list(operand(), block()))), setIncomingBlock(pick("PHINode"), 0L, block()),
  setOperand(user <- inst(), at <- one_of(1:3), getPoison(getType(user[[at]]))),
  removeIncoming(pick("PHINode"), block()),
  createIf(arm <- IRBuilder(Block(pick("Function"))), operand(), createUnreachable(arm), likely = TRUE),
  createIndirectBr(ir(), blockAddress(target <- block()), target), createVAArg(ir(), pointer(), type()),
  createInlineAsm(ir(), functionType(type(), type()), one_of(c("", "?")), one_of(c("=r,0", "r", "=*m")), operand()),
  describe(pick("Function")), debugSetLocation(inst(), scope(), 3L), createNot(debugSetLocation(ir(), scope(), 4L), 1L),
  createFence(debugSetLocation(ir(), newDebugLexicalBlock(di(), scope(), 5L), 6L)),
  newDebugLocalVariable(di(), ir(), scope(), value(), 2L, di_type = debug_type(), idx = one_of(0:2)),
  newDebugLocalVariable(di(), IRBuilder(Block(module$work)), scope(), 1L, 2L, di_type = debug_type()),
  makeNativeFunction(identity, functionType(type(), type()))
)

# The exports that only look at their one argument.
inspectors <- function() {
  exports <- exported_functions()
  looks <- grepl("^(get|is|has|may|infer|find|must|only)|Graph$|^(toDot|blocks|latch|subLoops)$", names(exports))
  # These run the module's code, which may well be wrong.
  runs <- grepl("^get(GlobalValue|PointerTo(Function|Global)|FunctionAddress|Undef.*)$", names(exports))
  exports[looks & !runs & lengths(lapply(exports, without_default)) == 1L]
}

# The functions that choose the arguments of `edit_steps`: mostly from `module`, and sometimes from `kept`.
choosers <- function(module, kept) {
  parameters <- unlist(lapply(getModuleFunctions(module), `[`))
  contents <- c(module[], getBlocks(module), getInstructions(module), parameters)
  pick <- function(class) {
    pool <- if (stats::runif(1L) < 0.2) kept else contents
    one_of(pool[vapply(pool, inherits, NA, class)])
  }
  inst <- function() pick("Instruction")
  block <- function() pick("BasicBlock")
  value <- function() pick(c("Instruction", "Argument", "Constant"))
  ir <- function() IRBuilder(if (stats::runif(1L) < 0.9) inst() else block())
  type <- function() eval(one_of(edit_types))
  name <- function() one_of(edit_names)
  metadata <- function() one_of(list(list(), list(1L, 5L), "x", list("x", list(NULL)), pick("MDNode"), list(value())))
  operand <- function() one_of(list(value(), 1L, 0, "text"))
  pointer <- function() pick(c("AllocaInst", "GlobalVariable", "GetElementPtrInst", "Argument"))
  position <- function() one_of(list(0L, 1L, c(1L, 0L), "a", 3L))
  ordering <- function() one_of(c(0:7, 7L, 7L))
  flag <- function() one_of(c("nsw", "nuw", "exact", "disjoint", "nneg", "inbounds", "fast", "nnan"))
  di <- function() DIBuilder(module)
  scope <- function() getMetadata(if (stats::runif(1L) < 0.7) module$work else pick("Function"), "dbg")
  debug_type <- function() {
    int <- newDebugBasicType(di(), name(), 32L, dwarf_type = one_of(1:8))
    switch(one_of(1:4),
      int, newDebugPointerType(di(), int), newDebugArrayType(di(), int, 3L),
      newDebugStructType(di(), structType(list(Int32Type)), list(a = int))
    )
  }
  describe <- function(fun) {
    newDebugFunction(di(), newDebugCompileUnit(di(), name()), fun, newDebugFunctionType(di(), list(NULL, debug_type())))
  }
  environment()
}

# Prints `subject`, asks it some questions, and gives the answers that are handles.
look_at <- function(subject, looks, attempt, label) {
  attempt(label(paste("printing a", class(subject)[1L])), print(subject))
  ask <- function(look) attempt(label(paste(look, "of a", class(subject)[1L])), looks[[look]](subject))[[1L]]
  Filter(isS4, lapply(sample(names(looks), 4L), ask))
}

# Makes random edits to one module, right and wrong, and looks at what it has kept from earlier steps. A module that
# has been invalid for a while is replaced with its last valid form, so that passes and analyses get their turn.
random_session <- function(attempt, seed, steps, looks = inspectors(), text = scene_text) {
  set.seed(seed)
  module <- parseIR(text)
  spare <- Module("spare")
  kept <- list()
  invalid_for <- 0L
  for (step in seq_len(steps)) {
    label <- function(what) sprintf("seed %d, step %d, %s", seed, step, what)
    action <- one_of(edit_steps)
    choose <- choosers(module, kept)
    outcome <- attempt(label(deparse1(action)), eval(action, list(spare = spare), choose))
    kept <- c(utils::tail(kept, 30L), Filter(is.object, outcome[1L]), one_of(choose$contents))
    for (subject in c(utils::tail(kept, 1L), list(one_of(kept)))) {
      kept <- c(kept, look_at(subject, looks, attempt, label))
    }
    if (isTRUE(attempt(label("verifyModule"), verifyModule(module))[[1L]])) {
      text <- as.character(module)
      invalid_for <- 0L
    } else if ((invalid_for <- invalid_for + 1L) > seed %% 8L) {
      again <- attempt(label("parseIR"), parseIR(text))
      if (!is_refusal(again)) module <- again[[1L]]
    }
  }
}

# Reads truncated and altered copies of `bytes`, and uses each that parses.
damage_session <- function(attempt, seed, copies, bytes) {
  set.seed(seed)
  uses <- alist(
    print(module), as.character(module), lapply(module, format), as.data.frame(module), lapplyDebugInfo(module, print),
    lapply(getInstructions(module), getType), verifyModule(module), inferSignatures(module), inferParameters(module),
    checkRoutines(module), lapply(getDefinedRoutines(module, names = FALSE), inferParamTypes), Optimize(module)
  )
  for (copy in seq_len(copies)) {
    at <- sample.int(length(bytes), one_of(c(1L, 1L, 2L)))
    damaged <- switch(one_of(c("cut", "flip", "flip", "flip", "swap", "drop")),
      cut = bytes[seq_len(at[1L])],
      flip = replace(bytes, at, xor(bytes[at], as.raw(2^one_of(0:7)))),
      swap = replace(bytes, at, sample(bytes, length(at))),
      drop = bytes[-(at[1L] + 0:one_of(0:11))]
    )
    label <- sprintf("seed %d, copy %d, ", seed, copy)
    outcome <- attempt(paste0(label, "parseIR"), parseIR(damaged))
    if (is_refusal(outcome)) next
    for (use in uses) attempt(paste0(label, deparse1(use)), eval(use, list(module = outcome[[1L]])))
  }
}
