// Constants of any width.
#include "rllvm.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

extern "C" {

char *rllvm_integer_digits(LLVMValueRef ref) {
  return message(toString(unwrap<ConstantInt>(ref)->getValue(), 10, true));
}

unsigned rllvm_integer_significant_bits(LLVMValueRef ref) {
  return unwrap<ConstantInt>(ref)->getValue().getSignificantBits();
}

// `digits` is a decimal integer. Null if it fits `type` neither as signed nor as unsigned.
LLVMValueRef rllvm_integer_from_digits(LLVMTypeRef type, const char *digits, size_t length) {
  StringRef text(digits, length);
  APInt number(APInt::getSufficientBitsNeeded(text, 10) + 1, text, 10);
  unsigned width = unwrap(type)->getIntegerBitWidth();
  if (!number.isSignedIntN(width) && (number.isNegative() || !number.isIntN(width)))
    return nullptr;
  return wrap(ConstantInt::get(unwrap(type), number.sextOrTrunc(width)));
}

LLVMValueRef rllvm_copy_number(LLVMValueRef ref, LLVMTypeRef type) {
  if (auto *integer = dyn_cast<ConstantInt>(unwrap(ref)))
    return wrap(ConstantInt::get(unwrap(type), integer->getValue()));
  return wrap(ConstantFP::get(unwrap(type), unwrap<ConstantFP>(ref)->getValueAPF()));
}

bool rllvm_is_zero_value(LLVMValueRef ref) { return unwrap<Constant>(ref)->isZeroValue(); }
}
