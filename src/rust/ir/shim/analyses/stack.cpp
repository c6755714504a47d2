// Runs code generation as far as prologue and epilogue insertion, and records each machine
// function on both sides of that pass.
#include "rllvm.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace {

// Empty for a call through a register.
StringRef calleeName(const MachineInstr &call) {
  for (const MachineOperand &operand : call.operands()) {
    if (operand.isSymbol())
      return operand.getSymbolName();
    if (operand.isGlobal())
      if (auto *callee = dyn_cast_or_null<Function>(operand.getGlobal()->getAliaseeObject()))
        return callee->getName();
  }
  return "";
}

void recordBlocks(MachineFunction &function, const RllvmFrameSink &out) {
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  DenseMap<const MachineBasicBlock *, unsigned> positions;
  for (const MachineBasicBlock &block : function)
    positions.insert({&block, positions.size()});

  out.function(out.state, borrowed(function.getName()));
  for (const MachineBasicBlock &block : function) {
    StringRef name = block.getBasicBlock() ? block.getBasicBlock()->getName() : "";
    out.block(out.state, borrowed(name), block.getCallFrameSize(), block.isReturnBlock());
    for (const MachineBasicBlock *successor : block.successors())
      out.successor(out.state, positions.lookup(successor));
    for (const MachineInstr &instruction : block)
      if (info.isFrameInstr(instruction))
        out.call_frame(out.state, info.isFrameSetup(instruction), info.getFrameTotalSize(instruction));
  }
}

void recordObjects(MachineFunction &function, const RllvmFrameSink &out) {
  const MachineFrameInfo &frame = function.getFrameInfo();
  DenseMap<int, StringRef> variables;
  for (const auto &variable : function.getInStackSlotVariableDbgInfo())
    variables.insert({variable.getStackSlot(), variable.Var->getName()});
  DenseSet<int> saved;
  for (const CalleeSavedInfo &info : frame.getCalleeSavedInfo())
    if (!info.isSpilledToReg())
      saved.insert(info.getFrameIdx());

  for (int i = frame.getObjectIndexBegin(); i < frame.getObjectIndexEnd(); i++) {
    if (frame.isDeadObjectIndex(i))
      continue;
    const AllocaInst *alloca = frame.getObjectAllocation(i);
    bool scalable = frame.getStackID(i) == TargetStackID::ScalableVector;
    RllvmStackObject object;
    object.name = borrowed(variables.count(i) ? variables[i] : alloca ? alloca->getName() : "");
    object.kind = borrowed(frame.isVariableSizedObjectIndex(i) || scalable ? "dynamic"
                           : saved.contains(i)                             ? "saved"
                           : frame.isSpillSlotObjectIndex(i)               ? "spill"
                           : frame.isFixedObjectIndex(i)                   ? "fixed"
                                                                           : "local");
    object.size = frame.getObjectSize(i);
    object.offset = frame.getObjectOffset(i);
    object.alignment = frame.getObjectAlign(i).value();
    out.object(out.state, object);
  }
}

void recordFrame(MachineFunction &function, const RllvmFrameSink &out) {
  const MachineFrameInfo &frame = function.getFrameInfo();
  const TargetSubtargetInfo &target = function.getSubtarget();
  const TargetFrameLowering &lowering = *target.getFrameLowering();
  RllvmFrameSizes sizes;
  sizes.size = frame.getStackSize();
  sizes.local_area = lowering.getOffsetOfLocalArea();
  sizes.call_frame = lowering.hasReservedCallFrame(function) ? 0 : frame.getMaxCallFrameSize();
  sizes.realignment = target.getRegisterInfo()->hasStackRealignment(function) ? frame.getMaxAlign().value() : 0;
  out.sizes(out.state, sizes);
  recordObjects(function, out);
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : block.instrs())
      if (instruction.isCall(MachineInstr::IgnoreBundle) && !instruction.isBundle())
        out.callee(out.state, borrowed(calleeName(instruction)));
}

struct Probe : MachineFunctionPass {
  using Look = void (*)(MachineFunction &, const RllvmFrameSink &);
  static char ID;
  Look look;
  const RllvmFrameSink &out;

  Probe(Look look, const RllvmFrameSink &out) : MachineFunctionPass(ID), look(look), out(out) {}
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(MachineFunction &function) override {
    look(function, out);
    return false;
  }
};
char Probe::ID = 0;

// LLVM's own way to stop a pipeline early is a global command-line option.
struct ProbingManager : legacy::PassManager {
  RllvmFrameSink out;
  bool probed = false;
  std::vector<std::unique_ptr<Pass>> unused;

  void add(Pass *pass) override {
    if (probed) {
      unused.emplace_back(pass);
      return;
    }
    // NVPTX has a pass of its own, whose identity is private.
    probed = pass->getPassID() == &PrologEpilogCodeInserterID || pass->getPassName().contains("Prolog Epilog");
    if (probed)
      legacy::PassManager::add(new Probe(recordBlocks, out));
    legacy::PassManager::add(pass);
    if (probed) {
      legacy::PassManager::add(new Probe(recordFrame, out));
      legacy::PassManager::add(createFreeMachineFunctionPass());
    }
  }
};

} // namespace

// Ruins `module`. `only` is the one function to compile, or null for all. Gives false if the target lays out no frames.
extern "C" bool rllvm_record_frames(LLVMTargetMachineRef target, LLVMModuleRef module, LLVMValueRef only,
                                    RllvmFrameSink sink) {
  for (Function &function : *unwrap(module)) {
    if (!function.hasName())
      function.setName("unnamed");
    if (wrap(&function) == only && function.hasAvailableExternallyLinkage())
      function.setLinkage(GlobalValue::ExternalLinkage);
    if (only && wrap(&function) != only && !function.isDeclaration()) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
  }

  TargetMachine &machine = *reinterpret_cast<TargetMachine *>(target);
  raw_null_ostream nowhere;
  ProbingManager passes;
  passes.out = sink;
  using Generator = std::remove_reference_t<decltype(std::declval<MachineModuleInfo>().getTarget())>;
  auto *info = new MachineModuleInfoWrapperPass(static_cast<Generator *>(&machine));
  if (machine.addPassesToEmitFile(passes, nowhere, nullptr, CodeGenFileType::AssemblyFile, true, info) ||
      !passes.probed)
    return false;
  // The assembly printer would have done this.
  machine.getObjFileLowering()->Initialize(info->getMMI().getContext(), machine);
  passes.run(*unwrap(module));
  return true;
}
