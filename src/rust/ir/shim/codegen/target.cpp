// What the C API does not tell about targets.
#include "rllvm.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

static const MCSubtargetInfo &subtarget(LLVMTargetMachineRef machine) {
  return *reinterpret_cast<TargetMachine *>(machine)->getMCSubtargetInfo();
}

extern "C" void rllvm_initialize_targets(void) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
}

extern "C" bool rllvm_target_has_cpu(LLVMTargetMachineRef machine, const char *cpu) {
  return subtarget(machine).isCPUStringValid(cpu);
}

extern "C" bool rllvm_target_has_feature(LLVMTargetMachineRef machine, const char *name) {
  return any_of(subtarget(machine).getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &feature) { return StringRef(feature.Key) == name; });
}
