// New debug information.
#include "rllvm.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

extern "C" {

// The C API takes the unit from its builder, which knows only a unit that it made itself.
void rllvm_set_unit(LLVMMetadataRef subprogram, LLVMMetadataRef unit) {
  unwrap<DISubprogram>(subprogram)->replaceUnit(unwrap<DICompileUnit>(unit));
}

// The subprogram that a scope is, or is inside. It is null for any other metadata.
LLVMMetadataRef rllvm_scope_subprogram(LLVMMetadataRef ref) {
  auto *scope = dyn_cast<DILocalScope>(unwrap(ref));
  return scope ? wrap(scope->getSubprogram()) : nullptr;
}
}
