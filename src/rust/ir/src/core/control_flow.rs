//! The edges between blocks.

use crate::Value;
use crate::core::value::{Block, Branch, Constant, Instruction, Switch, class};
use crate::llvm_sys::core::*;
use crate::sys::rllvm_case_value;

impl<'m> Block<'m> {
    /// `None` while the block is still being built.
    pub fn terminator(self) -> Option<Instruction<'m>> {
        // SAFETY: the value is a block.
        unsafe { Value::from_nullable(self.module(), LLVMGetBasicBlockTerminator(self.raw_block())) }
    }

    pub fn first_non_phi(self) -> Option<Instruction<'m>> {
        self.instructions().find(|instruction| instruction.cast::<class::Phi>().is_none())
    }

    /// One for each edge.
    pub fn successors(self) -> Vec<Block<'m>> {
        self.terminator().and_then(Instruction::successors).unwrap_or_default()
    }

    /// One for each edge, in LLVM's order.
    pub fn predecessors(self) -> Vec<Block<'m>> {
        // The only instructions with a block for an operand are terminators.
        let users = self.uses().into_iter().filter_map(|used| used.user.cast());
        users.filter_map(Instruction::block).collect()
    }
}

impl<'m> Instruction<'m> {
    /// `None` unless this is a terminator. A branch gives its true block first.
    pub fn successors(self) -> Option<Vec<Block<'m>>> {
        let raw = self.raw();
        // SAFETY: only a terminator is asked, and each index is below its count.
        unsafe {
            let successor = |index| Block::from_block(self.module(), LLVMGetSuccessor(raw, index));
            let is_terminator = !LLVMIsATerminatorInst(raw).is_null();
            is_terminator.then(|| (0..LLVMGetNumSuccessors(raw)).filter_map(successor).collect())
        }
    }

    /// What a conditional branch, a switch or a select decides by.
    pub fn condition(self) -> Option<Value<'m>> {
        let decides = self.cast().is_some_and(Branch::is_conditional)
            || self.cast::<class::Switch>().is_some()
            || self.cast::<class::Select>().is_some();
        self.operands().next().filter(|_| decides)
    }
}

impl Branch<'_> {
    pub fn is_conditional(self) -> bool {
        // SAFETY: the value is a branch.
        unsafe { LLVMIsConditional(self.raw()) != 0 }
    }
}

impl<'m> Switch<'m> {
    /// Parallel to the successors after the first, which is the default.
    pub fn case_values(self) -> impl ExactSizeIterator<Item = Constant<'m>> {
        // SAFETY: the value is a switch, and each index is below its number of cases.
        unsafe {
            (0..LLVMGetNumSuccessors(self.raw()) - 1)
                .map(move |i| Value::from_raw(self.module(), rllvm_case_value(self.raw(), i)))
        }
    }
}
