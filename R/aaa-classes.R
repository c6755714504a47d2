# R loads files in C-locale order, so this one comes first.

# Defines the classes in `tree`, a list of children by parent in which a parent comes before its children.
define_classes <- function(tree, where = topenv(parent.frame())) {
  for (parent in names(tree)) {
    for (child in tree[[parent]]) setClass(child, contains = parent, where = where)
  }
}

# The roxygen tags that export `classes` and index them on the current help page.
class_tags <- function(classes) {
  c(paste("@exportClass", classes), paste("@aliases", paste0(classes, "-class", collapse = " ")))
}

value_classes <- list(
  Value = c("Argument", "BasicBlock", "InlineAsm", "MetadataAsValue", "User"),
  User = c("Constant", "DerivedUser", "Instruction", "Operator"),
  Operator = c("FPMathOperator", "OverflowingBinaryOperator", "PossiblyExactOperator"),
  Constant = c(
    "BlockAddress", "ConstantAggregate", "ConstantData", "ConstantExpr", "ConstantPtrAuth", "DSOLocalEquivalent",
    "GlobalValue", "NoCFIValue"
  ),
  ConstantAggregate = c("ConstantArray", "ConstantStruct", "ConstantVector"),
  ConstantData = c(
    "ConstantAggregateZero", "ConstantDataSequential", "ConstantFP", "ConstantInt", "ConstantPointerNull",
    "ConstantTargetNone", "ConstantTokenNone", "UndefValue"
  ),
  ConstantDataSequential = c("ConstantDataArray", "ConstantDataVector"),
  UndefValue = "PoisonValue",
  GlobalValue = c("GlobalAlias", "GlobalObject"),
  GlobalObject = c("Function", "GlobalIFunc", "GlobalVariable"),
  Instruction = c(
    "AtomicCmpXchgInst", "AtomicRMWInst", "BinaryOperator", "BranchInst", "CallBase", "CatchReturnInst",
    "CatchSwitchInst", "CleanupReturnInst", "CmpInst", "ExtractElementInst", "FenceInst", "FuncletPadInst",
    "GetElementPtrInst", "IndirectBrInst", "InsertElementInst", "InsertValueInst", "LandingPadInst", "PHINode",
    "ResumeInst", "ReturnInst", "SelectInst", "ShuffleVectorInst", "StoreInst", "SwitchInst", "UnaryInstruction",
    "UnreachableInst"
  ),
  CmpInst = c("FCmpInst", "ICmpInst"),
  FuncletPadInst = c("CatchPadInst", "CleanupPadInst"),
  UnaryInstruction = c(
    "AllocaInst", "CastInst", "ExtractValueInst", "FreezeInst", "LoadInst", "UnaryOperator", "VAArgInst"
  ),
  CastInst = c(
    "AddrSpaceCastInst", "BitCastInst", "FPExtInst", "FPToSIInst", "FPToUIInst", "FPTruncInst", "IntToPtrInst",
    "PtrToAddrInst", "PtrToIntInst", "SExtInst", "SIToFPInst", "TruncInst", "UIToFPInst", "ZExtInst"
  ),
  CallBase = c("CallBrInst", "CallInst", "InvokeInst"),
  CallInst = "IntrinsicInst",
  IntrinsicInst = c(
    "AssumeInst", "BinaryOpIntrinsic", "ConstrainedFPIntrinsic", "DbgInfoIntrinsic", "GCProjectionInst",
    "InstrProfInstBase", "MemIntrinsicBase", "MinMaxIntrinsic", "NoAliasScopeDeclInst", "PseudoProbeInst",
    "VACopyInst", "VAEndInst", "VAStartInst", "VPIntrinsic"
  ),
  BinaryOpIntrinsic = c("SaturatingInst", "WithOverflowInst"),
  ConstrainedFPIntrinsic = "ConstrainedFPCmpIntrinsic",
  DbgInfoIntrinsic = c("DbgLabelInst", "DbgVariableIntrinsic"),
  DbgVariableIntrinsic = c("DbgDeclareInst", "DbgValueInst"),
  GCProjectionInst = c("GCRelocateInst", "GCResultInst"),
  InstrProfInstBase = c("InstrProfCoverInst", "InstrProfIncrementInst", "InstrProfValueProfileInst"),
  InstrProfIncrementInst = "InstrProfIncrementInstStep",
  MemIntrinsicBase = "MemIntrinsic",
  MemIntrinsic = c("MemSetBase", "MemTransferBase"),
  MemSetBase = "MemSetInst",
  MemTransferBase = "MemTransferInst",
  MemTransferInst = c("MemCpyInst", "MemMoveInst"),
  VPIntrinsic = c("VPCastIntrinsic", "VPCmpIntrinsic", "VPReductionIntrinsic")
)

#' Handles and their classes
#'
#' A module, and each value in it, reaches R as a *handle*: an S4 object whose `ref` slot points into LLVM.
#' `class(x)` is the name of LLVM's most derived class, such as `"LoadInst"`, and [methods::is()] follows LLVM's
#' hierarchy.
#'
#' A handle keeps its module alive, and the module is freed with its last handle. Two handles of one value are
#' [identical()]. A handle is *stale* once its value has been deleted, or after it has been saved and restored; using it
#' then is an error of class `rllvm_stale_handle_error`. To keep a module, save it as bitcode or text.
#'
#' @examples
#' f <- getModuleFunctions(parseIR("declare double @sqrt(double)"))$sqrt
#' is(f)
#' @name handles
#' @eval class_tags(c("RC++Reference", "Module", "Value", unlist(value_classes)))
NULL

setClass("RC++Reference", representation("VIRTUAL"))
# Rust checks `ref` on every use, and gives a better error than R's check of the slot would.
setClass("Module", contains = "RC++Reference", slots = c(ref = "ANY"))
setClass("Value", contains = "RC++Reference", slots = c(ref = "ANY"))
define_classes(value_classes)
