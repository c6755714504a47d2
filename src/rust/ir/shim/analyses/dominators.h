// A function's dominator trees, and the analyses that are derived from them on demand.
#pragma once

#include "rllvm.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <optional>

// `wrap` would give a block as an `LLVMBasicBlockRef`.
inline LLVMValueRef wrapValue(const llvm::Value *value) { return llvm::wrap(value); }

// Only scalar evolution watches the IR, through value handles, so all of these can be deleted
// after the IR has changed or gone.
struct RllvmDominators {
  llvm::DominatorTree tree;
  llvm::PostDominatorTree postTree;
  explicit RllvmDominators(llvm::Function &f) : tree(f), postTree(f) {}

  llvm::LoopInfo &loops() { return knownLoops ? *knownLoops : knownLoops.emplace(tree); }
  llvm::Loop *loopFor(LLVMValueRef block) { return loops().getLoopFor(llvm::unwrap<llvm::BasicBlock>(block)); }
  llvm::ScalarEvolution &scalars() {
    if (!evolution)
      evolution.emplace(*tree.getRoot()->getParent(), tree, loops());
    return evolution->scalars;
  }

private:
  struct Evolution {
    llvm::TargetLibraryInfoImpl libraryTable;
    llvm::TargetLibraryInfo library;
    llvm::AssumptionCache assumptions;
    llvm::ScalarEvolution scalars;
    Evolution(llvm::Function &f, llvm::DominatorTree &tree, llvm::LoopInfo &loops)
        : libraryTable(llvm::Triple(f.getParent()->getTargetTriple())), library(libraryTable, &f), assumptions(f),
          scalars(f, library, assumptions, tree, loops) {}
  };

  std::optional<llvm::LoopInfo> knownLoops;
  std::optional<Evolution> evolution;
};
