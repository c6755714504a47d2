//! Computed jumps, inline assembly and variable arguments.

use super::requirements::require_storable;
use super::{Builder, Operand, UNNAMED};
use crate::core::types::{Shape, Type};
use crate::core::value::Block;
use crate::ffi::take_message;
use crate::llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use crate::llvm_sys::core::*;
use crate::sys::rllvm_check_constraints;
use crate::{Error, Result, Value};

impl<'m> Block<'m> {
    pub fn address(self) -> Result<Value<'m>> {
        let function = self.function().filter(|function| function.blocks().next() != Some(self));
        let function = function.ok_or_else(|| Error::argument("A function's first block has no address."))?;
        self.module().mark_edited();
        // SAFETY: the block is in that function.
        Ok(unsafe { Value::from_raw(self.module(), LLVMBlockAddress(function.raw(), self.raw_block())) })
    }
}

impl<'m> Builder<'m> {
    pub fn branch_to_address(&self, address: Value<'m>, blocks: &[Block<'m>]) -> Result<Value<'m>> {
        let address = self.scope.pointer("value", &Operand::Value(address))?;
        blocks.iter().try_for_each(|&block| self.scope.block("...", block).map(drop))?;
        // SAFETY: the address is a pointer, and the blocks are in this function.
        unsafe {
            let raw = LLVMBuildIndirectBr(self.raw, address.raw(), blocks.len() as u32);
            blocks.iter().for_each(|block| LLVMAddDestination(raw, block.raw_block()));
            Ok(self.finish(raw, ""))
        }
    }

    pub fn assembly(
        &self,
        signature: Type,
        [code, constraints]: [&str; 2],
        arguments: &[Operand<'m>],
        side_effects: bool,
        name: &str,
    ) -> Result<Value<'m>> {
        if !matches!(signature.shape(), Shape::Function { .. }) {
            return Err(signature.unfit("is not a function type"));
        }
        let (ty, (rules, length)) = (self.realise(signature), (constraints.as_ptr().cast(), constraints.len()));
        // SAFETY: the type is a function's, each text goes with its length, and the constraints are checked first.
        let callee = unsafe {
            let fault = take_message(rllvm_check_constraints(ty, rules, length));
            if !fault.is_empty() {
                return Err(Error::argument(format!("`constraints` does not suit `{}`: {fault}.", signature.text())));
            }
            let (text, effects) = (code.as_ptr().cast(), side_effects.into());
            let raw = LLVMGetInlineAsm(ty, text, code.len(), rules, length, effects, 0, LLVMInlineAsmDialectATT, 0);
            Value::from_raw(self.function.module(), raw)
        };
        self.call_as(callee, signature, arguments, None, name)
    }

    /// The next of a function's variable arguments. `list` points to its `va_list`.
    pub fn next_argument(&self, list: Value<'m>, ty: Type, name: &str) -> Result<Value<'m>> {
        let list = self.scope.pointer("ptr", &Operand::Value(list))?;
        require_storable(ty)?;
        // SAFETY: the operand is a pointer, and a value can have this type.
        let next = unsafe { self.finish(LLVMBuildVAArg(self.raw, list.raw(), self.realise(ty), UNNAMED), name) };
        next.declare_type(ty).map(|()| next)
    }
}
