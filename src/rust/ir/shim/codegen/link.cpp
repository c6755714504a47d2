// llvm::Linker. LLVMLinkModules2 rescans the destination on each call, which is quadratic in the
// number of files.
#include "rllvm.h"

#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

// Moves the contents of each source into `destination`, and returns how many went in before the
// first failure. The sources are all destroyed.
extern "C" size_t rllvm_link(LLVMModuleRef destination, LLVMModuleRef *sources, size_t count) {
  Linker linker(*unwrap(destination));
  size_t linked = 0;
  while (linked < count && !linker.linkInModule(std::unique_ptr<Module>(unwrap(sources[linked]))))
    linked++;
  for (size_t unused = linked + 1; unused < count; unused++)
    delete unwrap(sources[unused]);
  return linked;
}
