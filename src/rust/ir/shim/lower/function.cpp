// What debug information calls a function and its variables.
#include "rllvm.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" {

// Reports each value that debug info assigns to a variable of the function's own source, and each parameter's
// variable with its position from 1. A value may be null.
void rllvm_source_variables(LLVMValueRef ref, void *state, void (*found)(void *, LLVMValueRef, unsigned, RllvmText)) {
  Function &function = *unwrap<Function>(ref);
  const DISubprogram *source = function.getSubprogram();
  if (!source)
    return;
  auto report = [&](const DILocalVariable *variable, Value *value, bool isInlined) {
    StringRef name = variable->getName();
    if (!name.empty())
      found(state, wrap(value), isInlined ? 0 : variable->getArg(), borrowed(name));
  };
  for (const DINode *node : source->getRetainedNodes())
    if (auto *variable = dyn_cast_or_null<DILocalVariable>(node))
      report(variable, nullptr, false);
  for (Instruction &instruction : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      bool isWhole = !record.hasArgList() && record.getExpression()->getNumElements() == 0;
      report(record.getVariable(), isWhole ? record.getVariableLocationOp(0) : nullptr,
             record.getDebugLoc().getInlinedAt() != nullptr);
    }
}

// The name in the source, without namespaces or the suffix that linking adds to a static function.
const char *rllvm_source_name(LLVMValueRef ref, size_t *length) {
  const DISubprogram *source = unwrap<Function>(ref)->getSubprogram();
  StringRef name = source ? source->getName() : StringRef();
  *length = name.size();
  return name.data();
}
}
