// Metadata and debug information. The C API casts without checking, so each accessor here takes
// any node and gives null, or zero, when the node lacks the property.

#include "shim.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

// Mirrors `debuginfo::RawNode`.
struct RllvmDebugNode {
  const Metadata *name;
  const Metadata *filename;
  const Metadata *directory;
  const Metadata *producer;
  const Metadata *baseType;
  const Metadata *elements;
  unsigned line;
  unsigned tag;
  unsigned encoding;
  unsigned flags;
  uint64_t bits;
  bool isUnsigned;
  bool isOptimized;
};

// The raw getters give the operand as it is, so ill-formed input is never cast to the wrong class.
template <class Node> static void readDeclaration(const Metadata *metadata, RllvmDebugNode &out) {
  if (auto *node = dyn_cast<Node>(metadata)) {
    out.name = node->getRawName();
    out.line = node->getLine();
  }
}

static const Metadata *fileOf(const Metadata *metadata) {
  if (auto *location = dyn_cast<DILocation>(metadata))
    metadata = location->getRawScope();
  if (auto *scope = dyn_cast_or_null<DIScope>(metadata))
    return scope->getRawFile();
  if (auto *variable = dyn_cast_or_null<DIVariable>(metadata))
    return variable->getRawFile();
  if (auto *label = dyn_cast_or_null<DILabel>(metadata))
    return label->getRawFile();
  return nullptr;
}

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

void rllvm_debug_node(LLVMMetadataRef ref, RllvmDebugNode *result) {
  const Metadata *metadata = unwrap(ref);
  if (auto *global = dyn_cast<DIGlobalVariableExpression>(metadata); global && global->getRawVariable())
    metadata = global->getRawVariable();
  RllvmDebugNode out{};
  readDeclaration<DIType>(metadata, out);
  readDeclaration<DISubprogram>(metadata, out);
  readDeclaration<DIVariable>(metadata, out);
  readDeclaration<DILabel>(metadata, out);
  if (auto *file = dyn_cast_or_null<DIFile>(fileOf(metadata))) {
    out.filename = file->getRawFilename();
    out.directory = file->getRawDirectory();
  }
  if (auto *node = dyn_cast<DINode>(metadata))
    out.tag = node->getTag();
  if (auto *node = dyn_cast<DIType>(metadata)) {
    out.flags = node->getFlags();
    out.bits = node->getSizeInBits();
  }
  if (auto *node = dyn_cast<DIBasicType>(metadata)) {
    out.encoding = node->getEncoding();
    out.isUnsigned = node->getSignedness() == DIBasicType::Signedness::Unsigned;
  } else if (auto *node = dyn_cast<DIDerivedType>(metadata)) {
    out.baseType = node->getRawBaseType();
  } else if (auto *node = dyn_cast<DICompositeType>(metadata)) {
    out.baseType = node->getRawBaseType();
    out.elements = node->getRawElements();
  } else if (auto *node = dyn_cast<DISubroutineType>(metadata)) {
    out.elements = node->getRawTypeArray();
  } else if (auto *node = dyn_cast<DISubprogram>(metadata)) {
    out.baseType = node->getRawType();
    out.flags = node->getFlags();
    out.isOptimized = node->isOptimized();
  } else if (auto *node = dyn_cast<DIVariable>(metadata)) {
    out.baseType = node->getRawType();
  } else if (auto *node = dyn_cast<DIEnumerator>(metadata)) {
    out.name = node->getRawName();
    out.isUnsigned = node->isUnsigned();
  } else if (auto *node = dyn_cast<DINamespace>(metadata)) {
    out.name = node->getRawName();
  } else if (auto *node = dyn_cast<DICompileUnit>(metadata)) {
    out.producer = node->getRawProducer();
    out.isOptimized = node->isOptimized();
  } else if (auto *node = dyn_cast<DILocation>(metadata)) {
    out.line = node->getLine();
  } else if (auto *node = dyn_cast<DILexicalBlock>(metadata)) {
    out.line = node->getLine();
  }
  *result = out;
}

// An enumerator's value or an array dimension's length, as a constant that reads right as signed.
LLVMValueRef rllvm_debug_number(LLVMMetadataRef ref) {
  if (auto *node = dyn_cast<DIEnumerator>(unwrap(ref))) {
    const APInt &number = node->getValue();
    return wrap(ConstantInt::get(node->getContext(), number.getBitWidth() > 1 && !node->isUnsigned()
                                                      ? number
                                                      : number.zext(number.getBitWidth() + 1)));
  }
  if (auto *node = dyn_cast<DISubrange>(unwrap(ref)))
    return wrap(mdconst::dyn_extract_or_null<ConstantInt>(node->getRawCountNode()));
  return nullptr;
}

// Reports what `DebugInfoFinder` finds, with its position in `debuginfo::GROUPS`.
void rllvm_find_debug_info(LLVMModuleRef ref, void *state, void (*found)(void *, unsigned, LLVMMetadataRef)) {
  DebugInfoFinder finder;
  finder.processModule(*unwrap(ref));
  unsigned group = 0;
  auto report = [&](auto nodes) {
    for (Metadata *node : nodes)
      found(state, group, wrap(node));
    ++group;
  };
  report(finder.compile_units());
  report(finder.subprograms());
  report(finder.global_variables());
  report(finder.types());
  report(finder.scopes());
}

bool rllvm_strip_function_debug_info(LLVMValueRef ref) { return stripDebugInfo(*unwrap<Function>(ref)); }
}
