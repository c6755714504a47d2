// Metadata and debug information. The C API casts without checking, so each accessor here takes
// any node and gives null, or zero, when the node lacks the property.

#include "shim.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

// Mirrors `debuginfo::RawNode`.
struct RllvmDebugNode {
  const Metadata *Name;
  const Metadata *Filename;
  const Metadata *Directory;
  const Metadata *Producer;
  const Metadata *BaseType;
  const Metadata *Elements;
  unsigned Line;
  unsigned Tag;
  unsigned Encoding;
  unsigned Flags;
  uint64_t Bits;
  bool IsUnsigned;
  bool IsOptimized;
};

// The raw getters give the operand as it is, so ill-formed input is never cast to the wrong class.
template <class Node> static void readDeclaration(const Metadata *MD, RllvmDebugNode &Out) {
  if (auto *N = dyn_cast<Node>(MD)) {
    Out.Name = N->getRawName();
    Out.Line = N->getLine();
  }
}

static const Metadata *fileOf(const Metadata *MD) {
  if (auto *Location = dyn_cast<DILocation>(MD))
    MD = Location->getRawScope();
  if (auto *Scope = dyn_cast_or_null<DIScope>(MD))
    return Scope->getRawFile();
  if (auto *Variable = dyn_cast_or_null<DIVariable>(MD))
    return Variable->getRawFile();
  if (auto *Label = dyn_cast_or_null<DILabel>(MD))
    return Label->getRawFile();
  return nullptr;
}

extern "C" {

// `MetadataAsValue::get` drops the node around a lone constant. This puts it back.
LLVMMetadataRef rllvm_metadata_of(LLVMValueRef Ref) {
  auto *Wrapper = unwrap<MetadataAsValue>(Ref);
  Metadata *MD = Wrapper->getMetadata();
  return wrap(isa<ConstantAsMetadata>(MD) ? MDNode::get(Wrapper->getContext(), MD) : MD);
}

char *rllvm_metadata_text(LLVMMetadataRef Ref, LLVMModuleRef Owner) {
  std::string Text;
  raw_string_ostream Stream(Text);
  unwrap(Ref)->print(Stream, unwrap(Owner));
  return message(Text);
}

const char *rllvm_metadata_class(LLVMMetadataRef Ref) {
  switch (unwrap(Ref)->getMetadataID()) {
#define HANDLE_METADATA_LEAF(CLASS)                                                                                    \
  case Metadata::CLASS##Kind:                                                                                          \
    return #CLASS;
#include <llvm/IR/Metadata.def>
  }
  return "Metadata";
}

bool rllvm_metadata_is_node(LLVMMetadataRef Ref) { return isa<MDNode>(unwrap(Ref)); }

// The name of the kind of attachment `Id`, which the context owns.
const char *rllvm_metadata_kind_name(LLVMContextRef Context, unsigned Id, size_t *Length) {
  SmallVector<StringRef, 64> Names;
  unwrap(Context)->getMDKindNames(Names);
  *Length = Names[Id].size();
  return Names[Id].data();
}

void rllvm_debug_node(LLVMMetadataRef Ref, RllvmDebugNode *Result) {
  const Metadata *MD = unwrap(Ref);
  if (auto *Global = dyn_cast<DIGlobalVariableExpression>(MD); Global && Global->getRawVariable())
    MD = Global->getRawVariable();
  RllvmDebugNode Out{};
  readDeclaration<DIType>(MD, Out);
  readDeclaration<DISubprogram>(MD, Out);
  readDeclaration<DIVariable>(MD, Out);
  readDeclaration<DILabel>(MD, Out);
  if (auto *File = dyn_cast_or_null<DIFile>(fileOf(MD))) {
    Out.Filename = File->getRawFilename();
    Out.Directory = File->getRawDirectory();
  }
  if (auto *N = dyn_cast<DINode>(MD))
    Out.Tag = N->getTag();
  if (auto *N = dyn_cast<DIType>(MD)) {
    Out.Flags = N->getFlags();
    Out.Bits = N->getSizeInBits();
  }
  if (auto *N = dyn_cast<DIBasicType>(MD)) {
    Out.Encoding = N->getEncoding();
    Out.IsUnsigned = N->getSignedness() == DIBasicType::Signedness::Unsigned;
  } else if (auto *N = dyn_cast<DIDerivedType>(MD)) {
    Out.BaseType = N->getRawBaseType();
  } else if (auto *N = dyn_cast<DICompositeType>(MD)) {
    Out.BaseType = N->getRawBaseType();
    Out.Elements = N->getRawElements();
  } else if (auto *N = dyn_cast<DISubroutineType>(MD)) {
    Out.Elements = N->getRawTypeArray();
  } else if (auto *N = dyn_cast<DISubprogram>(MD)) {
    Out.BaseType = N->getRawType();
    Out.Flags = N->getFlags();
    Out.IsOptimized = N->isOptimized();
  } else if (auto *N = dyn_cast<DIVariable>(MD)) {
    Out.BaseType = N->getRawType();
  } else if (auto *N = dyn_cast<DIEnumerator>(MD)) {
    Out.Name = N->getRawName();
    Out.IsUnsigned = N->isUnsigned();
  } else if (auto *N = dyn_cast<DINamespace>(MD)) {
    Out.Name = N->getRawName();
  } else if (auto *N = dyn_cast<DICompileUnit>(MD)) {
    Out.Producer = N->getRawProducer();
    Out.IsOptimized = N->isOptimized();
  } else if (auto *N = dyn_cast<DILocation>(MD)) {
    Out.Line = N->getLine();
  } else if (auto *N = dyn_cast<DILexicalBlock>(MD)) {
    Out.Line = N->getLine();
  }
  *Result = Out;
}

// An enumerator's value or an array dimension's length, as a constant that reads right as signed.
LLVMValueRef rllvm_debug_number(LLVMMetadataRef Ref) {
  if (auto *N = dyn_cast<DIEnumerator>(unwrap(Ref))) {
    const APInt &Number = N->getValue();
    return wrap(ConstantInt::get(N->getContext(), Number.getBitWidth() > 1 && !N->isUnsigned()
                                                      ? Number
                                                      : Number.zext(Number.getBitWidth() + 1)));
  }
  if (auto *N = dyn_cast<DISubrange>(unwrap(Ref)))
    return wrap(mdconst::dyn_extract_or_null<ConstantInt>(N->getRawCountNode()));
  return nullptr;
}

// Reports what `DebugInfoFinder` finds, with its position in `debuginfo::GROUPS`.
void rllvm_find_debug_info(LLVMModuleRef Ref, void *State, void (*Found)(void *, unsigned, LLVMMetadataRef)) {
  DebugInfoFinder Finder;
  Finder.processModule(*unwrap(Ref));
  unsigned Group = 0;
  auto Report = [&](auto Nodes) {
    for (Metadata *Node : Nodes)
      Found(State, Group, wrap(Node));
    ++Group;
  };
  Report(Finder.compile_units());
  Report(Finder.subprograms());
  Report(Finder.global_variables());
  Report(Finder.types());
  Report(Finder.scopes());
}

bool rllvm_strip_function_debug_info(LLVMValueRef Ref) { return stripDebugInfo(*unwrap<Function>(Ref)); }
}
