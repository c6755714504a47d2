//! Moving, replacing, renaming and deleting what is already there.

use std::ptr::{self};

use super::control::require_same_signature;
use super::{Builder, Operand, Scope, UNNAMED, c_name};
use crate::core::node::Node;
use crate::core::types::Basic;
use crate::core::value::{Block, Function, Instruction, Phi, class};
use crate::llvm_sys::core::*;
use crate::llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use crate::{Error, Result, Value};

fn is_within(value: Value, container: Value) -> bool {
    std::iter::successors(Some(Node::Value(value)), |node| node.parent()).any(|node| node == Node::Value(container))
}

impl<'m> Value<'m> {
    pub fn set_name(self, name: &str) -> Result<()> {
        let local = self.is(LLVMIsAInstruction) || self.is(LLVMIsAArgument) || self.is(LLVMIsABasicBlock);
        if !(local || self.is(LLVMIsAGlobalValue)) || self.stored_type().is(Basic::Void) {
            return Err(Error::argument("Constants and instructions without a result cannot have a name."));
        }
        self.module().mark_edited();
        self.rename(name);
        Ok(())
    }

    /// Fails if anything outside this value refers to it, or to something in it.
    fn require_unused(self) -> Result<()> {
        let blocks = Node::Value(self).blocks().unwrap_or_default();
        let inner = blocks.into_iter().flat_map(|b| b.instructions().map(Value::any).chain([b.any()]));
        let mut users: Vec<_> = inner.chain([self]).flat_map(Value::uses).map(|used| used.user).collect();
        if let Some(block) = self.cast::<class::Block>() {
            // A phi node's blocks are not among its operands.
            let phis = block.function().into_iter().flat_map(Function::instructions).filter_map(Value::cast);
            users.extend(phis.filter(|phi: &Phi| phi.index_of(block).is_some()).map(Value::any));
        }
        let Some(user) = users.into_iter().find(|&user| !is_within(user, self)) else {
            return Ok(());
        };
        let user = if user.is(LLVMIsAGlobalValue) { user.name().into() } else { user.text() };
        Err(Error::argument(format!("The value is still used by `{}`: see replaceAllUsesWith().", user.trim())))
    }

    /// Deletes an instruction, a block, a function or a global variable.
    pub fn erase(self) -> Result<()> {
        let erasable = [LLVMIsAInstruction, LLVMIsAFunction, LLVMIsAGlobalVariable].into_iter().any(|is| self.is(is));
        let block = self.cast().filter(|block: &Block| block.function().is_some());
        if !erasable && block.is_none() {
            return Err(self.mismatch("an Instruction, a BasicBlock, a Function or a GlobalVariable"));
        }
        self.require_unused()?;
        // The context keeps the debug records at the end of an unfinished block, and would give them to a later block.
        for open in Node::Value(self).blocks().unwrap_or_default().into_iter().filter(|b| b.terminator().is_none()) {
            Builder::at(open.any())?.unreachable();
        }
        self.module().mark_edited();
        self.module().detached.borrow_mut().remove(&self.handle());
        // SAFETY: nothing else refers to the value, and each call suits its class.
        unsafe {
            match (block, self.cast().map(Instruction::block)) {
                (Some(block), _) => LLVMDeleteBasicBlock(block.raw_block()),
                (_, Some(Some(_))) => LLVMInstructionEraseFromParent(self.raw()),
                (_, Some(None)) => LLVMDeleteInstruction(self.raw()),
                _ if self.is(LLVMIsAFunction) => LLVMDeleteFunction(self.raw()),
                _ => LLVMDeleteGlobal(self.raw()),
            }
        }
        Ok(())
    }

    /// `new` as a value that can stand for this one in `scope`.
    fn substitute(self, scope: Scope<'m>, name: &str, new: &Operand<'m>) -> Result<Value<'m>> {
        match new {
            Operand::Value(new) if self.is(LLVMIsABasicBlock) && new.is(LLVMIsABasicBlock) => scope.admit(name, *new),
            Operand::Value(new) if self.is(LLVMIsAFunction) && new.is(LLVMIsAFunction) => {
                let new = scope.admit(name, *new)?;
                require_same_signature(self, new).map(|()| new)
            }
            _ => scope.typed(name, new, self.stored_type()),
        }
    }

    pub fn replace_all_uses(self, new: &Operand<'m>) -> Result<()> {
        let symbol = self.is(LLVMIsAGlobalValue);
        let scope = match Node::Value(self).enclosing() {
            _ if symbol => Scope::global(self.module()),
            Some(function) => Scope::inside(function),
            None => return Err(self.mismatch("a global, or a value that is in a function")),
        };
        let new = self.substitute(scope, "other", new)?;
        // An expression could contain the old symbol, and some constants can hold only a function.
        if symbol && new.leaf_class() != self.leaf_class() {
            return Err(new.mismatch(&format!("another {}", self.leaf_class().name())));
        }
        if new != self {
            self.module().mark_edited();
            // SAFETY: the values differ, have one type, and can be used in the same places.
            unsafe { LLVMReplaceAllUsesWith(self.raw(), new.raw()) };
        }
        Ok(())
    }
}

impl<'m> Instruction<'m> {
    /// Whether `old` was among the operands.
    pub fn replace_operand(self, old: &Operand<'m>, new: &Operand<'m>) -> Result<bool> {
        let scope = Scope::of(self)?;
        let old = match old {
            Operand::Value(old) => scope.admit("from", *old)?,
            Operand::Text(_) => return Err(Error::argument("`from` must be a Value or a number, not a string.")),
            _ => scope.value("from", old, None)?,
        };
        let positions: Vec<_> = (0..).zip(self.operands()).filter(|(_, used)| *used == old).map(|(at, _)| at).collect();
        positions.iter().try_for_each(|&at| self.require_replaceable(at, old))?;
        let new = old.substitute(scope, "to", new)?;
        self.module().mark_edited();
        for &at in &positions {
            // SAFETY: the operand exists, and the new one has its type.
            unsafe { LLVMSetOperand(self.raw(), at, new.raw()) };
        }
        Ok(!positions.is_empty())
    }

    /// Takes the instruction out of its block, until [`Instruction::move_to`] puts it in one.
    pub fn detach(self) -> Result<()> {
        self.placed()?;
        if self.is(LLVMIsAPHINode) {
            return Err(Error::argument("A phi node can be moved or erased, but not kept outside a block."));
        }
        self.any().require_unused()?;
        let module = self.module();
        module.mark_edited();
        let tied = |value: &Value| {
            let local = [LLVMIsAInstruction, LLVMIsAArgument, LLVMIsABasicBlock].into_iter().any(|is| value.is(is));
            local || value.is(LLVMIsAGlobalValue) || value.operands().len() > 0
        };
        let operands: Vec<(u32, Value)> = (0..).zip(self.operands()).filter(|(_, value)| tied(value)).collect();
        let kept = operands.iter().map(|(at, value)| (*at, value.handle())).collect();
        module.detached.borrow_mut().insert(self.handle(), kept);
        // SAFETY: each stand-in has the type of the operand that it replaces, and only metadata refers to the result.
        unsafe {
            let poison = |value: Value| LLVMGetPoison(LLVMTypeOf(value.raw()));
            for (at, value) in operands {
                let nowhere = || LLVMBasicBlockAsValue(LLVMCreateBasicBlockInContext(module.raw_context(), UNNAMED));
                LLVMSetOperand(self.raw(), at, if value.is(LLVMIsABasicBlock) { nowhere() } else { poison(value) });
            }
            if self.stored_type().is_storable() {
                LLVMReplaceAllUsesWith(self.raw(), poison(self.any()));
            }
            LLVMInstructionRemoveFromParent(self.raw());
        }
        Ok(())
    }

    /// Puts the instruction before `place`, or at its end if that is a block.
    pub fn move_to(self, place: Value<'m>) -> Result<()> {
        let module = self.module();
        if !ptr::eq(place.module(), module) {
            return Err(Error::argument("An instruction cannot move to another module."));
        }
        let builder = Builder::at(place)?;
        if place == self {
            return Ok(());
        }
        let kept = module.detached.borrow().get(&self.handle()).cloned();
        let mut operands = Vec::new();
        for &(at, handle) in kept.iter().flatten() {
            // SAFETY: the handle is from this module's table.
            let value = unsafe { module.resolve(handle) };
            let value = value.ok_or_else(|| Error::argument("An operand of the instruction has been deleted."))?;
            operands.push((at, builder.scope.admit("inst", value)?));
        }
        if kept.is_none() {
            builder.scope.admit("inst", self.any())?;
        }
        module.mark_edited();
        module.detached.borrow_mut().remove(&self.handle());
        let name = c_name(&self.name());
        // SAFETY: the instruction is in no block when it is inserted, and gets back the operands that it had.
        unsafe {
            let location = LLVMInstructionGetDebugLoc(self.raw());
            if kept.is_none() {
                LLVMInstructionRemoveFromParent(self.raw());
            }
            operands.into_iter().for_each(|(at, value)| LLVMSetOperand(self.raw(), at, value.raw()));
            LLVMInsertIntoBuilderWithName(builder.raw, self.raw(), name.as_ptr());
            if !location.is_null() {
                LLVMInstructionSetDebugLoc(self.raw(), location);
            }
        }
        Ok(())
    }

    /// The next instruction, or else the block, for its end.
    pub fn place_after(self) -> Result<Value<'m>> {
        let block = self.placed()?;
        // SAFETY: the instruction is in a block.
        Ok(unsafe { Value::from_nullable(self.module(), LLVMGetNextInstruction(self.raw())) }.unwrap_or(block.any()))
    }
}
