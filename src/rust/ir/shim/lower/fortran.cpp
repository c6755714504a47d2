// What flang's output needs before it can be read like clang's.
#include "rllvm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace {

bool isFortran(const DICompileUnit *unit) { return unit && unit->getProducer().contains("flang"); }

// The variable of a dummy argument has its true type. The subprogram's list calls a string an integer.
const DIType *dummyType(Function &function, unsigned position) {
  for (Instruction &instruction : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
      if (record.getVariable()->getArg() == position && !record.getDebugLoc().getInlinedAt())
        return record.getVariable()->getType();
  return nullptr;
}

// How many of the subprogram's types come before those of the dummy arguments. flang 19 lists no result for a
// subroutine.
size_t resultSlots(const Function &function, const DISubroutineType &signature) {
  bool startsWithVoid = signature.getTypeArray().size() > 0 && !signature.getTypeArray()[0];
  return LLVM_VERSION_MAJOR > 19 || startsWithVoid || !function.getReturnType()->isVoidTy();
}

const char *nameInC(const DIType *type) {
  auto *array = dyn_cast<DICompositeType>(type);
  // An array with a data location comes as a descriptor.
  if (array && array->getTag() == dwarf::DW_TAG_array_type && !array->getRawDataLocation())
    type = array->getBaseType();
  if (isa_and_nonnull<DIStringType>(type))
    return "character";
  auto *basic = dyn_cast_or_null<DIBasicType>(type);
  if (!basic)
    return "void";
  uint64_t bits = basic->getSizeInBits();
  switch (basic->getEncoding()) {
  case dwarf::DW_ATE_float:
    return bits == 32 ? "float" : bits == 64 ? "double" : "long double";
  case dwarf::DW_ATE_complex_float:
    return bits == 128 ? "complex" : "float complex";
  case dwarf::DW_ATE_boolean:
    return bits == 32 ? "logical" : "_Bool";
  default:
    return bits == 8 ? "signed char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  }
}

// Whether nothing but `call` reads the memory at an address.
bool isOnlyFilled(const Value *address, const CallInst &call) {
  return all_of(address->users(), [&](const User *user) {
    if (auto *copy = dyn_cast<MemCpyInst>(user))
      return copy->getRawSource() != address;
    if (auto *store = dyn_cast<StoreInst>(user))
      return store->getValueOperand() != address;
    return user == &call || (isa<GetElementPtrInst>(user) && isOnlyFilled(user, call));
  });
}

// The runtime's assignment takes two descriptors, each of which starts with its data's address and an element's size.
// The API table cannot describe a write behind a pointer, so a copy is put before the call.
void showAssignment(CallInst &call) {
  Function *callee = call.getCalledFunction();
  if (!callee || !callee->getName().starts_with("_FortranAAssign") || call.arg_size() < 2)
    return;
  Value *to = call.getArgOperand(0), *from = call.getArgOperand(1);
  if (!to->getType()->isPointerTy() || !from->getType()->isPointerTy())
    return;
  IRBuilder<> builder(&call);
  Type *pointer = builder.getPtrTy();
  // An allocatable variable may be given new memory. Any other comes in a descriptor that is made for the call.
  if (!isa<AllocaInst>(to) || !isOnlyFilled(to, call))
    builder.CreateStore(builder.CreateAlloca(pointer), to);
  Value *target = builder.CreateLoad(pointer, to), *source = builder.CreateLoad(pointer, from);
  // Any size that is not a constant will do.
  Value *size = builder.CreateLoad(builder.getInt64Ty(), builder.CreateConstGEP1_32(pointer, to, 1));
  builder.CreateMemMove(target, MaybeAlign(), source, MaybeAlign(), size);
}

} // namespace

extern "C" {

bool rllvm_is_fortran(LLVMValueRef ref) {
  const DISubprogram *source = unwrap<Function>(ref)->getSubprogram();
  return source && isFortran(source->getUnit());
}

// How many arguments the source lists, or more.
size_t rllvm_fortran_arity(LLVMValueRef ref) {
  Function &function = *unwrap<Function>(ref);
  // flang 19 lists the hidden lengths too, but gives them no variables.
  if (LLVM_VERSION_MAJOR == 19) {
    size_t count = function.arg_size();
    while (count > 0 && !function.getArg(count - 1)->getType()->isPointerTy() && !dummyType(function, count))
      count--;
    return count;
  }
  const DISubroutineType *type = function.getSubprogram()->getType();
  size_t count = type ? type->getTypeArray().size() : 0;
  return count > 0 ? count - 1 : function.arg_size();
}

// The C type that matches the result (0) or a dummy argument, or its elements. Null when it is not known.
const char *rllvm_fortran_type(LLVMValueRef ref, unsigned position) {
  Function &function = *unwrap<Function>(ref);
  const DISubroutineType *signature = function.getSubprogram()->getType();
  if (!signature || position + resultSlots(function, *signature) > signature->getTypeArray().size())
    return nullptr;
  if (position == 0 && resultSlots(function, *signature) == 0)
    return "void";
  const DIType *type = position > 0 ? dummyType(function, position) : signature->getTypeArray()[0];
  return type ? nameInC(type) : "void";
}

// flang builds descriptors as aggregate values, in which the analysis would lose sight of the addresses.
void rllvm_open_descriptors(LLVMValueRef ref) {
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &instruction : instructions(*unwrap<Function>(ref))) {
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      showAssignment(*call);
    } else if (auto *field = dyn_cast<ExtractValueInst>(&instruction)) {
      Value *inserted = FindInsertedValue(field->getAggregateOperand(), field->getIndices());
      if (inserted && inserted != field) {
        field->replaceAllUsesWith(inserted);
        unused.push_back(field);
      }
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

// flang has no -ffile-prefix-map, and splits a path where clang keeps it whole. It also names every module alike.
void rllvm_name_fortran_files(LLVMModuleRef ref, const char *root, size_t length) {
  Module &module = *unwrap(ref);
  if (module.debug_compile_units().empty() || !isFortran(*module.debug_compile_units_begin()))
    return;
  DebugInfoFinder finder;
  finder.processModule(module);
  SetVector<DIFile *> files;
  auto note = [&](auto scopes) {
    // A common block has something else in the place of its file.
    for (DIScope *scope : scopes)
      files.insert(dyn_cast_or_null<DIFile>(scope->getRawFile()));
  };
  note(finder.compile_units());
  note(finder.subprograms());
  note(finder.scopes());
  note(finder.types());
  for (DIGlobalVariableExpression *global : finder.global_variables())
    files.insert(global->getVariable()->getFile());
  files.remove(nullptr);

  std::string prefix = StringRef(root, length).rtrim('/').str() + "/";
  for (DIFile *file : files) {
    SmallString<256> path(sys::path::is_absolute(file->getFilename()) ? StringRef() : file->getDirectory());
    sys::path::append(path, file->getFilename());
    sys::path::remove_dots(path);
    StringRef name = path;
    name.consume_front(prefix);
    file->replaceOperandWith(0, MDString::get(module.getContext(), name));
    file->replaceOperandWith(1, MDString::get(module.getContext(), "."));
  }
  module.setSourceFileName((*module.debug_compile_units_begin())->getFilename());
}
}
