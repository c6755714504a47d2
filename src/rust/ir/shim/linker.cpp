// llvm::Linker. LLVMLinkModules2 rescans the destination on each call, which is quadratic in the
// number of files.
#include "shim.h"

#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

// Moves the contents of each source into `destination`, and returns how many went in before the
// first failure. The sources are all destroyed.
extern "C" size_t rllvm_link(Module *destination, Module **sources, size_t count) {
  Linker linker(*destination);
  size_t linked = 0;
  while (linked < count && !linker.linkInModule(std::unique_ptr<Module>(sources[linked])))
    linked++;
  for (size_t unused = linked + 1; unused < count; unused++)
    delete sources[unused];
  return linked;
}
