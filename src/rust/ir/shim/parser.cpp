// llvm::LLParser, for errors with a position and for a parse that cannot end the process.
#include "shim.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

struct SyntaxError {
  int line;
  int column;
  char *message;
  char *source;
};

// LLVM reads the keys of module flags unchecked, even in the verifier.
static bool hasFlagWithoutKey(const Module &module) {
  const NamedMDNode *flags = module.getNamedMetadata("llvm.module.flags");
  return flags && any_of(flags->operands(), [](const MDNode *flag) {
           return flag->getNumOperands() != 3 || !isa_and_nonnull<MDString>(flag->getOperand(1).get());
         });
}

// The verifier accepts an empty `!llvm.loop`, which says nothing, and StripDebugInfo crashes on it.
static void dropEmptyLoopNodes(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (MDNode *loop = instruction.getMetadata(LLVMContext::MD_loop); loop && !loop->getNumOperands())
        instruction.setMetadata(LLVMContext::MD_loop, nullptr);
}

// Debug info is only safe to read once verified. LLVM's version of this step aborts on invalid IR.
static void dropUnusableDebugInfo(Module &module) {
  dropEmptyLoopNodes(module);
  if (getDebugMetadataVersionFromModule(module) != DEBUG_METADATA_VERSION || verifyModule(module))
    StripDebugInfo(module);
}

// Adds `text`, which has a NUL at `text[length]`, to `module`. Returns whether it parsed.
extern "C" bool rllvm_parse_assembly(Module *module, const char *text, size_t length,
                                     SyntaxError *error) {
  StringRef source(text, length);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(source), SMLoc());
  sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  SMDiagnostic diagnostic;
  LLParser parser(source, sources, diagnostic, module, nullptr, module->getContext());
  if (parser.Run(/*UpgradeDebugInfo=*/false)) {
    *error = {diagnostic.getLineNo(), diagnostic.getColumnNo(),
              message(diagnostic.getMessage().str()), message(diagnostic.getLineContents().str())};
    return false;
  }
  if (hasFlagWithoutKey(*module)) {
    size_t at = source.find("!llvm.module.flags");
    SMLoc place = SMLoc::getFromPointer(text + (at == StringRef::npos ? 0 : at));
    diagnostic = sources.GetMessage(place, SourceMgr::DK_Error, "");
    *error = {diagnostic.getLineNo(), diagnostic.getColumnNo(),
              message("a module flag must have a behaviour, a key and a value"),
              message(diagnostic.getLineContents().str())};
    return false;
  }
  dropUnusableDebugInfo(*module);
  return true;
}
