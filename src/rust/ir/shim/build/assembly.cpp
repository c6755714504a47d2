// Inline assembly.
#include "rllvm.h"

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Error.h>

using namespace llvm;

// Why the constraints do not suit the function type, or null if they do.
extern "C" char *rllvm_check_constraints(LLVMTypeRef type, const char *text, size_t length) {
  Error error = InlineAsm::verify(unwrap<FunctionType>(type), StringRef(text, length));
  return error ? message(toString(std::move(error))) : nullptr;
}
