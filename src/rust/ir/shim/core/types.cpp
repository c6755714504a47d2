// Types that the C API cannot reach.
#include "rllvm.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

extern "C" {

void rllvm_struct_types(LLVMModuleRef ref, void *state, void (*found)(void *, LLVMTypeRef)) {
  for (StructType *record : unwrap(ref)->getIdentifiedStructTypes())
    found(state, wrap(record));
}

// Null unless `ref` is a `getelementptr`, as an instruction or a constant.
LLVMTypeRef rllvm_gep_result_element_type(LLVMValueRef ref) {
  auto *address = dyn_cast<GEPOperator>(unwrap(ref));
  return address ? wrap(address->getResultElementType()) : nullptr;
}

bool rllvm_has_fixed_size(LLVMTypeRef type) { return unwrap(type)->isSized() && !unwrap(type)->isScalableTy(); }
}
