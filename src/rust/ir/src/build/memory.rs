//! Local variables, loads, stores and addresses.

use super::requirements::require_storable;
use super::{Builder, Operand, Scope, UNNAMED, raws};
use crate::core::constants::{Datum, read_operand};
use crate::core::types::{Shape, Type, infer_parameter_type};
use crate::core::value::Constant;
use crate::llvm_sys::core::*;
use crate::{Error, Result, Value};

/// LLVM prints and frees a constant expression by recursion.
const MAX_NESTING: usize = 200;

/// `given`, or else what the pointer is known to point to.
pub(super) fn pointee(pointer: Value, given: Option<Type>) -> Result<Type> {
    let declared = || pointer.declared_type().element().ok();
    let inferred = || infer_parameter_type(pointer.cast()?).element().ok();
    let ty = given.or_else(declared).or_else(inferred);
    let ty = ty.ok_or_else(|| Error::argument("The IR does not say what this pointer points to: give `type`."))?;
    require_storable(ty).map(|()| ty)
}

/// The checked indices of a `getelementptr` over `source`, and the type that they lead to.
fn walk<'m>(scope: Scope<'m>, source: Type, indices: &[Operand<'m>]) -> Result<(Vec<Value<'m>>, Type)> {
    let mut values = indices.iter().map(|index| scope.index("index", index)).collect::<Result<Vec<_>>>()?;
    let mut reached = source;
    for index in values.iter_mut().skip(1) {
        let position = match reached.shape() {
            Shape::Array(_) | Shape::Vector { .. } => 0,
            Shape::Struct { .. } => {
                let count = reached.parts().len() as i64;
                let known = index.cast().filter(|_| index.is(LLVMIsAConstantInt)).map(read_operand).transpose()?;
                let field = match known {
                    Some(Datum::Integer(field)) if (0..count).contains(&field) => field,
                    _ => return Err(reached.unfit(&format!("needs a constant index from 0 to {}", count - 1))),
                };
                *index = scope.index("index", &Operand::Number(field as f64, Type::int(32)))?;
                field as usize
            }
            _ => return Err(reached.unfit("has no elements, so there are too many indices")),
        };
        reached = reached.parts()[position];
    }
    Ok((values, reached))
}

impl<'m> Builder<'m> {
    pub fn allocate(&self, ty: Type, count: Option<&Operand<'m>>, name: &str) -> Result<Value<'m>> {
        require_storable(ty)?;
        let count = count.map(|count| self.scope.index("size", count)).transpose()?;
        let count = count.map_or(std::ptr::null_mut(), Value::raw);
        // SAFETY: the type has a size, and the count is an integer, or null for one.
        let slot = unsafe { self.finish(LLVMBuildArrayAlloca(self.raw, self.realise(ty), count, UNNAMED), name) };
        slot.declare_type(slot.stored_type().pointing_to(ty)).map(|()| slot)
    }

    pub fn load(&self, pointer: &Operand<'m>, ty: Option<Type>, volatile: bool, name: &str) -> Result<Value<'m>> {
        let pointer = self.scope.pointer("val", pointer)?;
        let ty = pointee(pointer, ty)?;
        // SAFETY: the operand is a pointer, and the type has a size.
        let loaded = unsafe {
            let raw = LLVMBuildLoad2(self.raw, self.realise(ty), pointer.raw(), UNNAMED);
            LLVMSetVolatile(raw, volatile.into());
            self.finish(raw, name)
        };
        loaded.declare_type(ty).map(|()| loaded)
    }

    pub fn store(&self, value: &Operand<'m>, pointer: &Operand<'m>, volatile: bool) -> Result<Value<'m>> {
        let pointer = self.scope.pointer("ptr", pointer)?;
        let mut target = pointee(pointer, None).ok();
        // The address of an array or a struct is that of its first element too.
        while let Some(ty) = target.filter(|ty| !ty.is_pointer() && !ty.parts().is_empty()) {
            match value {
                Operand::Value(value) if value.stored_type().agrees_with(ty) => break,
                Operand::Text(_) if ty.parts() == [Type::int(8)] => break,
                _ => target = Some(ty.parts()[0]),
            }
        }
        let value = match target {
            Some(ty) => self.scope.typed("val", value, ty)?,
            None => self.scope.value("val", value, None)?,
        };
        // SAFETY: the value has a size, and the other operand is a pointer.
        unsafe {
            let raw = LLVMBuildStore(self.raw, value.raw(), pointer.raw());
            LLVMSetVolatile(raw, volatile.into());
            Ok(self.finish(raw, ""))
        }
    }

    pub fn address(
        &self,
        base: &Operand<'m>,
        indices: &[Operand<'m>],
        ty: Option<Type>,
        name: &str,
    ) -> Result<Value<'m>> {
        let base = self.scope.pointer("val", base)?;
        let source = pointee(base, ty)?;
        let (indices, reached) = walk(self.scope, source, indices)?;
        let (mut indices, source) = (raws(&indices), self.realise(source));
        // SAFETY: the base is a pointer, and the indices suit the type.
        let address = unsafe {
            let build = |raw| LLVMBuildGEP2(self.raw, source, raw, indices.as_mut_ptr(), indices.len() as u32, UNNAMED);
            self.finish(self.unfolded(base, LLVMTypeOf(base.raw()), build), name)
        };
        address.declare_type(base.stored_type().pointing_to(reached)).map(|()| address)
    }
}

impl<'m> Constant<'m> {
    /// A `getelementptr` that is itself a constant.
    pub fn address(self, indices: &[Operand<'m>], ty: Option<Type>, in_bounds: bool) -> Result<Value<'m>> {
        let (module, scope) = (self.module(), Scope::global(self.module()));
        let base = scope.pointer("cons", &Operand::Value(self.any()))?;
        let nested = |value: &Value<'m>| value.operands().next().filter(|_| value.is(LLVMIsAConstantExpr));
        if std::iter::successors(Some(base), nested).count() > MAX_NESTING {
            return Err(Error::argument(format!("Constant addresses can nest at most {MAX_NESTING} deep.")));
        }
        let source = pointee(base, ty)?;
        let mut indices = raws(&walk(scope, source, indices)?.0);
        let build = if in_bounds { LLVMConstInBoundsGEP2 } else { LLVMConstGEP2 };
        // SAFETY: all operands are constants of this module, and the indices suit the type.
        unsafe {
            let raw = build(module.realise(source), base.raw(), indices.as_mut_ptr(), indices.len() as u32);
            Ok(Value::from_raw(module, raw))
        }
    }
}
