//! Functions and their blocks.

use crate::Value;
use crate::ffi::follow;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMBasicBlockRef;
use crate::value::{Argument, Block, Function, Instruction};

impl<'m> Function<'m> {
    pub fn is_declaration(self) -> bool {
        // SAFETY: a function is a global value.
        unsafe { LLVMIsDeclaration(self.raw()) != 0 }
    }

    pub fn parameters(self) -> impl Iterator<Item = Argument<'m>> {
        // SAFETY: the pair walks this function's arguments.
        unsafe {
            self.module()
                .values(LLVMGetFirstParam(self.raw()), LLVMGetNextParam)
        }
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

impl<'m> Block<'m> {
    pub fn raw_block(self) -> LLVMBasicBlockRef {
        // SAFETY: the value is a block.
        unsafe { LLVMValueAsBasicBlock(self.raw()) }
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        // SAFETY: the pair walks this block's instructions.
        unsafe {
            self.module().values(
                LLVMGetFirstInstruction(self.raw_block()),
                LLVMGetNextInstruction,
            )
        }
    }
}
