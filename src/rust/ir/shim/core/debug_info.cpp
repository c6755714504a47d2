// Debug information. The C API casts without checking, so each accessor here takes
// any node and gives null, or zero, when the node lacks the property.
#include "rllvm.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

// The raw getters give the operand as it is, so ill-formed input is never cast to the wrong class.
template <class Node> static void readDeclaration(const Metadata *metadata, RllvmDebugFields &out) {
  if (auto *node = dyn_cast<Node>(metadata)) {
    out.name = wrap(node->getRawName());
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

void rllvm_debug_node(LLVMMetadataRef ref, RllvmDebugFields *result) {
  const Metadata *metadata = unwrap(ref);
  if (auto *global = dyn_cast<DIGlobalVariableExpression>(metadata); global && global->getRawVariable())
    metadata = global->getRawVariable();
  RllvmDebugFields out{};
  readDeclaration<DIType>(metadata, out);
  readDeclaration<DISubprogram>(metadata, out);
  readDeclaration<DIVariable>(metadata, out);
  readDeclaration<DILabel>(metadata, out);
  if (auto *file = dyn_cast_or_null<DIFile>(fileOf(metadata))) {
    out.filename = wrap(file->getRawFilename());
    out.directory = wrap(file->getRawDirectory());
  }
  if (auto *node = dyn_cast<DINode>(metadata))
    out.tag = node->getTag();
  if (auto *node = dyn_cast<DIType>(metadata)) {
    out.flags = node->getFlags();
    out.bits = node->getSizeInBits();
  }
  if (auto *node = dyn_cast<DIBasicType>(metadata)) {
    out.encoding = node->getEncoding();
    out.is_unsigned = node->getSignedness() == DIBasicType::Signedness::Unsigned;
  } else if (auto *node = dyn_cast<DIDerivedType>(metadata)) {
    out.base_type = wrap(node->getRawBaseType());
  } else if (auto *node = dyn_cast<DICompositeType>(metadata)) {
    out.base_type = wrap(node->getRawBaseType());
    out.elements = wrap(node->getRawElements());
  } else if (auto *node = dyn_cast<DISubroutineType>(metadata)) {
    out.elements = wrap(node->getRawTypeArray());
  } else if (auto *node = dyn_cast<DISubprogram>(metadata)) {
    out.base_type = wrap(node->getRawType());
    out.flags = node->getFlags();
    out.is_optimized = node->isOptimized();
  } else if (auto *node = dyn_cast<DIVariable>(metadata)) {
    out.base_type = wrap(node->getRawType());
  } else if (auto *node = dyn_cast<DIEnumerator>(metadata)) {
    out.name = wrap(node->getRawName());
    out.is_unsigned = node->isUnsigned();
  } else if (auto *node = dyn_cast<DINamespace>(metadata)) {
    out.name = wrap(node->getRawName());
  } else if (auto *node = dyn_cast<DICompileUnit>(metadata)) {
    out.producer = wrap(node->getRawProducer());
    out.is_optimized = node->isOptimized();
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

// Reports what `DebugInfoFinder` finds, with its position in `debug_info::GROUPS`.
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
