// llvm::Instruction and its subclasses.
#include "rllvm.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

// clang-format off
#define PLAIN_TESTS(X)                                                                             \
  X(isArithmeticShift) X(isAssociative) X(isAtomic)                                                \
  X(isBinaryOp) X(isBitwiseLogicOp) X(isCast) X(isCommutative) X(isEHPad) X(isFenceLike)           \
  X(isFuncletPad) X(isIdempotent) X(isIntDivRem) X(isLifetimeStartOrEnd) X(isLogicalShift)         \
  X(isNilpotent) X(isSafeToRemove) X(isShift) X(isTerminator) X(isUnaryOp) X(mayHaveSideEffects)   \
  X(mayReadFromMemory) X(mayReadOrWriteMemory) X(mayThrow) X(mayWriteToMemory)
// clang-format on

// For tests that only some classes have. They are false of the others.
#define TEST_AS(Class, test) (isa<Class>(instruction) && cast<Class>(instruction)->test())

extern "C" {

// The answer of the member function called `name`, or -1 if there is none.
int rllvm_instruction_test(LLVMValueRef ref, const char *name, size_t length) {
  const auto *instruction = unwrap<Instruction>(ref);
  StringRef wanted(name, length);
#define X(test)                                                                                                        \
  if (wanted == #test)                                                                                                 \
    return instruction->test();
  PLAIN_TESTS(X)
#undef X
  if (wanted == "hasAtomicLoad")
    return instruction->isAtomic() && instruction->hasAtomicLoad();
  if (wanted == "hasAtomicStore")
    return instruction->isAtomic() && instruction->hasAtomicStore();
  if (wanted == "isExact")
    return TEST_AS(PossiblyExactOperator, isExact);
  if (wanted == "isFast")
    return TEST_AS(FPMathOperator, isFast);
  if (wanted == "isSimple")
    return TEST_AS(LoadInst, isSimple) || TEST_AS(StoreInst, isSimple);
  if (wanted == "isUnordered")
    return TEST_AS(LoadInst, isUnordered) || TEST_AS(StoreInst, isUnordered);
  if (wanted == "isSafeToSpeculativelyExecute")
    return isSafeToSpeculativelyExecute(instruction);
  return -1;
}

// The C API renumbers opcodes. This gives 0 for a value that has none.
unsigned rllvm_opcode(LLVMValueRef value) {
  auto *operation = dyn_cast<Operator>(unwrap(value));
  return operation ? operation->getOpcode() : 0;
}

const char *rllvm_opcode_name(unsigned opcode) { return Instruction::getOpcodeName(opcode); }

int rllvm_predicate(LLVMValueRef compare) { return unwrap<CmpInst>(compare)->getPredicate(); }

const char *rllvm_predicate_name(LLVMValueRef compare, size_t *length) {
  StringRef name = CmpInst::getPredicateName(unwrap<CmpInst>(compare)->getPredicate());
  *length = name.size();
  return name.data();
}
}
