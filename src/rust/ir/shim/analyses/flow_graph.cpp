// The labels of a control-flow graph's nodes.
#include "rllvm.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

extern "C" {

// Each block's label, then its instructions if wanted. Printing them one by one would number the
// function's values afresh each time.
void rllvm_block_texts(LLVMValueRef ref, bool instructions, RllvmMessageSink sink, void *to) {
  auto *f = unwrap<Function>(ref);
  ModuleSlotTracker slots(f->getParent(), false);
  slots.incorporateFunction(*f);
  auto send = [&](auto print) {
    std::string text;
    raw_string_ostream out(text);
    print(out);
    sink(to, message(text));
  };
  for (BasicBlock &block : *f) {
    send([&](raw_ostream &out) { block.printAsOperand(out, false, slots); });
    if (instructions)
      for (Instruction &instruction : block)
        send([&](raw_ostream &out) { instruction.print(out, slots); });
  }
}
}
