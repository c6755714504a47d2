// Copies a module with the bodies of only some functions.
#include "rllvm.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

// The copy has the bodies of the functions from `first` up to `end`. It shares their debug information, since a
// context never frees a copy of that.
extern "C" LLVMModuleRef rllvm_copy_part(LLVMModuleRef ref, size_t first, size_t end) {
  Module &module = *unwrap(ref);
  ValueToValueMapTy copies;
  auto share = [&](MDNode *node) {
    if (node)
      copies.MD()[node].reset(node);
  };
  for (DICompileUnit *unit : module.debug_compile_units())
    share(unit);
  for (GlobalVariable &global : module.globals())
    share(global.getMetadata(LLVMContext::MD_dbg));
  SmallPtrSet<const GlobalValue *, 32> others;
  for (auto [position, function] : enumerate(module.functions())) {
    share(function.getSubprogram());
    // A constant may hold the address of a block.
    auto isAddressed = [](BasicBlock &block) { return block.hasAddressTaken(); };
    if ((position < first || position >= end) && none_of(function, isAddressed)) {
      others.insert(&function);
      continue;
    }
    for (Instruction &instruction : instructions(function)) {
      share(instruction.getDebugLoc().get());
      for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
        share(record.getDebugLoc().get());
        share(record.getVariable());
      }
    }
  }
  return wrap(CloneModule(module, copies, [&](const GlobalValue *value) { return !others.contains(value); }).release());
}
