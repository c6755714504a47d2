// What a call refers to.
#include "rllvm.h"

#include <llvm/IR/Value.h>

using namespace llvm;

extern "C" {

LLVMValueRef rllvm_behind_aliases(LLVMValueRef value) { return wrap(unwrap(value)->stripPointerCastsAndAliases()); }
}
