// llvm::LLParser, for errors with a position and for a parse that cannot end the process.
#include "rllvm.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

// LLVM reads the keys of module flags unchecked, even in the verifier.
static bool hasFlagWithoutKey(const Module &module) {
  const NamedMDNode *flags = module.getNamedMetadata("llvm.module.flags");
  return flags && any_of(flags->operands(), [](const MDNode *flag) {
           return flag->getNumOperands() != 3 || !isa_and_nonnull<MDString>(flag->getOperand(1).get());
         });
}

// Adds `text`, which has a NUL at `text[length]`, to `module`. Returns whether it parsed.
extern "C" bool rllvm_parse_assembly(LLVMModuleRef ref, const char *text, size_t length, RllvmSyntaxError *error) {
  Module *module = unwrap(ref);
  StringRef source(text, length);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(source), SMLoc());
  sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  SMDiagnostic diagnostic;
  LLParser parser(source, sources, diagnostic, module, nullptr, module->getContext());
  // LLVM's own check of debug info aborts on invalid IR.
  if (parser.Run(/*UpgradeDebugInfo=*/false)) {
    *error = {diagnostic.getLineNo(), diagnostic.getColumnNo(), message(diagnostic.getMessage().str()),
              message(diagnostic.getLineContents().str())};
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
  return true;
}
