// LLVM's MustBeExecutedContextExplorer. Every function here needs a verified module.
#include "rllvm.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MustExecute.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

#include <optional>

using namespace llvm;

namespace {

// An explorer of one function. Most steps stay within a block, so each analysis waits until it is
// asked for.
struct Exploration {
  std::optional<DominatorTree> dominators;
  std::optional<PostDominatorTree> postDominators;
  std::optional<LoopInfo> loops;
  MustBeExecutedContextExplorer explorer;

  template <typename Tree> static Tree *treeOf(std::optional<Tree> &tree, const Function &f) {
    return tree ? &*tree : &tree.emplace(const_cast<Function &>(f));
  }

  Exploration(bool inter_block, bool forward, bool backward)
      : explorer(
            inter_block, forward, backward,
            [this](const Function &f) { return loops ? &*loops : &loops.emplace(*treeOf(dominators, f)); },
            [this](const Function &f) { return treeOf(dominators, f); },
            [this](const Function &f) { return treeOf(postDominators, f); }) {}
};

} // namespace

extern "C" {

// An instruction that is found in both directions is reported twice.
void rllvm_must_execute(LLVMValueRef point, bool inter_block, bool forward, bool backward, void *state,
                        RllvmValueSink found) {
  Exploration exploration(inter_block, forward, backward);
  for (const Instruction *instruction : exploration.explorer.range(unwrap<Instruction>(point)))
    found(state, wrap(instruction));
}

LLVMValueRef rllvm_must_execute_step(LLVMValueRef ref, bool inter_block, bool forward) {
  Exploration exploration(inter_block, true, true);
  auto &explorer = exploration.explorer;
  auto *point = unwrap<Instruction>(ref);
  return wrap(forward ? explorer.getMustBeExecutedNextInstruction(explorer.begin(point), point)
                      : explorer.getMustBeExecutedPrevInstruction(explorer.begin(point), point));
}

LLVMBasicBlockRef rllvm_join_point(LLVMBasicBlockRef block, bool forward) {
  Exploration exploration(true, true, true);
  return wrap(forward ? exploration.explorer.findForwardJoinPoint(unwrap(block))
                      : exploration.explorer.findBackwardJoinPoint(unwrap(block)));
}
}
