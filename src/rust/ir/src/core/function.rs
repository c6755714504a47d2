//! Functions and their blocks.

use crate::core::value::{Argument, Block, Function, Instruction};
use crate::ffi::follow;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMBasicBlockRef;
use crate::{Module, Value};

impl<'m> Function<'m> {
    pub fn is_declaration(self) -> bool {
        // SAFETY: a function is a global value.
        unsafe { LLVMIsDeclaration(self.raw()) != 0 }
    }

    pub fn parameters(self) -> impl Iterator<Item = Argument<'m>> {
        // SAFETY: the pair walks this function's arguments.
        unsafe { self.module().values(LLVMGetFirstParam(self.raw()), LLVMGetNextParam) }
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        // SAFETY: the pair walks this function's blocks.
        unsafe {
            follow(LLVMGetFirstBasicBlock(self.raw()), LLVMGetNextBasicBlock)
                .map(move |block| Value::from_raw(self.module(), LLVMBasicBlockAsValue(block)))
        }
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        self.blocks().flat_map(Block::instructions)
    }
}

impl<'m> Argument<'m> {
    pub fn function(self) -> Function<'m> {
        // SAFETY: an argument always has a function.
        unsafe { Value::from_raw(self.module(), LLVMGetParamParent(self.raw())) }
    }
}

impl<'m> Block<'m> {
    /// # Safety
    /// `block` is null, or a live block in `module`.
    pub unsafe fn from_block(module: &'m Module, block: LLVMBasicBlockRef) -> Option<Self> {
        // SAFETY: the caller's promise. The conversion is a cast, which keeps null.
        unsafe { Value::from_nullable(module, LLVMBasicBlockAsValue(block)) }
    }

    /// `None` once it has been taken out of its function.
    pub fn function(self) -> Option<Function<'m>> {
        // SAFETY: the value is a block.
        unsafe { Value::from_nullable(self.module(), LLVMGetBasicBlockParent(self.raw_block())) }
    }

    pub fn raw_block(self) -> LLVMBasicBlockRef {
        // SAFETY: the value is a block.
        unsafe { LLVMValueAsBasicBlock(self.raw()) }
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        // SAFETY: the pair walks this block's instructions.
        unsafe { self.module().values(LLVMGetFirstInstruction(self.raw_block()), LLVMGetNextInstruction) }
    }
}
