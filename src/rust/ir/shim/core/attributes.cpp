// Attributes of functions, parameters and calls.
#include "rllvm.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/ModRef.h>

using namespace llvm;

static RllvmAttributeKind describe(const char *name, const char *spelling, Attribute::AttrKind kind) {
  return {name,
          spelling,
          kind,
          Attribute::canUseAsFnAttr(kind),
          Attribute::canUseAsParamAttr(kind),
          !Attribute::isEnumAttrKind(kind) && !Attribute::isTypeAttrKind(kind),
          Attribute::isTypeAttrKind(kind)};
}

// The memory effects that replaced a function attribute in LLVM 16, in the order of
// `attributes::MEMORY_LIMITS`.
static MemoryEffects memoryLimit(unsigned which) {
  const MemoryEffects limits[] = {MemoryEffects::none(),
                                  MemoryEffects::readOnly(),
                                  MemoryEffects::writeOnly(),
                                  MemoryEffects::argMemOnly(),
                                  MemoryEffects::inaccessibleMemOnly(),
                                  MemoryEffects::inaccessibleOrArgMemOnly()};
  return limits[which];
}

extern "C" {

const RllvmAttributeKind *rllvm_attribute_kinds(size_t *count) {
  static const RllvmAttributeKind kinds[] = {
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(NAME, SPELLING) describe(#NAME, #SPELLING, Attribute::NAME),
#include <llvm/IR/Attributes.inc>
  };
  *count = std::size(kinds);
  return kinds;
}

bool rllvm_attribute_suits_parameter(LLVMValueRef parameter, unsigned id) {
  return !UNSUITED_ATTRIBUTES(unwrap(parameter)->getType()).contains(Attribute::AttrKind(id));
}

bool rllvm_only_reads_memory(LLVMValueRef ref) {
  if (auto *parameter = dyn_cast<Argument>(unwrap(ref)))
    return parameter->onlyReadsMemory();
  if (auto *call = dyn_cast<CallBase>(unwrap(ref)))
    return call->onlyReadsMemory();
  return unwrap<Function>(ref)->onlyReadsMemory();
}

bool rllvm_has_no_capture(LLVMValueRef parameter) { return unwrap<Argument>(parameter)->hasNoCaptureAttr(); }

void rllvm_set_no_capture(LLVMValueRef ref) {
  auto *parameter = unwrap<Argument>(ref);
  parameter->addAttr(NO_CAPTURE_ATTRIBUTE(parameter->getContext()));
}

bool rllvm_has_memory_limit(LLVMValueRef ref, unsigned which) {
  MemoryEffects effects = unwrap<Function>(ref)->getMemoryEffects();
  return (effects & memoryLimit(which)) == effects;
}

void rllvm_set_memory_limit(LLVMValueRef ref, unsigned which) {
  auto *function = unwrap<Function>(ref);
  function->setMemoryEffects(function->getMemoryEffects() & memoryLimit(which));
}

// Unlike `LLVMGetCallSiteEnumAttribute`, these also consult the function called.
bool rllvm_call_has_attribute(LLVMValueRef call, unsigned id) {
  return unwrap<CallBase>(call)->hasFnAttr(Attribute::AttrKind(id));
}

bool rllvm_call_argument_has_attribute(LLVMValueRef call, unsigned position, unsigned id) {
  return unwrap<CallBase>(call)->paramHasAttr(position, Attribute::AttrKind(id));
}
}
