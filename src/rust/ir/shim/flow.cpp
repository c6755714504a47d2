// Dominator trees, loops and scalar evolution.
#include "shim.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/TargetParser/Triple.h>

#include <cmath>
#include <optional>

using namespace llvm;

struct Evolution {
  TargetLibraryInfoImpl libraryTable;
  TargetLibraryInfo library;
  AssumptionCache assumptions;
  ScalarEvolution scalars;
  Evolution(Function &f, DominatorTree &dominators, LoopInfo &loops)
      : libraryTable(Triple(f.getParent()->getTargetTriple())), library(libraryTable, &f),
        assumptions(f), scalars(f, library, assumptions, dominators, loops) {}
};

// Only scalar evolution watches the IR, through value handles, so all of these can be deleted
// after the IR has changed or gone.
struct Flow {
  DominatorTree dominators;
  PostDominatorTree postDominators;
  explicit Flow(Function &f) : dominators(f), postDominators(f) {}

  LoopInfo &loops() { return knownLoops ? *knownLoops : knownLoops.emplace(dominators); }
  ScalarEvolution &scalars() {
    if (!evolution)
      evolution.emplace(*dominators.getRoot()->getParent(), dominators, loops());
    return evolution->scalars;
  }

private:
  std::optional<LoopInfo> knownLoops;
  std::optional<Evolution> evolution;
};

// These four mirror their namesakes in loops.rs.
enum class Part : int { Blocks, Latches, Exiting, Exits, PreHeader, Entering, Parent, Children, Guard };
enum class Property : int { SimplifyForm, RotatedForm, AnnotatedParallel };
struct Bounds {
  Value *variable, *initial, *step, *last, *compared;
  char *predicate;
  int direction;
};
struct Trips {
  double exact, most;
  char *backEdges;
};

using ValueSink = void (*)(void *, Value *);
using TextSink = void (*)(void *, char *);

static Value *valueOf(const SCEV *expression) {
  if (auto *constant = dyn_cast<SCEVConstant>(expression))
    return constant->getValue();
  auto *unknown = dyn_cast<SCEVUnknown>(expression);
  return unknown ? unknown->getValue() : nullptr;
}

// NaN unless the count is a constant that a double holds exactly.
static double tripsFrom(const SCEV *backEdges) {
  auto *constant = dyn_cast<SCEVConstant>(backEdges);
  if (!constant || constant->getAPInt().getActiveBits() > 53)
    return NAN;
  return constant->getAPInt().getZExtValue() + 1;
}

// Loop::getBounds wants a simplified, rotated loop, which clang's output seldom has. This asks
// scalar evolution the same question about any test that every iteration makes.
static bool boundsAt(BasicBlock *exiting, Loop &loop, ScalarEvolution &scalars, Bounds &bounds) {
  Instruction *branch = exiting->getTerminator();
  auto *test = isa<BranchInst>(branch) ? dyn_cast<ICmpInst>(branch->getOperand(0)) : nullptr;
  if (!test)
    return false;
  CmpInst::Predicate stays =
      loop.contains(branch->getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate();
  for (PHINode &phi : loop.getHeader()->phis()) {
    if (!scalars.isSCEVable(phi.getType()))
      continue;
    auto *recurrence = dyn_cast<SCEVAddRecExpr>(scalars.getSCEV(&phi));
    if (!recurrence || recurrence->getLoop() != &loop || !recurrence->isAffine())
      continue;
    Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch());
    for (unsigned side : {0, 1}) {
      Value *compared = test->getOperand(side), *last = test->getOperand(1 - side);
      if ((compared != &phi && compared != next) || !loop.isLoopInvariant(last))
        continue;
      const SCEV *step = recurrence->getStepRecurrence(scalars);
      auto predicate = side ? CmpInst::getSwappedPredicate(stays) : stays;
      bounds = {&phi,
                phi.getIncomingValueForBlock(loop.getLoopPredecessor()),
                valueOf(step),
                last,
                compared,
                message(CmpInst::getPredicateName(predicate).str()),
                scalars.isKnownPositive(step) - scalars.isKnownNegative(step)};
      return true;
    }
  }
  return false;
}

extern "C" {

Flow *rllvm_flow_new(Function *f) { return new Flow(*f); }
void rllvm_flow_drop(Flow *flow) { delete flow; }

bool rllvm_flow_reaches(Flow *flow, BasicBlock *block) {
  return flow->dominators.isReachableFromEntry(block);
}

bool rllvm_flow_dominates(Flow *flow, bool post, BasicBlock *a, BasicBlock *b) {
  return post ? flow->postDominators.dominates(a, b) : flow->dominators.dominates(a, b);
}

bool rllvm_comes_before(Instruction *a, Instruction *b) { return a->comesBefore(b); }

Value *rllvm_flow_parent(Flow *flow, bool post, BasicBlock *block) {
  auto *node = post ? flow->postDominators.getNode(block) : flow->dominators.getNode(block);
  return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
}

// The header of the innermost loop around `block`.
Value *rllvm_loop_header(Flow *flow, BasicBlock *block) {
  Loop *loop = flow->loops().getLoopFor(block);
  return loop ? loop->getHeader() : nullptr;
}

unsigned rllvm_loop_depth(Flow *flow, BasicBlock *block) { return flow->loops().getLoopDepth(block); }

bool rllvm_loop_contains(Flow *flow, BasicBlock *header, BasicBlock *block) {
  return flow->loops().getLoopFor(header)->contains(block);
}

void rllvm_loop_part(Flow *flow, BasicBlock *header, Part part, ValueSink sink, void *to) {
  Loop &loop = *flow->loops().getLoopFor(header);
  SmallVector<BasicBlock *> blocks;
  switch (part) {
  case Part::Blocks: blocks.append(loop.block_begin(), loop.block_end()); break;
  case Part::Latches: loop.getLoopLatches(blocks); break;
  case Part::Exiting: loop.getExitingBlocks(blocks); break;
  case Part::Exits: loop.getUniqueExitBlocks(blocks); break;
  case Part::PreHeader: blocks.push_back(loop.getLoopPreheader()); break;
  case Part::Entering: blocks.push_back(loop.getLoopPredecessor()); break;
  case Part::Parent:
    if (Loop *parent = loop.getParentLoop())
      blocks.push_back(parent->getHeader());
    break;
  case Part::Children:
    for (Loop *child : loop)
      blocks.push_back(child->getHeader());
    break;
  case Part::Guard:
    if (Instruction *guard = loop.getLoopGuardBranch())
      sink(to, guard);
    break;
  }
  for (BasicBlock *block : blocks)
    if (block)
      sink(to, block);
}

bool rllvm_loop_has(Flow *flow, BasicBlock *header, Property property) {
  Loop &loop = *flow->loops().getLoopFor(header);
  switch (property) {
  case Property::SimplifyForm: return loop.isLoopSimplifyForm();
  case Property::RotatedForm: return loop.isRotatedForm();
  case Property::AnnotatedParallel: return loop.isAnnotatedParallel();
  }
  return false;
}

bool rllvm_loop_bounds(Flow *flow, BasicBlock *header, Bounds *bounds) {
  Loop &loop = *flow->loops().getLoopFor(header);
  BasicBlock *latch = loop.getLoopLatch();
  if (!latch || !loop.getLoopPredecessor())
    return false;
  for (auto *node = flow->dominators.getNode(latch); loop.contains(node->getBlock()); node = node->getIDom()) {
    BasicBlock *block = node->getBlock();
    if (loop.isLoopExiting(block) && boundsAt(block, loop, flow->scalars(), *bounds))
      return true;
  }
  return false;
}

void rllvm_loop_trips(Flow *flow, BasicBlock *header, Trips *trips) {
  Loop *loop = flow->loops().getLoopFor(header);
  const SCEV *count = flow->scalars().getBackedgeTakenCount(loop);
  *trips = {tripsFrom(count), tripsFrom(flow->scalars().getConstantMaxBackedgeTakenCount(loop)), nullptr};
  // Shared operands are printed each time, so the text can be exponentially long.
  if (isa<SCEVCouldNotCompute>(count) || count->getExpressionSize() > 1000)
    return;
  std::string text;
  raw_string_ostream(text) << *count;
  trips->backEdges = message(text);
}

// Each block's label, then its instructions if wanted. Printing them one by one would number the
// function's values afresh each time.
void rllvm_block_texts(Function *f, bool instructions, TextSink sink, void *to) {
  ModuleSlotTracker slots(f->getParent(), false);
  slots.incorporateFunction(*f);
  auto send = [&](auto print) {
    std::string text;
    raw_string_ostream out(text);
    print(out);
    sink(to, message(text));
  };
  for (BasicBlock &block : *f) {
    send([&](raw_ostream &out) { block.printAsOperand(out, false, slots); });
    if (instructions)
      for (Instruction &instruction : block)
        send([&](raw_ostream &out) { instruction.print(out, slots); });
  }
}

Value *rllvm_behind_aliases(Value *value) { return value->stripPointerCastsAndAliases(); }
}
