// llvm::Instruction and its subclasses, and the lookups that navigation needs.
#include "shim.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

#define PLAIN_TESTS(X)                                                                             \
  X(isArithmeticShift) X(isAssociative) X(isAtomic)                                                \
  X(isBinaryOp) X(isBitwiseLogicOp) X(isCast) X(isCommutative) X(isEHPad) X(isFenceLike)           \
  X(isFuncletPad) X(isIdempotent) X(isIntDivRem) X(isLifetimeStartOrEnd) X(isLogicalShift)         \
  X(isNilpotent) X(isSafeToRemove) X(isShift) X(isTerminator) X(isUnaryOp) X(mayHaveSideEffects)   \
  X(mayReadFromMemory) X(mayReadOrWriteMemory) X(mayThrow) X(mayWriteToMemory)

// For tests that only some classes have. They are false of the others.
#define TEST_AS(Class, test) (isa<Class>(instruction) && cast<Class>(instruction)->test())

extern "C" {

// The answer of the member function called `name`, or -1 if there is none.
int rllvm_instruction_test(const Instruction *instruction, const char *name, size_t length) {
  StringRef wanted(name, length);
#define X(test)                                                                                    \
  if (wanted == #test)                                                                             \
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
unsigned rllvm_opcode(const Value *value) {
  return isa<Operator>(value) ? cast<Operator>(value)->getOpcode() : 0;
}

const char *rllvm_opcode_name(unsigned opcode) { return Instruction::getOpcodeName(opcode); }

unsigned rllvm_predicate(const CmpInst *compare) { return compare->getPredicate(); }

const char *rllvm_predicate_name(const CmpInst *compare, size_t *length) {
  StringRef name = CmpInst::getPredicateName(compare->getPredicate());
  *length = name.size();
  return name.data();
}

// Case values stopped being operands in LLVM 22.
Value *rllvm_case_value(SwitchInst *instruction, unsigned index) {
  return (instruction->case_begin() + index)->getCaseValue();
}

unsigned rllvm_operand_number(const Use *use) { return use->getOperandNo(); }

Value *rllvm_named_value(const Module *module, const char *name, size_t length) {
  return module->getNamedValue(StringRef(name, length));
}
}
