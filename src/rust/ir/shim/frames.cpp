// Runs code generation as far as prologue and epilogue insertion, and records each machine
// function on both sides of that pass. `ir/src/stack/record.rs` reads the record.
#include "shim.h"

#include <llvm-c/TargetMachine.h>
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

// A number is 8 bytes, and a text follows its length. In a list, 1 precedes each item and 0 ends it.
struct Record {
  std::string bytes;
  void number(int64_t value) { bytes.append(reinterpret_cast<const char *>(&value), sizeof value); }
  void text(StringRef value) {
    number(value.size());
    bytes.append(value.begin(), value.end());
  }
  void item() { number(1); }
  void end() { number(0); }
};

// Empty for a call through a register.
StringRef callee_name(const MachineInstr &call) {
  for (const MachineOperand &operand : call.operands()) {
    if (operand.isSymbol())
      return operand.getSymbolName();
    if (operand.isGlobal())
      if (auto *callee = dyn_cast_or_null<Function>(operand.getGlobal()->getAliaseeObject()))
        return callee->getName();
  }
  return "";
}

void record_blocks(MachineFunction &function, Record &out) {
  const TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  DenseMap<const MachineBasicBlock *, unsigned> positions;
  for (const MachineBasicBlock &block : function)
    positions.insert({&block, positions.size()});

  out.item();
  out.text(function.getName());
  for (const MachineBasicBlock &block : function) {
    out.item();
    out.text(block.getBasicBlock() ? block.getBasicBlock()->getName() : "");
    out.number(block.getCallFrameSize());
    out.number(block.isReturnBlock());
    for (const MachineBasicBlock *successor : block.successors()) {
      out.item();
      out.number(positions.lookup(successor));
    }
    out.end();
    for (const MachineInstr &instruction : block) {
      if (!info.isFrameInstr(instruction))
        continue;
      out.item();
      out.number(info.isFrameSetup(instruction));
      out.number(info.getFrameTotalSize(instruction));
    }
    out.end();
  }
  out.end();
}

void record_objects(MachineFunction &function, Record &out) {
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
    out.item();
    out.text(variables.count(i) ? variables[i] : alloca ? alloca->getName() : "");
    out.text(frame.isVariableSizedObjectIndex(i) || scalable ? "dynamic"
             : saved.contains(i)                             ? "saved"
             : frame.isSpillSlotObjectIndex(i)               ? "spill"
             : frame.isFixedObjectIndex(i)                   ? "fixed"
                                                             : "local");
    out.number(frame.getObjectSize(i));
    out.number(frame.getObjectOffset(i));
    out.number(frame.getObjectAlign(i).value());
  }
  out.end();
}

void record_frame(MachineFunction &function, Record &out) {
  const MachineFrameInfo &frame = function.getFrameInfo();
  const TargetSubtargetInfo &target = function.getSubtarget();
  const TargetFrameLowering &lowering = *target.getFrameLowering();
  out.number(frame.getStackSize());
  out.number(lowering.getOffsetOfLocalArea());
  out.number(lowering.hasReservedCallFrame(function) ? 0 : frame.getMaxCallFrameSize());
  out.number(target.getRegisterInfo()->hasStackRealignment(function) ? frame.getMaxAlign().value() : 0);
  record_objects(function, out);
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : block.instrs())
      if (instruction.isCall(MachineInstr::IgnoreBundle) && !instruction.isBundle()) {
        out.item();
        out.text(callee_name(instruction));
      }
  out.end();
}

struct Probe : MachineFunctionPass {
  using Look = void (*)(MachineFunction &, Record &);
  static char ID;
  Look look;
  Record &out;

  Probe(Look look, Record &out) : MachineFunctionPass(ID), look(look), out(out) {}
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
  Record out;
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
      legacy::PassManager::add(new Probe(record_blocks, out));
    legacy::PassManager::add(pass);
    if (probed) {
      legacy::PassManager::add(new Probe(record_frame, out));
      legacy::PassManager::add(createFreeMachineFunctionPass());
    }
  }
};

} // namespace

// Ruins `module`. `only` is the one function to compile, or null for all. Gives null if the target lays out no frames.
extern "C" LLVMMemoryBufferRef rllvm_record_frames(LLVMTargetMachineRef target, LLVMModuleRef module,
                                                   LLVMValueRef only) {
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
  using Generator = std::remove_reference_t<decltype(std::declval<MachineModuleInfo>().getTarget())>;
  auto *info = new MachineModuleInfoWrapperPass(static_cast<Generator *>(&machine));
  if (machine.addPassesToEmitFile(passes, nowhere, nullptr, CodeGenFileType::AssemblyFile, true, info) ||
      !passes.probed)
    return nullptr;
  // The assembly printer would have done this.
  machine.getObjFileLowering()->Initialize(info->getMMI().getContext(), machine);
  passes.run(*unwrap(module));
  passes.out.end();
  return LLVMCreateMemoryBufferWithMemoryRangeCopy(passes.out.bytes.data(), passes.out.bytes.size(), "");
}
