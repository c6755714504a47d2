// Damage to metadata that LLVM's verifier accepts or hangs on, and that its other code then trusts.
#include "rllvm.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

template <class Class> bool isNullOr(const Metadata *metadata) { return !metadata || isa<Class>(metadata); }

template <class Class> bool isNullOrListOf(const Metadata *metadata) {
  auto *list = dyn_cast_or_null<MDTuple>(metadata);
  return list ? all_of(list->operands(), [](const Metadata *each) { return isa_and_nonnull<Class>(each); }) : !metadata;
}

// Whether the operands that LLVM casts unchecked are of the classes that it expects. The verifier does so too, when it
// goes on after a fault.
bool hasFittingOperands(const MDNode *node) {
  // Unlike other scopes, it does not have its file as its first operand.
  if (auto *common = dyn_cast<DICommonBlock>(node))
    return isNullOr<DIFile>(common->getRawFile()) && isNullOr<DIScope>(common->getRawScope());
  if (auto *scope = dyn_cast<DIScope>(node); scope && !isNullOr<DIFile>(scope->getRawFile()))
    return false;
  if (auto *location = dyn_cast<DILocation>(node))
    return isa_and_nonnull<DILocalScope>(location->getRawScope()) && isNullOr<DILocation>(location->getRawInlinedAt());
  if (auto *block = dyn_cast<DILexicalBlockBase>(node))
    return isa_and_nonnull<DILocalScope>(block->getRawScope());
  if (auto *label = dyn_cast<DILabel>(node))
    return isa_and_nonnull<DILocalScope>(label->getRawScope());
  if (auto *variable = dyn_cast<DILocalVariable>(node))
    return isa_and_nonnull<DILocalScope>(variable->getRawScope()) && isNullOr<DIType>(variable->getRawType());
  if (auto *variable = dyn_cast<DIGlobalVariable>(node))
    return isNullOr<DIScope>(variable->getRawScope()) && isNullOr<DIType>(variable->getRawType());
  if (auto *global = dyn_cast<DIGlobalVariableExpression>(node))
    return isa_and_nonnull<DIGlobalVariable>(global->getRawVariable()) &&
           isNullOr<DIExpression>(global->getRawExpression());
  if (auto *function = dyn_cast<DISubprogram>(node))
    return isNullOr<DIScope>(function->getRawScope()) && isNullOr<DISubroutineType>(function->getRawType()) &&
           isNullOr<DICompileUnit>(function->getRawUnit()) && isNullOrListOf<DINode>(function->getRawRetainedNodes());
  if (auto *unit = dyn_cast<DICompileUnit>(node))
    return isNullOrListOf<DICompositeType>(unit->getRawEnumTypes()) &&
           isNullOrListOf<DIGlobalVariableExpression>(unit->getRawGlobalVariables()) &&
           isNullOrListOf<DIImportedEntity>(unit->getRawImportedEntities());
  if (auto *type = dyn_cast<DIDerivedType>(node))
    return isNullOr<DIType>(type->getRawBaseType());
  if (auto *type = dyn_cast<DICompositeType>(node))
    return isNullOr<DIType>(type->getRawBaseType()) && isNullOrListOf<DINode>(type->getRawElements());
  return true;
}

// The next link in a chain that LLVM follows to its end.
const Metadata *nextLink(const Metadata *link) {
  if (auto *location = dyn_cast<DILocation>(link))
    return location->getRawInlinedAt();
  if (auto *block = dyn_cast<DILexicalBlockBase>(link))
    return block->getRawScope();
  if (auto *type = dyn_cast<DIDerivedType>(link))
    return type->getRawBaseType();
  return nullptr;
}

// Checks each node that the module reaches, once.
class Inspection {
  DenseSet<const MDNode *> seen;
  DenseMap<const Metadata *, const MDNode *> firstOfChain;
  SmallVector<const MDNode *> pending;
  bool isSound = true;

  // A link that an earlier chain passed is known to lead to an end.
  bool chainEnds(const MDNode *first) {
    for (const Metadata *link = first; link && nextLink(link); link = nextLink(link))
      if (auto [entry, isNew] = firstOfChain.try_emplace(link, first); !isNew)
        return entry->second != first;
    return true;
  }

  template <class Class> void add(const Metadata *metadata) {
    isSound &= isa_and_nonnull<Class>(metadata);
    addAny(metadata);
  }

  void addAny(const Metadata *metadata) {
    if (auto *node = dyn_cast_or_null<MDNode>(metadata); node && seen.insert(node).second)
      pending.push_back(node);
  }

  template <class DebugClass, class Owner> void addAttachments(const Owner &owner) {
    SmallVector<std::pair<unsigned, MDNode *>> attachments;
    owner.getAllMetadata(attachments);
    for (auto [kind, node] : attachments)
      kind == LLVMContext::MD_dbg ? add<DebugClass>(node) : addAny(node);
  }

  void addRecord(const DbgRecord &record) {
    add<DILocation>(record.getDebugLoc().getAsMDNode());
    if (auto *variable = dyn_cast<DbgVariableRecord>(&record)) {
      add<DILocalVariable>(variable->getRawVariable());
      add<DIExpression>(variable->getRawExpression());
    } else {
      add<DILabel>(cast<DbgLabelRecord>(record).getRawLabel());
    }
  }

public:
  bool passes(const Module &module) {
    for (const NamedMDNode &list : module.named_metadata())
      for (const MDNode *node : list.operands())
        addAny(node);
    for (const GlobalVariable &variable : module.globals())
      addAttachments<DIGlobalVariableExpression>(variable);
    for (const Function &function : module) {
      addAttachments<DISubprogram>(function);
      for (const Instruction &instruction : instructions(function)) {
        addAttachments<DILocation>(instruction);
        for (const DbgRecord &record : instruction.getDbgRecordRange())
          addRecord(record);
      }
    }
    while (isSound && !pending.empty()) {
      const MDNode *node = pending.pop_back_val();
      isSound = hasFittingOperands(node) && chainEnds(node);
      for (const Metadata *operand : node->operands())
        addAny(operand);
    }
    return isSound;
  }
};

// A loop's node lists itself, and then places and named hints.
bool isLoopNode(const MDNode *loop) {
  auto isPlaceOrHint = [](const Metadata *part) {
    auto *hint = dyn_cast_or_null<MDTuple>(part);
    return hint ? hint->getNumOperands() && isa_and_nonnull<MDString>(hint->getOperand(0).get())
                : isa_and_nonnull<DILocation>(part);
  };
  return loop->getNumOperands() && loop->getOperand(0) == loop && all_of(drop_begin(loop->operands()), isPlaceOrHint);
}

} // namespace

extern "C" bool rllvm_is_debug_info_sound(LLVMModuleRef module) { return Inspection().passes(*unwrap(module)); }

extern "C" void rllvm_drop_damaged_loop_nodes(LLVMModuleRef module) {
  for (Function &function : *unwrap(module))
    for (Instruction &instruction : instructions(function))
      if (MDNode *loop = instruction.getMetadata(LLVMContext::MD_loop); loop && !isLoopNode(loop))
        instruction.setMetadata(LLVMContext::MD_loop, nullptr);
}
