//! Building and editing IR. Release builds of LLVM assert nothing, so every operand is checked here first.

mod aggregates;
mod arithmetic;
mod atomics;
mod control;
mod copy;
pub mod debug_info;
mod edit;
mod exceptions;
mod flags;
mod low_level;
mod memory;
mod operand;
mod requirements;
mod rewrite;
mod symbols;

use std::cell::Cell;
use std::ffi::{CString, c_char};
use std::ptr;

pub use atomics::ordering_name;
pub use flags::require_flags;
pub use operand::{Operand, Scope};

use crate::core::types::{Basic, Type};
use crate::core::value::{Block, Function, Instruction};
use crate::llvm_sys::core::*;
use crate::llvm_sys::debuginfo::{LLVMDIBuilderCreateDebugLocation, LLVMGetSubprogram};
use crate::llvm_sys::prelude::{LLVMBuilderRef, LLVMTypeRef, LLVMValueRef};
use crate::{Error, Module, Result, Value};

const UNNAMED: *const c_char = c"".as_ptr();

/// A place to add instructions. It lasts for one call, so no edit can leave it dangling.
pub struct Builder<'m> {
    raw: LLVMBuilderRef,
    function: Function<'m>,
    block: Block<'m>,
    before: Option<Instruction<'m>>,
    scope: Scope<'m>,
    /// The module's last variable, or null, until something is built. Those after it are strings made for operands.
    last_global: Cell<Option<LLVMValueRef>>,
}

impl<'m> Builder<'m> {
    /// At the end of a block, or before an instruction.
    pub fn at(place: Value<'m>) -> Result<Self> {
        let before: Option<Instruction> = place.cast();
        let block = match before {
            Some(instruction) => instruction.placed()?,
            None => place.cast().ok_or_else(|| place.mismatch("a BasicBlock or an Instruction"))?,
        };
        let function = block.function().ok_or_else(|| Error::argument("The block is not in a function."))?;
        let context = place.module().raw_context();
        // SAFETY: the block is live and holds `before`, and the subprogram is its function's.
        unsafe {
            let raw = LLVMCreateBuilderInContext(context);
            LLVMPositionBuilder(raw, block.raw_block(), before.map_or(ptr::null_mut(), Value::raw));
            // The verifier wants a location on each call in a function that has debug information.
            let subprogram = LLVMGetSubprogram(function.raw());
            if !subprogram.is_null() && LLVMGetCurrentDebugLocation2(raw).is_null() {
                let nowhere = LLVMDIBuilderCreateDebugLocation(context, 0, 0, subprogram, ptr::null_mut());
                LLVMSetCurrentDebugLocation2(raw, nowhere);
            }
            let last_global = Cell::new(Some(place.module().last_global()));
            Ok(Self { raw, function, block, before, scope: Scope::inside(function), last_global })
        }
    }

    fn realise(&self, ty: Type) -> LLVMTypeRef {
        self.function.module().realise(ty)
    }

    /// # Safety
    /// `raw` is what LLVM's builder has just returned: a new instruction, or the constant that it folded to.
    unsafe fn finish(&self, raw: LLVMValueRef, name: &str) -> Value<'m> {
        // SAFETY: the caller's promise.
        let value: Value = unsafe { Value::from_raw(self.function.module(), raw) };
        if value.is(LLVMIsAInstruction) && !value.stored_type().is(Basic::Void) {
            value.rename(name);
        }
        self.last_global.set(None);
        value.module().mark_edited();
        value
    }

    /// Builds on a stand-in of type `disguise`, then puts `first` in its place. LLVM would otherwise fold the
    /// instruction away, and with it what its result points to.
    ///
    /// # Safety
    /// `build` makes an instruction whose first operand is its argument, and for which `first` is valid too.
    unsafe fn unfolded(
        &self,
        first: Value,
        disguise: LLVMTypeRef,
        build: impl FnOnce(LLVMValueRef) -> LLVMValueRef,
    ) -> LLVMValueRef {
        // SAFETY: the caller's promise. The stand-in is erased after its only use has gone.
        unsafe {
            let stand_in = LLVMBuildFreeze(self.raw, LLVMGetPoison(disguise), UNNAMED);
            let built = build(stand_in);
            LLVMSetOperand(built, 0, first.raw());
            LLVMInstructionEraseFromParent(stand_in);
            built
        }
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours, and nothing uses the strings of an instruction that was refused.
        unsafe {
            self.last_global.get().inspect(|&last| self.function.module().delete_globals_after(last));
            LLVMDisposeBuilder(self.raw);
        }
    }
}

impl Module {
    /// Null if there is none.
    fn last_global(&self) -> LLVMValueRef {
        // SAFETY: the module is live.
        unsafe { LLVMGetLastGlobal(self.raw()) }
    }

    /// # Safety
    /// `last` was [`Module::last_global`], and nothing uses the variables that have been added since.
    unsafe fn delete_globals_after(&self, last: LLVMValueRef) {
        while self.last_global() != last {
            // SAFETY: the caller's promise.
            unsafe { LLVMDeleteGlobal(self.last_global()) };
        }
    }

    fn realise(&self, ty: Type) -> LLVMTypeRef {
        // SAFETY: the context lives as long as the module.
        unsafe { ty.realise(self.raw_context()) }
    }
}

impl<'m> Instruction<'m> {
    /// Its block, or an error if it has been taken out.
    pub fn placed(self) -> Result<Block<'m>> {
        self.block().ok_or_else(|| Error::argument("The instruction has been removed from its block."))
    }
}

impl<K> Value<'_, K> {
    fn rename(self, name: &str) {
        // SAFETY: LLVM copies the bytes. Callers pass only values that can have a name.
        unsafe { LLVMSetValueName2(self.raw(), name.as_ptr().cast(), name.len()) }
    }
}

fn c_name(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

fn raws(values: &[Value]) -> Vec<LLVMValueRef> {
    values.iter().map(|value| value.raw()).collect()
}
