// Dominator and post-dominator trees.
#include "dominators.h"

using namespace llvm;

extern "C" {

RllvmDominators *rllvm_dominators_new(LLVMValueRef function) {
  return new RllvmDominators(*unwrap<Function>(function));
}

void rllvm_dominators_drop(RllvmDominators *dominators) { delete dominators; }

bool rllvm_is_reachable(RllvmDominators *dominators, LLVMValueRef block) {
  return dominators->tree.isReachableFromEntry(unwrap<BasicBlock>(block));
}

bool rllvm_dominates(RllvmDominators *dominators, bool post, LLVMValueRef a, LLVMValueRef b) {
  BasicBlock *first = unwrap<BasicBlock>(a), *second = unwrap<BasicBlock>(b);
  return post ? dominators->postTree.dominates(first, second) : dominators->tree.dominates(first, second);
}

bool rllvm_comes_before(LLVMValueRef a, LLVMValueRef b) {
  return unwrap<Instruction>(a)->comesBefore(unwrap<Instruction>(b));
}

LLVMValueRef rllvm_immediate_dominator(RllvmDominators *dominators, bool post, LLVMValueRef ref) {
  auto *block = unwrap<BasicBlock>(ref);
  auto *node = post ? dominators->postTree.getNode(block) : dominators->tree.getNode(block);
  return wrapValue(node && node->getIDom() ? node->getIDom()->getBlock() : nullptr);
}
}
