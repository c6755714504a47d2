// Constant addresses.
#include "rllvm.h"

#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" {

// Looks through aliases, casts and constant offsets.
LLVMValueRef rllvm_base_of_address(LLVMModuleRef module, LLVMValueRef ref, int64_t *bytes) {
  const DataLayout &layout = unwrap(module)->getDataLayout();
  Value *address = unwrap(ref);
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  Value *base = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  *bytes = offset.sextOrTrunc(64).getSExtValue();
  return wrap(base);
}
}
