// Terminators.
#include "rllvm.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

extern "C" {

// Case values stopped being operands in LLVM 22.
LLVMValueRef rllvm_case_value(LLVMValueRef instruction, unsigned index) {
  return wrap((unwrap<SwitchInst>(instruction)->case_begin() + index)->getCaseValue());
}
}
