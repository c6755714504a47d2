// Attributes of functions, parameters and calls.

#include "shim.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/ModRef.h>

using namespace llvm;

// Mirrors `attributes::RawKind`.
struct RllvmAttributeKind {
  const char *Name;
  const char *Spelling;
  unsigned Id;
  bool OnFunction;
  bool OnParameter;
  bool TakesNumber;
  bool TakesType;
};

static RllvmAttributeKind describe(const char *Name, const char *Spelling, Attribute::AttrKind Kind) {
  return {Name,
          Spelling,
          Kind,
          Attribute::canUseAsFnAttr(Kind),
          Attribute::canUseAsParamAttr(Kind),
          !Attribute::isEnumAttrKind(Kind) && !Attribute::isTypeAttrKind(Kind),
          Attribute::isTypeAttrKind(Kind)};
}

// The memory effects that replaced a function attribute in LLVM 16, in the order of
// `attributes::MEMORY_LIMITS`.
static MemoryEffects memoryLimit(unsigned Which) {
  const MemoryEffects Limits[] = {
      MemoryEffects::none(),       MemoryEffects::readOnly(),            MemoryEffects::writeOnly(),
      MemoryEffects::argMemOnly(), MemoryEffects::inaccessibleMemOnly(), MemoryEffects::inaccessibleOrArgMemOnly()};
  return Limits[Which];
}

extern "C" {

const RllvmAttributeKind *rllvm_attribute_kinds(size_t *Count) {
  static const RllvmAttributeKind Kinds[] = {
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(NAME, SPELLING) describe(#NAME, #SPELLING, Attribute::NAME),
#include <llvm/IR/Attributes.inc>
  };
  *Count = std::size(Kinds);
  return Kinds;
}

bool rllvm_attribute_suits_parameter(LLVMValueRef Parameter, unsigned Id) {
  return !UNSUITED_ATTRIBUTES(unwrap(Parameter)->getType()).contains(Attribute::AttrKind(Id));
}

bool rllvm_only_reads_memory(LLVMValueRef Ref) {
  if (auto *Parameter = dyn_cast<Argument>(unwrap(Ref)))
    return Parameter->onlyReadsMemory();
  if (auto *Call = dyn_cast<CallBase>(unwrap(Ref)))
    return Call->onlyReadsMemory();
  return unwrap<Function>(Ref)->onlyReadsMemory();
}

bool rllvm_has_no_capture(LLVMValueRef Parameter) { return unwrap<Argument>(Parameter)->hasNoCaptureAttr(); }

void rllvm_set_no_capture(LLVMValueRef Ref) {
  auto *Parameter = unwrap<Argument>(Ref);
  Parameter->addAttr(NO_CAPTURE_ATTRIBUTE(Parameter->getContext()));
}

bool rllvm_has_memory_limit(LLVMValueRef Ref, unsigned Which) {
  MemoryEffects Effects = unwrap<Function>(Ref)->getMemoryEffects();
  return (Effects & memoryLimit(Which)) == Effects;
}

void rllvm_set_memory_limit(LLVMValueRef Ref, unsigned Which) {
  auto *F = unwrap<Function>(Ref);
  F->setMemoryEffects(F->getMemoryEffects() & memoryLimit(Which));
}

// Unlike `LLVMGetVolatile`, this accepts any instruction, and knows the memory intrinsics.
bool rllvm_is_volatile(LLVMValueRef Ref) { return unwrap<Instruction>(Ref)->isVolatile(); }

// Unlike `LLVMGetCallSiteEnumAttribute`, these also consult the function called.
bool rllvm_call_has_attribute(LLVMValueRef Call, unsigned Id) {
  return unwrap<CallBase>(Call)->hasFnAttr(Attribute::AttrKind(Id));
}

bool rllvm_call_argument_has_attribute(LLVMValueRef Call, unsigned Position, unsigned Id) {
  return unwrap<CallBase>(Call)->paramHasAttr(Position, Attribute::AttrKind(Id));
}
}
