// The facts by which LLVM's Evaluator decides what it can evaluate.
#include "rllvm.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

extern "C" {

// False of a value of the wrong class.
bool rllvm_evaluator_trait(LLVMValueRef ref, RllvmTrait which) {
  const Value *value = unwrap(ref);
  auto *call = dyn_cast<CallBase>(value);
  auto *variable = dyn_cast<GlobalVariable>(value);
  switch (which) {
  case RllvmTraitVolatile:
    return isa<Instruction>(value) && cast<Instruction>(value)->isVolatile();
  case RllvmTraitFoldable:
    return call && call->getCalledFunction() && canConstantFoldCallTo(call, call->getCalledFunction());
  case RllvmTraitModelled:
    return isa<IntrinsicInst>(value) && cast<IntrinsicInst>(value)->isAssumeLikeIntrinsic();
  case RllvmTraitInterposable:
    return isa<GlobalValue>(value) && cast<GlobalValue>(value)->isInterposable();
  case RllvmTraitReadable:
    return variable && variable->hasDefinitiveInitializer();
  case RllvmTraitWritable:
    return variable && variable->hasUniqueInitializer();
  case RllvmTraitCopiesArgument:
    if (auto *parameter = dyn_cast<Argument>(value))
      return parameter->hasByValAttr() && !parameter->onlyReadsMemory();
    for (unsigned i = 0; call && i < call->arg_size(); ++i) {
      // CallBase::onlyReadsMemory() would answer for the caller's memory, not for the copy.
      if (call->isByValArgument(i) && !call->paramHasAttr(i, Attribute::ReadOnly) &&
          !call->paramHasAttr(i, Attribute::ReadNone))
        return true;
    }
  }
  return false;
}

// What a load or a store points into, or null for any other instruction.
LLVMValueRef rllvm_accessed_object(LLVMValueRef instruction) {
  const Value *address = getLoadStorePointerOperand(unwrap(instruction));
  return address ? wrap(getUnderlyingObject(address)) : nullptr;
}
}
