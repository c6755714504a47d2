// Loops and scalar evolution.
#include "dominators.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>

#include <cmath>

using namespace llvm;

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
static bool boundsAt(BasicBlock *exiting, Loop &loop, ScalarEvolution &scalars, RllvmLoopBounds &bounds) {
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
      bounds = {wrap(&phi),
                wrap(phi.getIncomingValueForBlock(loop.getLoopPredecessor())),
                wrap(valueOf(step)),
                wrap(last),
                wrap(compared),
                message(CmpInst::getPredicateName(predicate).str()),
                scalars.isKnownPositive(step) - scalars.isKnownNegative(step)};
      return true;
    }
  }
  return false;
}

extern "C" {

// The header of the innermost loop around `block`.
LLVMValueRef rllvm_loop_header(RllvmDominators *dominators, LLVMValueRef block) {
  Loop *loop = dominators->loopFor(block);
  return wrapValue(loop ? loop->getHeader() : nullptr);
}

unsigned rllvm_loop_depth(RllvmDominators *dominators, LLVMValueRef block) {
  return dominators->loops().getLoopDepth(unwrap<BasicBlock>(block));
}

bool rllvm_loop_contains(RllvmDominators *dominators, LLVMValueRef header, LLVMValueRef block) {
  return dominators->loopFor(header)->contains(unwrap<BasicBlock>(block));
}

void rllvm_loop_part(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopPart part, RllvmValueSink sink,
                     void *to) {
  Loop &loop = *dominators->loopFor(header);
  SmallVector<BasicBlock *> blocks;
  switch (part) {
  case RllvmLoopPartBlocks:
    blocks.append(loop.block_begin(), loop.block_end());
    break;
  case RllvmLoopPartLatches:
    loop.getLoopLatches(blocks);
    break;
  case RllvmLoopPartExiting:
    loop.getExitingBlocks(blocks);
    break;
  case RllvmLoopPartExits:
    loop.getUniqueExitBlocks(blocks);
    break;
  case RllvmLoopPartPreHeader:
    blocks.push_back(loop.getLoopPreheader());
    break;
  case RllvmLoopPartEntering:
    blocks.push_back(loop.getLoopPredecessor());
    break;
  case RllvmLoopPartParent:
    if (Loop *parent = loop.getParentLoop())
      blocks.push_back(parent->getHeader());
    break;
  case RllvmLoopPartChildren:
    for (Loop *child : loop)
      blocks.push_back(child->getHeader());
    break;
  case RllvmLoopPartGuard:
    if (Instruction *guard = loop.getLoopGuardBranch())
      sink(to, wrap(guard));
    break;
  }
  for (BasicBlock *block : blocks)
    if (block)
      sink(to, wrapValue(block));
}

bool rllvm_loop_has(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopProperty property) {
  Loop &loop = *dominators->loopFor(header);
  switch (property) {
  case RllvmLoopPropertySimplifyForm:
    return loop.isLoopSimplifyForm();
  case RllvmLoopPropertyRotatedForm:
    return loop.isRotatedForm();
  case RllvmLoopPropertyAnnotatedParallel:
    return loop.isAnnotatedParallel();
  }
  return false;
}

bool rllvm_loop_bounds(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopBounds *bounds) {
  Loop &loop = *dominators->loopFor(header);
  BasicBlock *latch = loop.getLoopLatch();
  if (!latch || !loop.getLoopPredecessor())
    return false;
  for (auto *node = dominators->tree.getNode(latch); loop.contains(node->getBlock()); node = node->getIDom()) {
    BasicBlock *block = node->getBlock();
    if (loop.isLoopExiting(block) && boundsAt(block, loop, dominators->scalars(), *bounds))
      return true;
  }
  return false;
}

void rllvm_loop_trips(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopTrips *trips) {
  Loop *loop = dominators->loopFor(header);
  const SCEV *count = dominators->scalars().getBackedgeTakenCount(loop);
  *trips = {tripsFrom(count), tripsFrom(dominators->scalars().getConstantMaxBackedgeTakenCount(loop)), nullptr};
  // Shared operands are printed each time, so the text can be exponentially long.
  if (isa<SCEVCouldNotCompute>(count) || count->getExpressionSize() > 1000)
    return;
  std::string text;
  raw_string_ostream(text) << *count;
  trips->back_edges = message(text);
}
}
