// Who wrote a bitcode file.
#include "rllvm.h"

#include <llvm/Bitcode/BitcodeReader.h>

using namespace llvm;

extern "C" {

// Such as "LLVM22.1.8". Empty if the file does not say, and null if it cannot be read.
char *rllvm_bitcode_producer(const char *bytes, size_t length) {
  auto producer = getBitcodeProducerString(MemoryBufferRef(StringRef(bytes, length), ""));
  if (producer)
    return message(*producer);
  consumeError(producer.takeError());
  return nullptr;
}
}
