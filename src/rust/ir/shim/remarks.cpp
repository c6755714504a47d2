// Optimisation remarks, which the C API can neither switch on nor take apart.
#include "shim.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>

using namespace llvm;

namespace {

// The texts are the routine, pass, kind, name, message and file.
using Receiver = void (*)(void *remarks, const char *const (*texts)[6], unsigned line, unsigned column);

struct Listener : DiagnosticHandler {
  std::unique_ptr<DiagnosticHandler> usual;
  Receiver receive;
  void *remarks;

  // "size-info" is no pass: it would count every instruction after each one.
  bool isAnalysisRemarkEnabled(StringRef pass) const override { return pass != "size-info"; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    auto *remark = dyn_cast<DiagnosticInfoIROptimization>(&info);
    if (!remark)
      return usual->handleDiagnostics(info);
    DiagnosticLocation place = remark->getLocation();
    std::string routine = remark->getFunction().getName().str(), pass = remark->getPassName().str(),
                name = remark->getRemarkName().str(), text = remark->getMsg(),
                file = place.isValid() ? place.getRelativePath().str() : "";
    const char *kind = remark->isPassed() ? "passed" : remark->isMissed() ? "missed" : "analysis";
    const char *const texts[] = {routine.c_str(), pass.c_str(), kind, name.c_str(), text.c_str(), file.c_str()};
    receive(remarks, &texts, place.getLine(), place.getColumn());
    return true;
  }
};

} // namespace

extern "C" void rllvm_start_remarks(LLVMContext *context, Receiver receive, void *remarks) {
  auto listener = std::make_unique<Listener>();
  listener->usual = context->getDiagnosticHandler();
  listener->receive = receive;
  listener->remarks = remarks;
  context->setDiagnosticHandler(std::move(listener));
}

extern "C" void rllvm_stop_remarks(LLVMContext *context) {
  auto listener = context->getDiagnosticHandler();
  context->setDiagnosticHandler(std::move(static_cast<Listener &>(*listener).usual));
}

// Whether clang made `function` at -O0. Without debug information, the best sign is that it kept the frame pointer.
extern "C" bool rllvm_is_debug_build(Function *function) {
  if (const DISubprogram *source = function->getSubprogram())
    return !source->isOptimized();
  return function->getFnAttribute("frame-pointer").getValueAsString() == "all";
}
