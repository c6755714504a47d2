//! What a pass needs: splitting blocks, copying instructions, and changing single operands and edges.

use super::control::require_same_signature;
use super::{Builder, Operand, Scope, UNNAMED};
use crate::core::value::{Block, Instruction, Phi, class};
use crate::llvm_sys::core::*;
use crate::llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use crate::sys::{rllvm_remove_incoming, rllvm_set_incoming_block, rllvm_split_block};
use crate::{Error, ErrorKind, Result, Value};

/// The position from 0 that `index`, which counts from `first`, has among `count` things.
fn position(index: i32, first: i32, count: usize, things: &str) -> Result<u32> {
    let at = u32::try_from(i64::from(index) - i64::from(first)).ok().filter(|&at| (at as usize) < count);
    let message = || format!("The index {index} is out of range: there are {count} {things}, counted from {first}.");
    at.ok_or_else(|| Error::new(ErrorKind::Index, message()))
}

impl<'m> Instruction<'m> {
    /// Moves this instruction and those after it to a new block, to which the old one branches.
    pub fn split_block(self, name: &str) -> Result<Block<'m>> {
        let block = self.placed()?;
        if self.is(LLVMIsAPHINode) || self.test("isEHPad")? {
            return Err(Error::argument("A block cannot be split at a phi node or a landing pad."));
        }
        let end = Builder::at(block.any())?;
        let temporary = block.terminator().is_none().then(|| end.unreachable());
        self.module().mark_edited();
        // SAFETY: the block has a terminator, and nothing uses the temporary one.
        let tail: Block = unsafe {
            let tail = LLVMBasicBlockAsValue(rllvm_split_block(self.raw()));
            temporary.inspect(|last| LLVMInstructionEraseFromParent(last.raw()));
            Value::from_raw(self.module(), tail)
        };
        tail.rename(name);
        Ok(tail)
    }

    /// `index` counts from 1.
    pub fn set_operand(self, index: i32, new: &Operand<'m>) -> Result<()> {
        let scope = Scope::of(self)?;
        let count = self.operands().len();
        let at = position(index, 1, count, "operands")?;
        let old = self.operands().nth(at as usize).expect("the position has been checked");
        self.require_replaceable(at, old)?;
        let new = match new {
            Operand::Value(new) if old.is(LLVMIsABasicBlock) => {
                scope.block("value", new.cast().ok_or_else(|| new.mismatch("a BasicBlock"))?)?.any()
            }
            _ if self.is(LLVMIsALandingPadInst) => {
                Scope::global(self.module()).typed("value", new, old.stored_type())?
            }
            _ => scope.typed("value", new, old.stored_type())?,
        };
        let is_callee = self.cast::<class::Call>().is_some() && at as usize + 1 == count;
        if is_callee && new.is(LLVMIsAFunction) {
            require_same_signature(self.any(), new)?;
        }
        self.module().mark_edited();
        // SAFETY: the operand exists, and the new one has its type and can be used here.
        unsafe { LLVMSetOperand(self.raw(), at, new.raw()) };
        Ok(())
    }

    /// LLVM takes it for granted that the operands which select a field or a case are suitable constants.
    pub(super) fn require_replaceable(self, at: u32, old: Value) -> Result<()> {
        let selects = self.is(LLVMIsASwitchInst) || self.is(LLVMIsAGetElementPtrInst) && self.selects_field(at);
        if at >= 2 && selects && !old.is(LLVMIsABasicBlock) {
            return Err(Error::argument("A constant that selects a field or a case cannot be replaced."));
        }
        Ok(())
    }

    /// Whether the operand of a `getelementptr` at `at` may be an index into a struct.
    fn selects_field(self, at: u32) -> bool {
        let is_struct = |ty: crate::core::types::Type| matches!(ty.shape(), crate::core::types::Shape::Struct { .. });
        let levels = std::iter::successors(self.source_element_type().ok(), |ty| ty.element().ok());
        levels.take(at.saturating_sub(1) as usize).any(is_struct)
    }
}

impl<'m> Builder<'m> {
    /// A copy of an instruction of this function, with its operands, flags and metadata.
    pub fn copy(&self, original: Instruction<'m>, name: &str) -> Result<Value<'m>> {
        self.scope.admit("inst", original.any())?;
        // SAFETY: the copy is in no block until it is inserted, and its operands belong to this function.
        unsafe {
            let copy = LLVMInstructionClone(original.raw());
            LLVMInsertIntoBuilderWithName(self.raw, copy, UNNAMED);
            let location = LLVMInstructionGetDebugLoc(original.raw());
            if !location.is_null() {
                LLVMInstructionSetDebugLoc(copy, location);
            }
            Ok(self.finish(copy, name))
        }
    }
}

impl<'m> Phi<'m> {
    fn edge(self, index: i32) -> Result<u32> {
        position(index, 0, self.operands().len(), "incoming blocks")
    }

    /// `index` counts from 0.
    pub fn set_incoming_block(self, index: i32, block: Block<'m>) -> Result<()> {
        let (block, at) = (Scope::of(self)?.block("block", block)?, self.edge(index)?);
        self.module().mark_edited();
        // SAFETY: the node has this edge, and the block is in its function.
        unsafe { rllvm_set_incoming_block(self.raw(), at, block.raw_block()) };
        Ok(())
    }

    /// Removes one edge from `block`.
    pub fn remove_incoming(self, block: Block<'m>) -> Result<()> {
        let at = self.index_of(block);
        let at = at.ok_or_else(|| Error::argument("`block` is not one of the phi node's incoming blocks."))?;
        self.module().mark_edited();
        // SAFETY: the node has this edge.
        unsafe { rllvm_remove_incoming(self.raw(), at as u32) };
        Ok(())
    }
}
