// What lowering for the analysis needs and the C API lacks.

#include "shim.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" {

// Bytes between neighbours in an array, or bytes stored. -1 when that is not a fixed number.
int64_t rllvm_type_bytes(LLVMModuleRef module, LLVMTypeRef ref, bool padded) {
  Type *type = unwrap(ref);
  if (!type->isSized() || type->isScalableTy())
    return -1;
  const DataLayout &layout = unwrap(module)->getDataLayout();
  return (padded ? layout.getTypeAllocSize(type) : layout.getTypeStoreSize(type)).getFixedValue();
}

// Looks through aliases, casts and constant offsets.
LLVMValueRef rllvm_base_of_address(LLVMModuleRef module, LLVMValueRef ref, int64_t *bytes) {
  const DataLayout &layout = unwrap(module)->getDataLayout();
  Value *address = unwrap(ref);
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  Value *base = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  *bytes = offset.sextOrTrunc(64).getSExtValue();
  return wrap(base);
}

// Reports each value that debug info assigns to a variable of the function's own source, and each parameter's
// variable with its position from 1. A value may be null.
void rllvm_source_variables(LLVMValueRef ref, void *state,
                            void (*found)(void *, LLVMValueRef, unsigned, const char *, size_t)) {
  Function &function = *unwrap<Function>(ref);
  const DISubprogram *source = function.getSubprogram();
  if (!source)
    return;
  auto report = [&](const DILocalVariable *variable, Value *value, bool isInlined) {
    StringRef name = variable->getName();
    if (!name.empty())
      found(state, wrap(value), isInlined ? 0 : variable->getArg(), name.data(), name.size());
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

// The declared type of the result (0) or a parameter, as a name and a count of pointers. Null when it is not known.
// Typedefs are resolved, apart from those that name an anonymous struct.
const char *rllvm_declared_type(LLVMValueRef ref, unsigned position, unsigned *pointers, size_t *length) {
  const Function &function = *unwrap<Function>(ref);
  const DISubprogram *source = function.getSubprogram();
  if (!source || !source->getType())
    return nullptr;
  auto types = source->getType()->getTypeArray();
  unsigned count = function.arg_size() + 1 + function.isVarArg();
  if (position >= types.size() || (position > 0 && types.size() != count))
    return nullptr;
  StringRef name = "void";
  *pointers = 0;
  const DIType *type = types[position];
  // The limit ends a cycle in damaged debug info.
  for (unsigned step = 0; type && step < 100; step++) {
    unsigned tag = type->getTag();
    if (tag == dwarf::DW_TAG_pointer_type || tag == dwarf::DW_TAG_reference_type) {
      ++*pointers;
      name = "void";
    } else if (!type->getName().empty()) {
      name = type->getName();
    }
    auto *derived = dyn_cast<DIDerivedType>(type);
    auto *enumeration = tag == dwarf::DW_TAG_enumeration_type ? dyn_cast<DICompositeType>(type) : nullptr;
    type = derived ? derived->getBaseType() : enumeration ? enumeration->getBaseType() : nullptr;
  }
  *length = name.size();
  return name.data();
}

// Whether clang left each expression as it was written.
bool rllvm_is_unoptimised(LLVMValueRef ref) {
  const Function &function = *unwrap<Function>(ref);
  const DISubprogram *source = function.getSubprogram();
  return source ? !source->isOptimized() : function.hasOptNone();
}
}
