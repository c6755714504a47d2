// Polly's model of a function, as the cells of the tables that `analyses/scops.rs` declares.
// This file is compiled only where LLVM has Polly.
#include "rllvm.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <polly/Canonicalization.h>
#include <polly/ScopBuilder.h>
#include <polly/Support/VirtualInstruction.h>

using namespace llvm;
using polly::Scop;
using polly::ScopStmt;
using polly::VirtualUse;

namespace {

template <typename T> std::string printed(const T &item) {
  std::string text;
  raw_string_ostream(text) << item;
  return StringRef(text).trim().str();
}

const char *kindName(VirtualUse::UseKind kind) {
  switch (kind) {
  case VirtualUse::Constant:
    return "Constant";
  case VirtualUse::Block:
    return "Block";
  case VirtualUse::Synthesizable:
    return "Synthesizable";
  case VirtualUse::Hoisted:
    return "Hoisted";
  case VirtualUse::ReadOnly:
    return "ReadOnly";
  case VirtualUse::Intra:
    return "Intra";
  case VirtualUse::Inter:
    return "Inter";
  }
  return "";
}

// An affine branch is part of the domains. Any other belongs to the statement that covers its
// region, although Polly's own map omits the branch that opens the region.
ScopStmt *statementOf(Scop &scop, Instruction &instruction) {
  if (!instruction.isTerminator())
    return scop.getStmtFor(&instruction);
  ScopStmt *last = scop.getLastStmtFor(instruction.getParent());
  return last && last->isRegionStmt() ? last : nullptr;
}

// A place in the source. Line 0 is unknown.
struct Place {
  StringRef file;
  unsigned line = 0;

  Place() = default;
  Place(const DebugLoc &at) {
    if (at && at.getLine())
      file = at->getFilename(), line = at.getLine();
  }
  Place orElse(Place other) const { return line ? *this : other; }
  std::string lineText() const { return line ? std::to_string(line) : ""; }
};

// Polly says only in remarks why it dismisses a region that it had detected.
struct FailedAssumptions : DiagnosticHandler {
  std::vector<std::pair<std::string, Place>> found;

  bool isAnalysisRemarkEnabled(StringRef pass) const override { return pass == "polly-scops"; }
  bool isAnyRemarkEnabled() const override { return true; }
  bool handleDiagnostics(const DiagnosticInfo &info) override {
    auto *remark = dyn_cast<OptimizationRemarkAnalysis>(&info);
    if (remark && StringRef(remark->getMsg()).ends_with(": false }")) {
      Place at;
      if (remark->isLocationAvailable())
        at.file = remark->getLocation().getRelativePath(), at.line = remark->getLocation().getLine();
      found.emplace_back(StringRef(remark->getMsg()).split(':').first.str(), at);
    }
    return true;
  }
};

class ScopReport {
  Function &function;
  LoopInfo &loops;
  ModuleSlotTracker slots;
  RllvmCellSink addCell;
  void *sink;
  unsigned scops = 0;

  void row(RllvmScopTable table, std::initializer_list<StringRef> cells) {
    for (StringRef cell : cells)
      addCell(sink, table, borrowed(cell));
  }

  std::string operand(const Value *value) {
    std::string text;
    raw_string_ostream out(text);
    if (value)
      value->printAsOperand(out, false, slots);
    return text;
  }

  // Attachments are left out, because their numbers mean nothing outside the module's text.
  std::string bare(Instruction &instruction) {
    SmallVector<std::pair<unsigned, MDNode *>> attachments;
    instruction.getAllMetadata(attachments);
    for (auto [kind, node] : attachments)
      instruction.setMetadata(kind, nullptr);
    std::string text;
    raw_string_ostream out(text);
    instruction.print(out, slots);
    for (auto [kind, node] : attachments)
      instruction.setMetadata(kind, node);
    return StringRef(text).trim().str();
  }

  void addAccess(StringRef id, StringRef statement, polly::MemoryAccess &access) {
    Instruction *instruction = access.getAccessInstruction();
    Place at = instruction ? instruction->getDebugLoc() : Place();
    row(RllvmScopTableAccesses,
        {id, statement,
         access.isRead()        ? "read"
         : access.isMustWrite() ? "write"
                                : "may write",
         access.isArrayKind()   ? "array"
         : access.isValueKind() ? "value"
                                : "phi",
         operand(access.getScopArrayInfo()->getBasePtr()), access.getAccessRelationStr(), at.file, at.lineText()});
  }

  void addUses(StringRef id, ScopStmt &statement, Instruction &user, bool is_virtual) {
    if (polly::isIgnoredIntrinsic(&user))
      return;
    std::string text = bare(user);
    Place at = user.getDebugLoc();
    for (Use &use : user.operands()) {
      VirtualUse found = isa<PHINode>(user)
                             ? VirtualUse::create(statement.getParent(), use, &loops, is_virtual)
                             : VirtualUse::create(&statement, loops.getLoopFor(user.getParent()), use, is_virtual);
      row(RllvmScopTableUses,
          {id, statement.getBaseName(), text, operand(use.get()), kindName(found.getKind()),
           found.getScevExpr() ? printed(*found.getScevExpr()) : "",
           found.getMemoryAccess() ? found.getMemoryAccess()->getAccessRelationStr() : "", at.file, at.lineText()});
    }
  }

public:
  ScopReport(Function &function, LoopInfo &loops, RllvmCellSink addCell, void *sink)
      : function(function), loops(loops), slots(function.getParent(), false), addCell(addCell), sink(sink) {
    slots.incorporateFunction(function);
  }

  void addScop(Scop &scop, bool is_virtual) {
    std::string id = std::to_string(++scops);
    Place first;
    DenseMap<ScopStmt *, Place> starts;
    for (BasicBlock &block : function) {
      if (!scop.contains(&block))
        continue;
      for (Instruction &instruction : block) {
        first = first.orElse(instruction.getDebugLoc());
        if (ScopStmt *statement = statementOf(scop, instruction)) {
          starts[statement] = starts[statement].orElse(instruction.getDebugLoc());
          addUses(id, *statement, instruction, is_virtual);
        }
      }
    }
    row(RllvmScopTableScops,
        {id, operand(scop.getEntry()), operand(scop.getExit()), std::to_string(scop.getMaxLoopDepth()),
         scop.getContextStr(), scop.getAssumedContextStr(), scop.getInvalidContextStr(), first.file, first.lineText()});
    for (const SCEV *parameter : scop.parameters())
      row(RllvmScopTableParameters, {id, scop.getIdForParam(parameter).get_name(), printed(*parameter)});
    for (auto &hoisted : scop.getInvariantAccesses())
      for (polly::MemoryAccess *access : hoisted.InvariantAccesses)
        addAccess(id, "", *access);
    for (ScopStmt &statement : scop) {
      Place at = starts.lookup(&statement);
      row(RllvmScopTableStatements, {id, statement.getBaseName(), operand(statement.getEntryBlock()),
                                     statement.getDomainStr(), statement.getScheduleStr(), at.file, at.lineText()});
      for (polly::MemoryAccess *access : statement)
        addAccess(id, statement.getBaseName(), *access);
    }
  }

  void addRejection(Loop &loop, StringRef kind, StringRef reason, StringRef detail, Place cause = {}) {
    Place start = loop.getStartLoc(), at = cause.orElse(start);
    row(RllvmScopTableRejected,
        {operand(loop.getHeader()), start.lineText(), kind, reason, detail, at.file, at.lineText()});
  }

  // Polly judges regions, so a loop takes the verdict on the smallest one around it.
  void explainRejection(Loop &loop, polly::ScopDetection &detection) {
    Region *region = detection.getRI()->getRegionFor(loop.getHeader());
    while (!region->isTopLevelRegion() && !region->contains(&loop))
      region = region->getParent();
    const polly::RejectLog *log = detection.lookupRejectionLog(region);
    if (!log || !log->hasErrors()) {
      if (region->isTopLevelRegion())
        return addRejection(loop, "NoRegion", "No region with a single entry and a single exit holds the loop.", "");
      return addRejection(loop, "Unexplained", "Polly gives no reason.", "");
    }
    for (const polly::RejectReasonPtr &reason : *log) {
      std::string detail = reason->getMessage(), plain = reason->getEndUserMessage();
      bool hasPlain = plain != reason->RejectReason::getEndUserMessage();
      addRejection(loop, reason->getRemarkName(), hasPlain ? plain : detail, detail, reason->getDebugLoc());
    }
  }

  void addCode() {
    stripDebugInfo(function);
    row(RllvmScopTableCode, {printed(function)});
  }
};

void canonicalise(Function &function, FunctionAnalysisManager &analyses) {
  ModulePassManager unused;
  polly::buildCanonicalicationPassesForNPM(unused, OptimizationLevel::O2).run(function, analyses);
  // A SCoP cannot hold the entry block, where Polly would put its own allocas.
  BasicBlock &entry = function.getEntryBlock();
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "entry.split");
  analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace

// Rewrites the function, its context's handler and Polly's global options: for a child process only.
extern "C" void rllvm_find_scops(LLVMValueRef raw, bool is_virtual, RllvmCellSink addCell, void *sink) {
  Function &function = *unwrap<Function>(raw);
  polly::PollyProcessUnprofitable = polly::PollyInvariantLoadHoisting = true;
  polly::PollyTrackFailures = polly::UseInstructionNames = true;

  LoopAnalysisManager ofLoops;
  FunctionAnalysisManager analyses;
  CGSCCAnalysisManager ofCycles;
  ModuleAnalysisManager ofModules;
  PassBuilder builder;
  builder.registerModuleAnalyses(ofModules);
  builder.registerCGSCCAnalyses(ofCycles);
  builder.registerFunctionAnalyses(analyses);
  builder.registerLoopAnalyses(ofLoops);
  builder.crossRegisterProxies(ofLoops, analyses, ofCycles, ofModules);
  canonicalise(function, analyses);

  auto handler = std::make_unique<FailedAssumptions>();
  auto &failed = handler->found;
  function.getContext().setDiagnosticHandler(std::move(handler));

  auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  auto &aliases = analyses.getResult<AAManager>(function);
  auto &assumptions = analyses.getResult<AssumptionAnalysis>(function);
  auto &regions = analyses.getResult<RegionInfoAnalysis>(function);
  OptimizationRemarkEmitter remarks(&function, nullptr);
  polly::ScopDetection detection(dominators, evolution, loops, regions, aliases, remarks);
  detection.detect(function);

  DenseMap<const BasicBlock *, Region *> startingAt;
  for (const Region *region : detection)
    startingAt[region->getEntry()] = const_cast<Region *>(region);

  ScopReport report(function, loops, addCell, sink);
  DenseSet<const Loop *> modelled;
  DenseMap<const Loop *, std::pair<std::string, Place>> dismissed;
  for (BasicBlock &block : function) {
    Region *region = startingAt.lookup(&block);
    if (!region || !detection.isMaxRegionInScop(*region))
      continue;
    failed.clear();
    std::unique_ptr<Scop> scop = polly::ScopBuilder(region, assumptions, aliases, function.getDataLayout(), dominators,
                                                    loops, detection, evolution, remarks)
                                     .getScop();
    if (scop)
      report.addScop(*scop, is_virtual);
    for (BasicBlock *inside : region->blocks()) {
      Loop *loop = loops.getLoopFor(inside);
      if (!loop || !region->contains(loop))
        continue;
      if (scop)
        modelled.insert(loop);
      else
        dismissed[loop] = failed.empty() ? std::pair<std::string, Place>() : failed.front();
    }
  }

  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (auto found = dismissed.find(loop); found != dismissed.end())
      report.addRejection(*loop, "Dismissed", "Polly detected the region, but dismissed its model.",
                          found->second.first, found->second.second);
    else if (!modelled.contains(loop))
      report.explainRejection(*loop, detection);
  }
  report.addCode();
}
