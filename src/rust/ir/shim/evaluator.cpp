// LLVM's Evaluator, and the facts by which it decides what it can evaluate.

#include "shim.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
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

// The same as `Verdict` in Rust.
enum Verdict : uint8_t { Evaluated, Declined, LocalEscapes };

// `arguments` fit the parameters of `ref`, a definition in a verified module. On success `changes`
// gets each changed variable and then its new initializer, in the module's order.
Verdict rllvm_evaluate(LLVMValueRef ref, Constant *const *arguments, size_t count,
                       LLVMValueRef *value, void *changes, void *invariants,
                       void (*push)(void *, LLVMValueRef)) {
  Function *function = unwrap<Function>(ref);
  Module &module = *function->getParent();
  TargetLibraryInfoImpl target{Triple(module.getTargetTriple())};
  TargetLibraryInfo library(target, function);
  Evaluator evaluator(module.getDataLayout(), &library);
  Constant *returned = nullptr;
  if (!evaluator.EvaluateFunction(function, returned,
                                  SmallVector<Constant *>(arguments, arguments + count)))
    return Declined;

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
  return refersToLocal(results) ? LocalEscapes : Evaluated;
}

// Unlike Constant::removeDeadConstantUsers(), this spares the constants that have handles.
void rllvm_drop_unused_constants(LLVMModuleRef module) {
  SetVector<Constant *> unused;
  auto consider = [&](Value *value) {
    if (isa<ConstantExpr, ConstantAggregate>(value) && value->use_empty() &&
        !value->hasValueHandle() && !value->isUsedByMetadata())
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

// The same as `Trait` in Rust.
enum Trait : uint8_t { Volatile, Foldable, Modelled, Interposable, Readable, Writable, CopiesArgument };

// False of a value of the wrong class.
bool rllvm_evaluator_trait(const Value *value, Trait trait) {
  auto *call = dyn_cast<CallBase>(value);
  auto *variable = dyn_cast<GlobalVariable>(value);
  switch (trait) {
  case Volatile:
    return isa<Instruction>(value) && cast<Instruction>(value)->isVolatile();
  case Foldable:
    return call && call->getCalledFunction() &&
           canConstantFoldCallTo(call, call->getCalledFunction());
  case Modelled:
    return isa<IntrinsicInst>(value) && cast<IntrinsicInst>(value)->isAssumeLikeIntrinsic();
  case Interposable:
    return isa<GlobalValue>(value) && cast<GlobalValue>(value)->isInterposable();
  case Readable:
    return variable && variable->hasDefinitiveInitializer();
  case Writable:
    return variable && variable->hasUniqueInitializer();
  case CopiesArgument:
    if (auto *parameter = dyn_cast<Argument>(value))
      return parameter->hasByValAttr() && !parameter->onlyReadsMemory();
    for (unsigned i = 0; call && i < call->arg_size(); ++i) {
      // CallBase::onlyReadsMemory() would answer for the caller's memory, not for the copy.
      if (call->isByValArgument(i) && !call->paramHasAttr(i, Attribute::ReadOnly) &&
          !call->paramHasAttr(i, Attribute::ReadNone))
        return true;
    }
  }
  return false;
}

// What a load or a store points into, or null for any other instruction.
LLVMValueRef rllvm_accessed_object(const Instruction *instruction) {
  const Value *address = getLoadStorePointerOperand(instruction);
  return address ? wrap(getUnderlyingObject(address)) : nullptr;
}
}
