// Copies a module one function at a time.
#include "rllvm.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

// The counterpart of each global of the original.
struct RllvmCopies {
  ValueToValueMapTy values;
};

namespace {

// A constant may hold the address of a block, so such a body cannot wait.
bool hasAddressedBlock(const Function &function) {
  return any_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); });
}

// A context never frees a copy of debug information.
void shareDebugInfo(Module &module, ValueToValueMapTy &copies) {
  auto share = [&](MDNode *node) {
    if (node)
      copies.MD()[node].reset(node);
  };
  for (DICompileUnit *unit : module.debug_compile_units())
    share(unit);
  for (GlobalVariable &global : module.globals())
    share(global.getMetadata(LLVMContext::MD_dbg));
  for (Function &function : module) {
    share(function.getSubprogram());
    if (!hasAddressedBlock(function))
      continue;
    for (Instruction &instruction : instructions(function)) {
      share(instruction.getDebugLoc().get());
      for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
        share(record.getDebugLoc().get());
        share(record.getVariable());
      }
    }
  }
}

void redirect(Instruction &instruction, function_ref<Value *(Value *)> counterpart) {
  for (Use &operand : instruction.operands())
    if (Value *own = counterpart(operand); own != operand)
      operand.set(own);
  if (auto *phi = dyn_cast<PHINode>(&instruction))
    for (unsigned edge = 0; edge < phi->getNumIncomingValues(); edge++)
      phi->setIncomingBlock(edge, cast<BasicBlock>(counterpart(phi->getIncomingBlock(edge))));
  for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
    for (auto [position, value] : enumerate(SmallVector<Value *>(record.location_ops())))
      record.replaceVariableLocationOp(position, counterpart(value));
    if (record.isDbgAssign() && record.getAddress())
      record.setAddress(counterpart(record.getAddress()));
  }
}

} // namespace

extern "C" {

RllvmCopies *rllvm_copies_new(void) { return new RllvmCopies; }

void rllvm_copies_drop(RllvmCopies *copies) { delete copies; }

// A copy in which most functions lack their bodies.
LLVMModuleRef rllvm_copy_outline(LLVMModuleRef ref, RllvmCopies *copies) {
  Module &module = *unwrap(ref);
  shareDebugInfo(module, copies->values);
  auto isWhole = [](const GlobalValue *value) {
    auto *function = dyn_cast<Function>(value);
    return !function || hasAddressedBlock(*function);
  };
  return wrap(CloneModule(module, copies->values, isWhole).release());
}

// Gives a function's counterpart its body. False if there is none to give. CloneFunctionInto() takes several times as
// long, since it tracks each value with a handle, maps all metadata and names every instruction.
bool rllvm_copy_body(LLVMValueRef ref, RllvmCopies *copies) {
  Function &original = *unwrap<Function>(ref);
  Function &copy = *cast<Function>(copies->values[&original]);
  if (original.isDeclaration() || !copy.isDeclaration())
    return false;
  DenseMap<const Value *, Value *> known;
  for (auto [theirs, own] : zip(original.args(), copy.args())) {
    own.setName(theirs.getName());
    known[&theirs] = &own;
  }
  for (BasicBlock &block : original) {
    BasicBlock *own = BasicBlock::Create(copy.getContext(), block.getName(), &copy);
    known[&block] = own;
    for (Instruction &instruction : block) {
      Instruction *clone = instruction.clone();
      clone->insertInto(own, own->end());
      clone->cloneDebugInfoFrom(&instruction);
      known[&instruction] = clone;
    }
  }
  auto counterpart = [&](Value *value) {
    if (isa<ConstantData, MetadataAsValue, InlineAsm>(value))
      return value;
    Value *&own = known[value];
    return own ? own : own = MapValue(value, copies->values);
  };
  // Through a shared ID, a pass would reach the original's records.
  DenseMap<DIAssignID *, DIAssignID *> assignments;
  for (Instruction &instruction : instructions(copy)) {
    redirect(instruction, counterpart);
    at::remapAssignID(assignments, instruction);
  }
  copy.setLinkage(original.getLinkage());
  copy.copyMetadata(&original, 0);
  if (original.hasPersonalityFn())
    copy.setPersonalityFn(cast<Constant>(counterpart(original.getPersonalityFn())));
  return true;
}

void rllvm_delete_body(LLVMValueRef ref) { unwrap<Function>(ref)->deleteBody(); }
}
