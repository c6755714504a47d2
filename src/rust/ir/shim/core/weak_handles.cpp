// llvm::WeakVH, in storage that Rust owns and never moves.
#include "rllvm.h"

#include <llvm/IR/ValueHandle.h>

using namespace llvm;

static_assert(sizeof(WeakVH) == sizeof(RllvmWeakHandle) && alignof(WeakVH) == alignof(RllvmWeakHandle));

extern "C" {

bool rllvm_has_weak(LLVMValueRef value) { return unwrap(value)->hasValueHandle(); }

void rllvm_weak_init(RllvmWeakHandle *storage, LLVMValueRef value) { new (storage) WeakVH(unwrap(value)); }

LLVMValueRef rllvm_weak_get(const RllvmWeakHandle *handle) {
  Value *value = *reinterpret_cast<const WeakVH *>(handle);
  return wrap(value);
}

void rllvm_weak_drop(RllvmWeakHandle *handle) { reinterpret_cast<WeakVH *>(handle)->~WeakVH(); }
}
