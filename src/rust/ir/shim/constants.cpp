// Constants of any width, and the types that the C API cannot reach.

#include "shim.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

extern "C" {

char *rllvm_integer_digits(LLVMValueRef Ref) {
  return message(toString(unwrap<ConstantInt>(Ref)->getValue(), 10, true));
}

unsigned rllvm_integer_significant_bits(LLVMValueRef Ref) {
  return unwrap<ConstantInt>(Ref)->getValue().getSignificantBits();
}

// `Digits` is a decimal integer. Null if it fits `Ty` neither as signed nor as unsigned.
LLVMValueRef rllvm_integer_from_digits(LLVMTypeRef Ty, const char *Digits, size_t Length) {
  StringRef Text(Digits, Length);
  APInt Number(APInt::getSufficientBitsNeeded(Text, 10) + 1, Text, 10);
  unsigned Width = unwrap(Ty)->getIntegerBitWidth();
  if (!Number.isSignedIntN(Width) && (Number.isNegative() || !Number.isIntN(Width)))
    return nullptr;
  return wrap(ConstantInt::get(unwrap(Ty), Number.sextOrTrunc(Width)));
}

LLVMValueRef rllvm_copy_number(LLVMValueRef Ref, LLVMTypeRef Ty) {
  if (auto *Integer = dyn_cast<ConstantInt>(unwrap(Ref)))
    return wrap(ConstantInt::get(unwrap(Ty), Integer->getValue()));
  return wrap(ConstantFP::get(unwrap(Ty), unwrap<ConstantFP>(Ref)->getValueAPF()));
}

bool rllvm_is_zero_value(LLVMValueRef Ref) { return unwrap<Constant>(Ref)->isZeroValue(); }

void rllvm_struct_types(LLVMModuleRef Ref, void *State, void (*Found)(void *, LLVMTypeRef)) {
  for (StructType *Struct : unwrap(Ref)->getIdentifiedStructTypes())
    Found(State, wrap(Struct));
}

// Null unless `Ref` is a `getelementptr`, as an instruction or a constant.
LLVMTypeRef rllvm_gep_result_element_type(LLVMValueRef Ref) {
  auto *Address = dyn_cast<GEPOperator>(unwrap(Ref));
  return Address ? wrap(Address->getResultElementType()) : nullptr;
}
}
