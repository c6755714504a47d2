// llvm::Use.
#include "rllvm.h"

#include <llvm/IR/Use.h>

using namespace llvm;

extern "C" {

unsigned rllvm_operand_number(LLVMUseRef use) { return unwrap(use)->getOperandNo(); }
}
