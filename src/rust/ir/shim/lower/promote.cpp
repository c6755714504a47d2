// Promotes the locals of one function. LLVM 19's C API runs passes only on whole modules.
#include "rllvm.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>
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

// In a very large function, this takes time that follows the uses of the locals.
void promoteBriefLocals(Function &function) {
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

} // namespace

extern "C" void rllvm_promote_locals(LLVMValueRef ref) {
  Function &function = *unwrap<Function>(ref);
  promoteBriefLocals(function);
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  // mem2reg is the quicker way to promote the simple locals, which are most.
  analyses.invalidate(function, PromotePass().run(function, analyses));
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
}
