// Demangling.
#include "rllvm.h"

#include <llvm/Demangle/Demangle.h>

using namespace llvm;

extern "C" {

char *rllvm_demangle(const char *name, size_t length) { return message(demangle(std::string_view(name, length))); }
}
