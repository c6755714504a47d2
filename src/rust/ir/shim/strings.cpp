// Text that LLVM derives from bytes: demangled names, and who wrote a bitcode file.
#include "shim.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>

using namespace llvm;

extern "C" {

char *rllvm_demangle(const char *name, size_t length) {
  return message(demangle(std::string_view(name, length)));
}

// Such as "LLVM22.1.8". Empty if the file does not say, and null if it cannot be read.
char *rllvm_bitcode_producer(const char *bytes, size_t length) {
  auto producer = getBitcodeProducerString(MemoryBufferRef(StringRef(bytes, length), ""));
  if (producer)
    return message(*producer);
  consumeError(producer.takeError());
  return nullptr;
}
}
