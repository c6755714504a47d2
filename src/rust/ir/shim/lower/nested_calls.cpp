// Whether nested calls can still be seen in the IR.
#include "rllvm.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

using namespace llvm;

extern "C" {

// Whether clang left each expression as it was written.
bool rllvm_is_unoptimized(LLVMValueRef ref) {
  const Function &function = *unwrap<Function>(ref);
  const DISubprogram *source = function.getSubprogram();
  return source ? !source->isOptimized() : function.hasOptNone();
}
}
