// llvm::LLParser, for errors with a position and for a parse that cannot end the process.
#include "shim.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/DebugInfo.h>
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

// Debug info is only safe to read once verified. LLVM's version of this step aborts on invalid IR.
static void dropUnusableDebugInfo(Module &module) {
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
  dropUnusableDebugInfo(*module);
  return true;
}
