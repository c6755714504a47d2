// LLVM's Evaluator.
#include "rllvm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Evaluator.h>

using namespace llvm;

namespace {

// The evaluator models each local as a variable that has no module, and deletes it at the end.
bool refersToLocal(ArrayRef<Constant *> results) {
  SetVector<Constant *> seen(results.begin(), results.end());
  for (size_t i = 0; i < seen.size(); ++i) {
    if (auto *global = dyn_cast<GlobalValue>(seen[i])) {
      if (!global->getParent())
        return true;
      continue;
    }
    for (Value *operand : seen[i]->operands())
      if (auto *part = dyn_cast<Constant>(operand))
        seen.insert(part);
  }
  return false;
}

} // namespace

extern "C" {

// `arguments` fit the parameters of `ref`, a definition in a verified module. On success `changes`
// gets each changed variable and then its new initializer, in the module's order.
RllvmVerdict rllvm_evaluate(LLVMValueRef ref, const LLVMValueRef *arguments, size_t count, LLVMValueRef *value,
                            void *changes, void *invariants, RllvmValueSink push) {
  Function *function = unwrap<Function>(ref);
  Module &module = *function->getParent();
  TargetLibraryInfoImpl target{Triple(module.getTargetTriple())};
  TargetLibraryInfo library(target, function);
  Evaluator evaluator(module.getDataLayout(), &library);
  SmallVector<Constant *> constants;
  for (LLVMValueRef argument : ArrayRef(arguments, count))
    constants.push_back(unwrap<Constant>(argument));
  Constant *returned = nullptr;
  if (!evaluator.EvaluateFunction(function, returned, constants))
    return RllvmVerdictDeclined;

  auto mutated = evaluator.getMutatedInitializers();
  SmallVector<Constant *> results;
  if (returned)
    results.push_back(returned);
  for (GlobalVariable &global : module.globals()) {
    if (Constant *now = mutated.lookup(&global); now && now != global.getInitializer()) {
      results.push_back(now);
      push(changes, wrap(&global));
      push(changes, wrap(now));
    }
    if (evaluator.getInvariants().contains(&global))
      push(invariants, wrap(&global));
  }
  *value = wrap(returned);
  return refersToLocal(results) ? RllvmVerdictLocalEscapes : RllvmVerdictEvaluated;
}

// Unlike Constant::removeDeadConstantUsers(), this spares the constants that have handles.
void rllvm_drop_unused_constants(LLVMModuleRef module) {
  SetVector<Constant *> unused;
  auto consider = [&](Value *value) {
    if (isa<ConstantExpr, ConstantAggregate>(value) && value->use_empty() && !value->hasValueHandle() &&
        !value->isUsedByMetadata())
      unused.insert(cast<Constant>(value));
  };
  SetVector<Value *> reached;
  for (GlobalValue &global : unwrap(module)->global_values())
    reached.insert(&global);
  for (size_t i = 0; i < reached.size(); ++i) {
    consider(reached[i]);
    for (User *user : reached[i]->users())
      if (isa<Constant>(user))
        reached.insert(user);
  }
  while (!unused.empty()) {
    Constant *constant = unused.pop_back_val();
    SmallVector<Value *> operands(constant->operand_values());
    constant->destroyConstant();
    for_each(operands, consider);
  }
}
}
