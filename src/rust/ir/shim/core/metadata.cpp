// Metadata of any class.
#include "rllvm.h"

#include <llvm/IR/Metadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

extern "C" {

// `MetadataAsValue::get` drops the node around a lone constant. This puts it back.
LLVMMetadataRef rllvm_metadata_of(LLVMValueRef ref) {
  auto *wrapper = unwrap<MetadataAsValue>(ref);
  Metadata *metadata = wrapper->getMetadata();
  return wrap(isa<ConstantAsMetadata>(metadata) ? MDNode::get(wrapper->getContext(), metadata) : metadata);
}

char *rllvm_metadata_text(LLVMMetadataRef ref, LLVMModuleRef owner) {
  std::string text;
  raw_string_ostream stream(text);
  unwrap(ref)->print(stream, unwrap(owner));
  return message(text);
}

const char *rllvm_metadata_class(LLVMMetadataRef ref) {
  switch (unwrap(ref)->getMetadataID()) {
#define HANDLE_METADATA_LEAF(CLASS)                                                                                    \
  case Metadata::CLASS##Kind:                                                                                          \
    return #CLASS;
#include <llvm/IR/Metadata.def>
  }
  return "Metadata";
}

bool rllvm_metadata_is_node(LLVMMetadataRef ref) { return isa<MDNode>(unwrap(ref)); }

// The name of the kind of attachment `id`, which the context owns.
const char *rllvm_metadata_kind_name(LLVMContextRef context, unsigned id, size_t *length) {
  SmallVector<StringRef, 64> names;
  unwrap(context)->getMDKindNames(names);
  *length = names[id].size();
  return names[id].data();
}
}
