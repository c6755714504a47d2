//! Operands, opcodes, and what is particular to calls, comparisons and phi nodes.

use std::borrow::Cow;
use std::ffi::CStr;

use crate::core::value::{Block, Call, Compare, Instruction, Phi, class};
use crate::ffi::borrow_text;
use crate::llvm_sys::core::*;
use crate::sys::{rllvm_instruction_test, rllvm_opcode, rllvm_opcode_name, rllvm_predicate, rllvm_predicate_name};
use crate::{Error, Result, Value};

/// An opcode as LLVM's C++ API numbers it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(pub u32);

impl Opcode {
    pub fn name(self) -> &'static str {
        // SAFETY: LLVM returns a string literal for any number.
        unsafe { CStr::from_ptr(rllvm_opcode_name(self.0)) }.to_str().expect("opcodes are ASCII")
    }
}

impl<'m, K> Value<'m, K> {
    /// Instructions and constant expressions have one.
    pub fn opcode(self) -> Option<Opcode> {
        // SAFETY: the shim accepts any live value.
        Some(Opcode(unsafe { rllvm_opcode(self.raw()) })).filter(|opcode| opcode.0 != 0)
    }

    /// In LLVM's order. A value that is not a `User` has none.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Value<'m>> {
        // SAFETY: only a user is asked for its count, and each index is below that.
        unsafe {
            let user = self.cast::<class::User>();
            let count = user.map_or(0, |user| LLVMGetNumOperands(user.raw())) as u32;
            (0..count).map(move |i| Value::from_raw(self.module(), LLVMGetOperand(self.raw(), i)))
        }
    }
}

impl<'m> Instruction<'m> {
    /// `None` once it has been taken out of its block.
    pub fn block(self) -> Option<Block<'m>> {
        // SAFETY: the value is an instruction.
        unsafe { Block::from_block(self.module(), LLVMGetInstructionParent(self.raw())) }
    }

    /// The answer of the `llvm::Instruction` member called `name`, such as `mayThrow`.
    pub fn test(self, name: &str) -> Result<bool> {
        if name == "isSafeToSpeculativelyExecute" {
            // This one is an analysis, which follows operands.
            self.placed()?;
            self.module().verify()?;
        }
        // SAFETY: the value is an instruction, and the shim reads within `name`.
        match unsafe { rllvm_instruction_test(self.raw(), name.as_ptr().cast(), name.len()) } {
            -1 => Err(Error::argument(format!("Instructions have no test called `{name}`."))),
            answer => Ok(answer != 0),
        }
    }

    /// Whether this is a call to one of the `llvm.dbg.*` intrinsics.
    pub fn is_debug_intrinsic(self) -> bool {
        // SAFETY: the test accepts any live value.
        !unsafe { LLVMIsADbgInfoIntrinsic(self.raw()) }.is_null()
    }
}

impl<'m> Call<'m> {
    /// A function, or else the pointer or inline assembly that is called.
    pub fn callee(self) -> Value<'m> {
        // SAFETY: the value is a call.
        unsafe { Value::from_raw(self.module(), LLVMGetCalledValue(self.raw())) }
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'m>> {
        // SAFETY: the value is a call.
        self.operands().take(unsafe { LLVMGetNumArgOperands(self.raw()) } as usize)
    }
}

impl Compare<'_> {
    /// LLVM's number for the predicate, and its name in textual IR.
    pub fn predicate(self) -> (i32, Cow<'static, str>) {
        // SAFETY: the value is a comparison, and the name is a string literal.
        unsafe {
            let name = borrow_text(|length| rllvm_predicate_name(self.raw(), length));
            (rllvm_predicate(self.raw()), name)
        }
    }
}

impl<'m> Phi<'m> {
    /// Parallel to the operands, which are the incoming values.
    pub fn incoming_blocks(self) -> impl ExactSizeIterator<Item = Block<'m>> {
        // SAFETY: the value is a phi node, and each index is below its count.
        unsafe {
            (0..LLVMCountIncoming(self.raw())).map(move |index| {
                let block = LLVMBasicBlockAsValue(LLVMGetIncomingBlock(self.raw(), index));
                Value::from_raw(self.module(), block)
            })
        }
    }

    pub fn index_of(self, block: Block) -> Option<usize> {
        self.incoming_blocks().position(|incoming| incoming == block)
    }
}
