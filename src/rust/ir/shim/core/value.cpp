// llvm::Value: its leaf classes.
#include "rllvm.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

// A subclass comes before its parent, because the first match wins.
// clang-format off
#define INTRINSIC_CLASSES(X)                                                                       \
  X(MemCpyInst) X(MemMoveInst) X(MemSetInst) X(VAStartInst) X(VAEndInst) X(VACopyInst)             \
  X(AssumeInst) X(WithOverflowInst) X(SaturatingInst) X(MinMaxIntrinsic)                           \
  X(ConstrainedFPCmpIntrinsic) X(ConstrainedFPIntrinsic) X(DbgDeclareInst) X(DbgValueInst)         \
  X(DbgLabelInst) X(GCRelocateInst) X(GCResultInst) X(InstrProfCoverInst)                          \
  X(InstrProfIncrementInstStep) X(InstrProfIncrementInst) X(InstrProfValueProfileInst)             \
  X(NoAliasScopeDeclInst) X(PseudoProbeInst) X(VPCastIntrinsic) X(VPCmpIntrinsic)                  \
  X(VPReductionIntrinsic) X(VPIntrinsic)
// clang-format on

static const char *intrinsicClass(const IntrinsicInst *call) {
#define X(Class)                                                                                                       \
  if (isa<Class>(call))                                                                                                \
    return #Class;
  INTRINSIC_CLASSES(X)
#undef X
  return "IntrinsicInst";
}

extern "C" {

// The name of the leaf class, as a string that lives for ever.
const char *rllvm_value_class(LLVMValueRef ref) {
  const Value *value = unwrap(ref);
  if (auto *call = dyn_cast<IntrinsicInst>(value))
    return intrinsicClass(call);
  switch (value->getValueID()) {
#define HANDLE_VALUE(Class)                                                                                            \
  case Value::Class##Val:                                                                                              \
    return #Class;
#define HANDLE_INSTRUCTION(Class)
#include <llvm/IR/Value.def>
#define HANDLE_INST(Number, Opcode, Class)                                                                             \
  case Value::InstructionVal + Number:                                                                                 \
    return #Class;
#include <llvm/IR/Instruction.def>
  }
  return "Value";
}
}
