// The flags of instructions.
#include "rllvm.h"

#include <llvm/IR/Instruction.h>

using namespace llvm;

extern "C" {

// Unlike `LLVMGetVolatile`, this accepts any instruction, and knows the memory intrinsics.
bool rllvm_is_volatile(LLVMValueRef ref) { return unwrap<Instruction>(ref)->isVolatile(); }
}
