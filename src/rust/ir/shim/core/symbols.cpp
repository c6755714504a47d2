// A module's table of names.
#include "rllvm.h"

#include <llvm/IR/Module.h>

using namespace llvm;

extern "C" {

LLVMValueRef rllvm_named_value(LLVMModuleRef module, const char *name, size_t length) {
  return wrap(unwrap(module)->getNamedValue(StringRef(name, length)));
}
}
