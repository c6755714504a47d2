// Optimisation remarks, which the C API can neither switch on nor take apart.
#include "rllvm.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>

using namespace llvm;

namespace {

struct Listener : DiagnosticHandler {
  std::unique_ptr<DiagnosticHandler> usual;
  RllvmRemarkSink receive;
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
    std::string said = remark->getMsg();
    const char *kind = remark->isPassed() ? "passed" : remark->isMissed() ? "missed" : "analysis";
    receive(remarks, {borrowed(remark->getFunction().getName()), borrowed(remark->getPassName()), borrowed(kind),
                      borrowed(remark->getRemarkName()), borrowed(said),
                      borrowed(place.isValid() ? place.getRelativePath() : ""), place.getLine(), place.getColumn()});
    return true;
  }
};

} // namespace

extern "C" void rllvm_start_remarks(LLVMContextRef context, RllvmRemarkSink receive, void *remarks) {
  auto listener = std::make_unique<Listener>();
  listener->usual = unwrap(context)->getDiagnosticHandler();
  listener->receive = receive;
  listener->remarks = remarks;
  unwrap(context)->setDiagnosticHandler(std::move(listener));
}

extern "C" void rllvm_stop_remarks(LLVMContextRef context) {
  auto listener = unwrap(context)->getDiagnosticHandler();
  unwrap(context)->setDiagnosticHandler(std::move(static_cast<Listener &>(*listener).usual));
}

// Whether clang made `function` at -O0. Without debug information, the best sign is that it kept the frame pointer.
extern "C" bool rllvm_is_debug_build(LLVMValueRef ref) {
  const Function *function = unwrap<Function>(ref);
  if (const DISubprogram *source = function->getSubprogram())
    return !source->isOptimized();
  return function->getFnAttribute("frame-pointer").getValueAsString() == "all";
}
