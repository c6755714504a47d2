// llvm::Value: leaf classes and weak handles.
#include "shim.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>

using namespace llvm;

// A subclass comes before its parent, because the first match wins.
#define INTRINSIC_CLASSES(X)                                                                       \
  X(MemCpyInst) X(MemMoveInst) X(MemSetInst) X(VAStartInst) X(VAEndInst) X(VACopyInst)             \
  X(AssumeInst) X(WithOverflowInst) X(SaturatingInst) X(MinMaxIntrinsic)                           \
  X(ConstrainedFPCmpIntrinsic) X(ConstrainedFPIntrinsic) X(DbgDeclareInst) X(DbgValueInst)         \
  X(DbgLabelInst) X(GCRelocateInst) X(GCResultInst) X(InstrProfCoverInst)                          \
  X(InstrProfIncrementInstStep) X(InstrProfIncrementInst) X(InstrProfValueProfileInst)             \
  X(NoAliasScopeDeclInst) X(PseudoProbeInst) X(VPCastIntrinsic) X(VPCmpIntrinsic)                  \
  X(VPReductionIntrinsic) X(VPIntrinsic)

static const char *intrinsicClass(const IntrinsicInst *call) {
#define X(Class)                                                                                   \
  if (isa<Class>(call))                                                                            \
    return #Class;
  INTRINSIC_CLASSES(X)
#undef X
  return "IntrinsicInst";
}

extern "C" {

// The name of the leaf class, as a string that lives for ever.
const char *rllvm_value_class(const Value *value) {
  if (auto *call = dyn_cast<IntrinsicInst>(value))
    return intrinsicClass(call);
  switch (value->getValueID()) {
#define HANDLE_VALUE(Class)                                                                        \
  case Value::Class##Val:                                                                          \
    return #Class;
#define HANDLE_INSTRUCTION(Class)
#include <llvm/IR/Value.def>
#define HANDLE_INST(Number, Opcode, Class)                                                         \
  case Value::InstructionVal + Number:                                                             \
    return #Class;
#include <llvm/IR/Instruction.def>
  }
  return "Value";
}

// Rust owns the storage of a handle: three pointers that never move.
static_assert(sizeof(WeakVH) == 3 * sizeof(void *) && alignof(WeakVH) == alignof(void *));

bool rllvm_has_weak(const Value *value) { return value->hasValueHandle(); }
void rllvm_weak_init(void *storage, Value *value) { new (storage) WeakVH(value); }
Value *rllvm_weak_get(const WeakVH *handle) { return *handle; }
void rllvm_weak_drop(WeakVH *handle) { handle->~WeakVH(); }
}
