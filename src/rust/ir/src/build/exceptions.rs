//! Calls that may unwind, and the landing pads where they do.

use super::requirements::require;
use super::{Builder, Operand, Scope, UNNAMED};
use crate::core::types::{Shape, Type};
use crate::core::value::{Block, Function, Instruction, Invoke};
use crate::llvm_sys::core::*;
use crate::{Error, Module, Result, Value};

const CXX_PERSONALITY: &str = "__gxx_personality_v0";

/// The exception, and the number of the clause that it matched.
fn pad_type() -> Result<Type> {
    Type::structure(None, vec![Type::pointer(None, 0)?, Type::int(32)], vec![], false)
}

/// A constant pointer, which catches, or a constant array of them, which filters.
fn clause<'m>(module: &'m Module, operand: &Operand<'m>) -> Result<Value<'m>> {
    if matches!(operand, Operand::Text(_)) {
        return Err(Error::argument("A clause must be a constant pointer or NULL, not a string."));
    }
    let value = Scope::global(module).value("clause", operand, None)?;
    let ty = value.stored_type();
    let caught = if matches!(ty.shape(), Shape::Array(_)) { ty.parts()[0] } else { ty };
    require(caught.is_pointer(), "clause", value, "a pointer or an array of pointers").map(|()| value)
}

impl<'m> Builder<'m> {
    pub fn invoke(
        &self,
        callee: Value<'m>,
        arguments: &[Operand<'m>],
        [normal, unwind]: [Block<'m>; 2],
        name: &str,
    ) -> Result<Value<'m>> {
        let (normal, unwind) = (self.scope.block("normal", normal)?, self.scope.block("unwind", unwind)?);
        if normal == unwind {
            return Err(Error::argument("`normal` and `unwind` must be different blocks."));
        }
        self.call_or_invoke(callee, arguments, Some([normal, unwind]), name)
    }

    /// A function that has no personality gets C++'s.
    pub fn landing_pad(&self, clauses: &[Operand<'m>], cleanup: bool, name: &str) -> Result<Value<'m>> {
        let (module, ty) = (self.function.module(), pad_type()?);
        let clauses = clauses.iter().map(|operand| clause(module, operand)).collect::<Result<Vec<_>>>()?;
        if self.block.first_non_phi() != self.before {
            return Err(Error::argument("A landing pad must come first in its block, after any phi nodes."));
        }
        if self.function.personality().is_none() {
            let routine = match module.symbol(CXX_PERSONALITY) {
                Some(known) => known.cast().ok_or_else(|| known.mismatch("a Function as the personality"))?,
                None => module.add_function(CXX_PERSONALITY, Type::function(Type::int(32), &[], true)?, &[])?,
            };
            self.function.set_personality(routine)?;
        }
        // SAFETY: the clauses are constants of this module, and a null personality leaves the function's own.
        unsafe {
            let (ty, count) = (self.realise(ty), clauses.len() as u32);
            let raw = LLVMBuildLandingPad(self.raw, ty, std::ptr::null_mut(), count, UNNAMED);
            clauses.iter().for_each(|clause| LLVMAddClause(raw, clause.raw()));
            LLVMSetCleanup(raw, cleanup.into());
            Ok(self.finish(raw, name))
        }
    }

    pub fn resume(&self, pad: &Operand<'m>) -> Result<Value<'m>> {
        let pad = self.scope.typed("value", pad, pad_type()?)?;
        // SAFETY: the value has a landing pad's type.
        Ok(unsafe { self.finish(LLVMBuildResume(self.raw, pad.raw()), "") })
    }
}

impl<'m> Instruction<'m> {
    pub fn add_clause(self, operand: &Operand<'m>) -> Result<()> {
        if !self.is(LLVMIsALandingPadInst) {
            return Err(self.mismatch("a LandingPadInst"));
        }
        self.placed()?;
        let clause = clause(self.module(), operand)?;
        self.module().mark_edited();
        // SAFETY: this is a landing pad, and the clause is a constant of its module.
        unsafe { LLVMAddClause(self.raw(), clause.raw()) };
        Ok(())
    }
}

impl<'m> Invoke<'m> {
    pub fn set_destination(self, block: Block<'m>, unwinds: bool) -> Result<()> {
        let block = Scope::of(self)?.block("dest", block)?;
        let set = if unwinds { LLVMSetUnwindDest } else { LLVMSetNormalDest };
        self.module().mark_edited();
        // SAFETY: this is an invoke, and the block is in its function.
        unsafe { set(self.raw(), block.raw_block()) };
        Ok(())
    }
}

impl<'m> Function<'m> {
    /// The routine by which the unwinder finds this function's landing pads.
    pub fn personality(self) -> Option<Value<'m>> {
        // SAFETY: only a function that has one is asked for it.
        unsafe {
            (LLVMHasPersonalityFn(self.raw()) != 0)
                .then(|| Value::from_raw(self.module(), LLVMGetPersonalityFn(self.raw())))
        }
    }

    pub fn set_personality(self, routine: Function<'m>) -> Result<()> {
        let routine = Scope::global(self.module()).admit("personality", routine.any())?;
        if self.is_declaration() {
            return Err(Error::argument("A function needs a body before it can have a personality."));
        }
        self.module().mark_edited();
        // SAFETY: both are functions of one module.
        unsafe { LLVMSetPersonalityFn(self.raw(), routine.raw()) };
        Ok(())
    }
}
