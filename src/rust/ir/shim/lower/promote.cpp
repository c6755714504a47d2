// Promotes the locals of a very large function in time that follows their uses.
#include "rllvm.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace {

// For each local, mem2reg visits every block that a store dominates.
constexpr size_t MOST_VISITS = 50000;
// A local with more uses may be live throughout, and then mem2reg is the quicker.
constexpr unsigned MOST_USES = 16;

bool isLoadedAndStored(AllocaInst &local) {
  auto isPlain = [](User *user) {
    return isa<LoadInst, StoreInst>(user) || cast<Instruction>(user)->isLifetimeStartOrEnd();
  };
  return !local.hasNUsesOrMore(MOST_USES + 1) && isAllocaPromotable(&local) && all_of(local.users(), isPlain);
}

void promote(AllocaInst &local, DIBuilder &debug) {
  SmallVector<Instruction *> accesses;
  for (User *user : make_early_inc_range(local.users()))
    if (auto *access = cast<Instruction>(user); access->isLifetimeStartOrEnd())
      access->eraseFromParent();
    else
      accesses.push_back(access);
  TinyPtrVector<DbgVariableRecord *> variables = findDVRDeclares(&local);
  for (DbgVariableRecord *variable : variables)
    for (Instruction *access : accesses)
      if (auto *store = dyn_cast<StoreInst>(access))
        ConvertDebugDeclareToDebugValue(variable, store, debug);
  SmallVector<PHINode *> phis;
  SSAUpdater updater(&phis);
  LoadAndStorePromoter(accesses, updater).run(accesses);
  for (DbgVariableRecord *variable : variables) {
    for (PHINode *phi : phis)
      ConvertDebugDeclareToDebugValue(variable, phi, debug);
    variable->eraseFromParent();
  }
  local.eraseFromParent();
}

} // namespace

extern "C" void rllvm_promote_brief_locals(LLVMValueRef ref) {
  Function &function = *unwrap<Function>(ref);
  if (function.isDeclaration())
    return;
  SmallVector<AllocaInst *> locals;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && isLoadedAndStored(*local))
      locals.push_back(local);
  if (locals.size() * function.size() <= MOST_VISITS)
    return;
  DIBuilder debug(*function.getParent());
  for (AllocaInst *local : locals)
    promote(*local, debug);
}
