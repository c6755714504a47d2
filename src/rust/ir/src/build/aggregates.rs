//! Structs, arrays and vectors as values.

use super::requirements::{lanes, require, require_storable};
use super::{Builder, Operand, Scope, UNNAMED, raws};
use crate::core::types::{Shape, Type};
use crate::llvm_sys::core::*;
use crate::{Error, Module, Result, Value};

fn is_aggregate(ty: Type) -> bool {
    matches!(ty.shape(), Shape::Array(_) | Shape::Struct { .. })
}

fn part_at(ty: Type, position: usize) -> Type {
    ty.parts()[if matches!(ty.shape(), Shape::Struct { .. }) { position } else { 0 }]
}

fn position_below(number: f64, count: u64) -> Option<u32> {
    (number.fract() == 0.0 && (0.0..count.min(1 << 32) as f64).contains(&number)).then_some(number as u32)
}

/// The position that each index stands for, with the type that it leads to.
fn path(mut ty: Type, indices: &[Operand]) -> Result<Vec<(u32, Type)>> {
    if indices.is_empty() {
        return Err(Error::argument("`indices` must have at least one position."));
    }
    let step = |index: &Operand| {
        if !is_aggregate(ty) {
            return Err(ty.unfit("is not a struct or an array, so there are too many indices"));
        }
        let count = ty.length()?;
        let position = match (index, ty.shape()) {
            (Operand::Number(number, _), _) => position_below(*number, count),
            (Operand::Text(name), Shape::Struct { field_names, .. }) => {
                let found = field_names.iter().position(|field| field == name);
                Some(found.ok_or_else(|| ty.unfit(&format!("has no field called `{name}`")))? as u32)
            }
            _ => None,
        };
        let position = position.ok_or_else(|| ty.unfit(&format!("needs a whole R number below {count} as index")))?;
        ty = part_at(ty, position as usize);
        Ok((position, ty))
    };
    indices.iter().map(step).collect()
}

impl<'m> Builder<'m> {
    fn aggregate(&self, operand: &Operand<'m>) -> Result<Value<'m>> {
        let value = self.scope.value("vec", operand, None)?;
        require(is_aggregate(value.stored_type()), "vec", value, "a struct or an array").map(|()| value)
    }

    /// # Safety
    /// `whole` is an aggregate that has a `part` at `position`.
    unsafe fn extract_part(&self, whole: Value<'m>, (position, part): (u32, Type)) -> Result<Value<'m>> {
        // SAFETY: the caller's promise.
        let value = unsafe { self.finish(LLVMBuildExtractValue(self.raw, whole.raw(), position, UNNAMED), "") };
        value.declare_type(part).map(|()| value)
    }

    pub fn extract_value(&self, whole: &Operand<'m>, indices: &[Operand], name: &str) -> Result<Value<'m>> {
        let whole = self.aggregate(whole)?;
        let mut steps = path(whole.declared_type(), indices)?.into_iter();
        // SAFETY: the path follows the value's type.
        unsafe { Ok(self.finish(steps.try_fold(whole, |whole, step| self.extract_part(whole, step))?.raw(), name)) }
    }

    pub fn insert_value(
        &self,
        whole: &Operand<'m>,
        new: &Operand<'m>,
        indices: &[Operand],
        name: &str,
    ) -> Result<Value<'m>> {
        let whole = self.aggregate(whole)?;
        self.insert_into(whole, whole.declared_type(), new, indices, name)
    }

    /// A value of type `ty` whose other parts are poison.
    pub fn start_value(&self, ty: Type, new: &Operand<'m>, indices: &[Operand], name: &str) -> Result<Value<'m>> {
        self.insert_into(self.function.module().undefined(ty, true)?, ty, new, indices, name)
    }

    fn insert_into(
        &self,
        whole: Value<'m>,
        ty: Type,
        new: &Operand<'m>,
        indices: &[Operand],
        name: &str,
    ) -> Result<Value<'m>> {
        let steps = path(ty, indices)?;
        let (&(_, wanted), outer) = steps.split_last().expect("a path is not empty");
        let mut result = self.scope.typed("value", new, wanted)?;
        let mut levels = vec![(whole, ty)];
        // SAFETY: the path follows the value's type, and each part that is put in has the type of its place.
        unsafe {
            for &step in outer {
                levels.push((self.extract_part(levels[levels.len() - 1].0, step)?, step.1));
            }
            for ((level, ty), (position, _)) in levels.into_iter().zip(steps).rev() {
                let build = |raw| LLVMBuildInsertValue(self.raw, raw, result.raw(), position, UNNAMED);
                // Folding would write out every element of a large array, and lose the names of fields.
                result = self.finish(self.unfolded(level, LLVMTypeOf(level.raw()), build), "");
                result.declare_type(ty)?;
            }
        }
        result.rename(name);
        Ok(result)
    }

    /// `mask` counts through the lanes of `x` and then those of `y`. NaN gives poison.
    pub fn shuffle(&self, x: &Operand<'m>, y: Option<&Operand<'m>>, mask: &[Operand], name: &str) -> Result<Value<'m>> {
        let module = self.function.module();
        let x = self.scope.value("x", x, None)?;
        let ty = x.stored_type();
        require(lanes(ty).is_some(), "x", x, "a vector")?;
        let count = ty.length()? * if y.is_some() { 2 } else { 1 };
        let y = y.map_or_else(|| module.undefined(ty, true), |y| self.scope.typed("y", y, ty))?;
        let refusal = || Error::argument(format!("`mask` must hold whole numbers below {count}, or NA."));
        let lane = |lane: &Operand| match lane {
            Operand::Number(number, _) if number.is_nan() => module.undefined(Type::int(32), true).map(Operand::Value),
            Operand::Number(number, _) => {
                position_below(*number, count).map(|_| lane_number(*number)).ok_or_else(refusal)
            }
            _ => Err(refusal()),
        };
        let mask = mask.iter().map(lane).collect::<Result<Vec<_>>>()?;
        let mask = module.aggregate(Type::vector(Type::int(32), mask.len() as u64)?, &mask)?;
        // SAFETY: the vectors have one type, and the mask is a constant vector of their positions.
        Ok(unsafe { self.finish(LLVMBuildShuffleVector(self.raw, x.raw(), y.raw(), mask.raw(), UNNAMED), name) })
    }

    /// A vector with `value` in each of its lanes.
    pub fn splat(&self, count: u64, value: &Operand<'m>, name: &str) -> Result<Value<'m>> {
        let value = self.scope.value("val", value, None)?;
        let empty = self.function.module().undefined(Type::vector(value.stored_type(), count)?, true)?;
        let first = self.element(&Operand::Value(empty), &lane_number(0.0), Some(&Operand::Value(value)), "")?;
        self.shuffle(&Operand::Value(first), None, &vec![lane_number(0.0); count as usize], name)
    }
}

fn lane_number<'m>(number: f64) -> Operand<'m> {
    Operand::Number(number, Type::int(32))
}

impl Module {
    /// `poison`, or else `undef`.
    pub fn undefined(&self, ty: Type, poison: bool) -> Result<Value<'_>> {
        require_storable(ty)?;
        let make = if poison { LLVMGetPoison } else { LLVMGetUndef };
        // SAFETY: a value can have this type.
        Ok(unsafe { Value::from_raw(self, make(self.realise(ty))) })
    }

    /// A constant struct, array or vector.
    pub fn aggregate<'m>(&'m self, ty: Type, values: &[Operand<'m>]) -> Result<Value<'m>> {
        let count = ty.length()?;
        if values.len() as u64 != count {
            return Err(ty.unfit(&format!("has {count} element(s), not {}", values.len())));
        }
        let convert = |(at, value)| Scope::global(self).typed(&format!("values[[{}]]", at + 1), value, part_at(ty, at));
        let last = self.last_global();
        let values: Result<Vec<_>> = values.iter().enumerate().map(convert).collect();
        // SAFETY: nothing uses the strings of a constant that is refused. The parts are constants that suit the type.
        unsafe {
            let mut parts = raws(&values.inspect_err(|_| self.delete_globals_after(last))?);
            let raw = match ty.shape() {
                Shape::Struct { .. } => LLVMConstNamedStruct(self.realise(ty), parts.as_mut_ptr(), count as u32),
                Shape::Array(_) => LLVMConstArray2(self.realise(ty.parts()[0]), parts.as_mut_ptr(), count),
                _ => LLVMConstVector(parts.as_mut_ptr(), count as u32),
            };
            Ok(Value::from_raw(self, raw))
        }
    }
}
