// Edits of blocks and phi nodes.
#include "rllvm.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

extern "C" {

// Moves `first` and what follows it to a new block, to which the old one branches. The block has a terminator.
LLVMBasicBlockRef rllvm_split_block(LLVMValueRef first) {
  auto *instruction = unwrap<Instruction>(first);
  return wrap(instruction->getParent()->splitBasicBlock(instruction->getIterator()));
}

void rllvm_set_incoming_block(LLVMValueRef phi, unsigned index, LLVMBasicBlockRef block) {
  unwrap<PHINode>(phi)->setIncomingBlock(index, unwrap(block));
}

void rllvm_remove_incoming(LLVMValueRef phi, unsigned index) {
  unwrap<PHINode>(phi)->removeIncomingValue(index, /*DeletePHIIfEmpty=*/false);
}

// `LLVMSetFastMathFlags` only adds to them.
void rllvm_clear_fast_math(LLVMValueRef ref) { unwrap<Instruction>(ref)->copyFastMathFlags(FastMathFlags()); }
}
