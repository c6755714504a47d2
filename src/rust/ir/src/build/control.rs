//! Returns, branches, switches, phi nodes and calls.

use rustc_hash::FxHashSet;

use super::requirements::{require, require_storable};
use super::{Builder, Operand, Scope, UNNAMED, raws};
use crate::core::types::{Basic, Shape, Type};
use crate::core::value::{Block, Call, Function, Phi, Switch, class};
use crate::llvm_sys::core::*;
use crate::{Error, Result, Value};

impl<'m> Builder<'m> {
    pub fn ret(&self, value: Option<&Operand<'m>>) -> Result<Value<'m>> {
        let wanted = self.function.function_type()?.parts()[0];
        let value = match value {
            // `return f();` is allowed where both return nothing.
            Some(Operand::Value(call)) if wanted.is(Basic::Void) && call.stored_type() == wanted => None,
            Some(value) => Some(self.scope.typed("value", value, wanted)?),
            None if wanted.is(Basic::Void) => None,
            None => return Err(Error::argument(format!("The function returns `{}`, not `void`.", wanted.text()))),
        };
        // SAFETY: the value has the function's result type.
        unsafe {
            let raw = value.map_or_else(|| LLVMBuildRetVoid(self.raw), |value| LLVMBuildRet(self.raw, value.raw()));
            Ok(self.finish(raw, ""))
        }
    }

    pub fn unreachable(&self) -> Value<'m> {
        // SAFETY: the builder has a place.
        unsafe { self.finish(LLVMBuildUnreachable(self.raw), "") }
    }

    pub fn branch(&self, to: Block<'m>) -> Result<Value<'m>> {
        let to = self.scope.block("block", to)?;
        // SAFETY: the block is in this function.
        Ok(unsafe { self.finish(LLVMBuildBr(self.raw, to.raw_block()), "") })
    }

    pub fn branch_if(&self, condition: &Operand<'m>, yes: Block<'m>, no: Block<'m>) -> Result<Value<'m>> {
        let condition = self.scope.typed("cond", condition, Type::int(1))?;
        let (yes, no) = (self.scope.block("true", yes)?, self.scope.block("false", no)?);
        // SAFETY: the condition is an `i1`, and the blocks are in this function.
        Ok(unsafe { self.finish(LLVMBuildCondBr(self.raw, condition.raw(), yes.raw_block(), no.raw_block()), "") })
    }

    pub fn switch(&self, value: &Operand<'m>, default: Block<'m>) -> Result<Value<'m>> {
        let (value, default) = (self.scope.index("val", value)?, self.scope.block("dest", default)?);
        // SAFETY: the value is an integer, and the block is in this function.
        Ok(unsafe { self.finish(LLVMBuildSwitch(self.raw, value.raw(), default.raw_block(), 4), "") })
    }

    pub fn phi(&self, ty: Type, name: &str) -> Result<Value<'m>> {
        require_storable(ty)?;
        // SAFETY: a value can have this type.
        let phi = unsafe { self.finish(LLVMBuildPhi(self.raw, self.realise(ty), UNNAMED), name) };
        phi.declare_type(ty).map(|()| phi)
    }

    pub fn call(&self, callee: Value<'m>, arguments: &[Operand<'m>], name: &str) -> Result<Value<'m>> {
        self.call_or_invoke(callee, arguments, None, name)
    }

    /// `blocks` are those of an `invoke`, and belong to this function.
    pub(super) fn call_or_invoke(
        &self,
        callee: Value<'m>,
        arguments: &[Operand<'m>],
        blocks: Option<[Block<'m>; 2]>,
        name: &str,
    ) -> Result<Value<'m>> {
        let callee = self.scope.pointer("fun", &Operand::Value(callee))?;
        let signature = callee.declared_type().element().ok().filter(|ty| matches!(ty.shape(), Shape::Function { .. }));
        let Some(signature) = signature else {
            return Err(Error::argument("`fun` must be a Function, or a pointer that is declared to point to one."));
        };
        self.call_as(callee, signature, arguments, blocks, name)
    }

    /// `callee` can be used here, and `signature` is a function type.
    pub(super) fn call_as(
        &self,
        callee: Value<'m>,
        signature: Type,
        arguments: &[Operand<'m>],
        blocks: Option<[Block<'m>; 2]>,
        name: &str,
    ) -> Result<Value<'m>> {
        let variadic = matches!(signature.shape(), Shape::Function { variadic: true });
        let (result, parameters) = (signature.parts()[0], &signature.parts()[1..]);
        if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !variadic) {
            let name = if callee.name().is_empty() { signature.text() } else { callee.name().into() };
            let (wanted, given) = (parameters.len(), arguments.len());
            let least = if variadic { "at least " } else { "" };
            return Err(Error::argument(format!("`{name}` takes {least}{wanted} argument(s), not {given}.")));
        }
        let convert = |(at, argument)| {
            let name = format!("argument {}", at + 1);
            match parameters.get::<usize>(at) {
                Some(&ty) => self.scope.typed(&name, argument, ty),
                None => self.scope.value(&name, argument, None),
            }
        };
        let mut arguments = raws(&arguments.iter().enumerate().map(convert).collect::<Result<Vec<_>>>()?);
        // SAFETY: the arguments suit the signature, and only a function is asked for its convention.
        let call = unsafe {
            let (ty, count) = (self.realise(signature), arguments.len() as u32);
            let (to, start) = (callee.raw(), arguments.as_mut_ptr());
            let raw = match blocks.map(|blocks| blocks.map(Block::raw_block)) {
                Some([normal, unwind]) => LLVMBuildInvoke2(self.raw, ty, to, start, count, normal, unwind, UNNAMED),
                None => LLVMBuildCall2(self.raw, ty, to, start, count, UNNAMED),
            };
            if callee.is(LLVMIsAFunction) {
                LLVMSetInstructionCallConv(raw, LLVMGetFunctionCallConv(callee.raw()));
            }
            self.finish(raw, name)
        };
        call.declare_type(result).map(|()| call)
    }
}

impl<'m> Scope<'m> {
    /// Where the operands of `instruction` must come from.
    pub(super) fn of<K>(instruction: Value<'m, K>) -> Result<Self> {
        let placed = instruction.cast::<class::Instruction>().ok_or_else(|| instruction.mismatch("an Instruction"))?;
        Ok(Builder::at(placed.any())?.scope)
    }
}

impl<'m> Phi<'m> {
    pub fn add_incoming(self, value: &Operand<'m>, block: Block<'m>) -> Result<()> {
        let scope = Scope::of(self)?;
        let (value, block) = (scope.typed("val", value, self.stored_type())?, scope.block("block", block)?);
        self.module().mark_edited();
        // SAFETY: the value has the node's type, and both are in its function.
        unsafe { LLVMAddIncoming(self.raw(), &mut value.raw(), &mut block.raw_block(), 1) };
        Ok(())
    }
}

impl<'m> Switch<'m> {
    pub fn add_cases(self, values: &[Operand<'m>], blocks: &[Block<'m>]) -> Result<()> {
        if values.len() != blocks.len() {
            return Err(Error::argument(format!("There are {} values for {} blocks.", values.len(), blocks.len())));
        }
        let scope = Scope::of(self)?;
        let ty = self.operands().next().expect("a switch has a condition").stored_type();
        let mut taken: FxHashSet<_> = self.case_values().map(Value::raw).collect();
        let mut cases = Vec::new();
        for (value, &block) in values.iter().zip(blocks) {
            let value = scope.typed(".values", value, ty)?;
            require(value.is(LLVMIsAConstantInt), ".values", value, "constant")?;
            if !taken.insert(value.raw()) {
                return Err(Error::argument(format!("The switch would have two cases for `{}`.", value.text())));
            }
            cases.push((value, scope.block(".cases", block)?));
        }
        self.module().mark_edited();
        for (value, block) in cases {
            // SAFETY: the value is a constant of the condition's type, and the block is in this function.
            unsafe { LLVMAddCase(self.raw(), value.raw(), block.raw_block()) };
        }
        Ok(())
    }
}

impl<'m> Call<'m> {
    pub fn set_callee(self, function: Function<'m>) -> Result<()> {
        Scope::of(self)?.admit("fun", function.any())?;
        require_same_signature(self.any(), function.any())?;
        self.module().mark_edited();
        // SAFETY: the callee is the last operand, and the new one has the call's signature.
        unsafe {
            LLVMSetOperand(self.raw(), self.operands().len() as u32 - 1, function.raw());
            LLVMSetInstructionCallConv(self.raw(), LLVMGetFunctionCallConv(function.raw()));
        }
        Ok(())
    }
}

pub(super) fn require_same_signature(old: Value, new: Value) -> Result<()> {
    let (module, wanted, given) = (old.module(), old.function_type()?, new.function_type()?);
    if module.realise(wanted) == module.realise(given) {
        return Ok(());
    }
    Err(Error::argument(format!("`{}` has type `{}`, not `{}`.", new.name(), given.text(), wanted.text())))
}
