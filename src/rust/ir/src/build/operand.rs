//! What users give as an operand, and the checks that turn it into a value.

use std::ptr;

use super::requirements::{is_integer, lanes, require, scalar};
use crate::core::constants::Literal;
use crate::core::node::Node;
use crate::core::types::{Basic, Shape, Type};
use crate::core::value::{Block, Function, class};
use crate::llvm_sys::core::*;
use crate::{Error, Module, Result, Value};

#[derive(Clone)]
pub enum Operand<'m> {
    Value(Value<'m>),
    /// It takes the type that is wanted, and has this one otherwise.
    Number(f64, Type),
    Text(String),
    Null,
}

impl Operand<'_> {
    fn own_type(&self) -> Option<Type> {
        if let Operand::Value(value) = self { Some(value.stored_type()) } else { None }
    }
}

/// Where a value is to be used: in a function, or else in a constant.
#[derive(Clone, Copy)]
pub struct Scope<'m> {
    module: &'m Module,
    function: Option<Function<'m>>,
}

impl<'m> Scope<'m> {
    pub fn inside(function: Function<'m>) -> Self {
        Self { module: function.module(), function: Some(function) }
    }

    pub fn global(module: &'m Module) -> Self {
        Self { module, function: None }
    }

    /// `value`, or its copy if it is a plain constant from elsewhere.
    pub(super) fn admit(self, name: &str, value: Value<'m>) -> Result<Value<'m>> {
        let refuse = |why: &str| Error::argument(format!("`{name}` {why}."));
        if !ptr::eq(value.module(), self.module) {
            let copy = value.cast().and_then(|constant| Literal::Copy(constant).realise(self.module).ok());
            return copy.map(Value::any).ok_or_else(|| refuse("belongs to another module"));
        }
        if value.is(LLVMIsAConstant) {
            return Ok(value);
        }
        match Node::Value(value).enclosing::<class::Function>() {
            _ if self.function.is_none() => Err(refuse("must be a constant")),
            None => Err(refuse("is not in a function")),
            home if home == self.function => Ok(value),
            Some(home) => Err(refuse(&format!("belongs to another function, `{}`", home.name()))),
        }
    }

    pub(super) fn block(self, name: &str, block: Block<'m>) -> Result<Block<'m>> {
        self.admit(name, block.any()).map(|_| block)
    }

    /// A value of any type that an instruction can compute with. `hint` is for R's numbers and strings.
    pub(super) fn value(self, name: &str, operand: &Operand<'m>, hint: Option<Type>) -> Result<Value<'m>> {
        let literal = match (operand, hint) {
            (Operand::Value(value), _) => {
                let value = self.admit(name, *value)?;
                require(value.stored_type().is_storable(), name, value, "a value")?;
                return self.decay(value, hint);
            }
            (Operand::Number(0.0, _), Some(ty)) if ty.is_pointer() || lanes(ty).is_some() => Literal::Zero(ty),
            (Operand::Number(number, own), _) => {
                let ty = hint.filter(|&ty| is_integer(ty) || ty.is_float()).unwrap_or(*own);
                let missing = number.is_nan() && is_integer(*own) && ty == Type::int(32);
                Literal::Number(if missing { i32::MIN.into() } else { *number }, ty)
            }
            (Operand::Text(text), Some(ty)) if matches!(ty.shape(), Shape::Array(_)) => Literal::Text(text, hint),
            (Operand::Text(text), _) => return Ok(self.module.add_string(text, "")?.any()),
            (Operand::Null, _) => Literal::Zero(hint.filter(|ty| ty.is_pointer()).unwrap_or(Type::pointer(None, 0)?)),
        };
        Ok(literal.realise(self.module)?.any())
    }

    /// As in C, a string stands for its address where a pointer is wanted.
    fn decay(self, value: Value<'m>, hint: Option<Type>) -> Result<Value<'m>> {
        let ty = value.stored_type();
        let text = matches!(ty.shape(), Shape::Array(_)) && ty.parts() == [Type::int(8)];
        match value.cast() {
            Some(bytes) if text && hint.is_some_and(Type::is_pointer) => Ok(self.module.add_private(bytes, "")?.any()),
            _ => Ok(value),
        }
    }

    /// A value of exactly the type `wanted`.
    pub(super) fn typed(self, name: &str, operand: &Operand<'m>, wanted: Type) -> Result<Value<'m>> {
        if matches!(operand, Operand::Text(_)) && !wanted.is_pointer() && !matches!(wanted.shape(), Shape::Array(_)) {
            return Err(Error::argument(format!("`{name}` must be of type `{}`, not a string.", wanted.text())));
        }
        let value = self.value(name, operand, Some(wanted))?;
        // SAFETY: the value is live.
        if unsafe { LLVMTypeOf(value.raw()) } != self.module.realise(wanted) {
            require(false, name, value, &format!("of type `{}`", wanted.text()))?;
        }
        Ok(value)
    }

    /// Two values of one type.
    pub(super) fn pair(self, names: [&str; 2], operands: [&Operand<'m>; 2], float: bool) -> Result<[Value<'m>; 2]> {
        let real = |operand: &&Operand| matches!(operand, Operand::Number(_, ty) if ty.is_float());
        let default = (float || operands.iter().any(real)).then(|| Type::basic(Basic::Double));
        let hint = operands[0].own_type().or(operands[1].own_type()).or(default);
        let (x, y) = (self.value(names[0], operands[0], hint)?, self.value(names[1], operands[1], hint)?);
        let types = [x, y].map(Value::stored_type);
        if types[0] != types[1] {
            let ([a, b], [i, j]) = (names, types.map(Type::text));
            return Err(Error::argument(format!("`{a}` and `{b}` must have one type, but have `{i}` and `{j}`.")));
        }
        Ok([x, y])
    }

    /// An integer of any width. R's numbers are `i32` where they fit, as the index of a field must be.
    pub(super) fn index(self, name: &str, operand: &Operand<'m>) -> Result<Value<'m>> {
        let refuse = |given: &str| Err(Error::argument(format!("`{name}` must be an integer, not {given}.")));
        let wide = match operand {
            Operand::Text(_) => return refuse("a string"),
            Operand::Number(number, _) if number.is_nan() => return refuse("NA"),
            Operand::Number(number, _) => number.abs() > i32::MAX.into(),
            _ => false,
        };
        let value = self.value(name, operand, Some(Type::int(if wide { 64 } else { 32 })))?;
        require(is_integer(value.stored_type()), name, value, "an integer").map(|()| value)
    }

    pub(super) fn pointer(self, name: &str, operand: &Operand<'m>) -> Result<Value<'m>> {
        let value = self.value(name, operand, None)?;
        require(value.stored_type().is_pointer(), name, value, "a pointer").map(|()| value)
    }
}

/// Fails unless the value is a floating-point one, if `float`, or else an integer. Vectors of those count.
pub(super) fn require_number(name: &str, value: Value, float: bool, operation: &str) -> Result<()> {
    let ty = scalar(value.stored_type());
    let (fits, kind) = if float { (ty.is_float(), "floating point") } else { (is_integer(ty), "an integer") };
    require(fits, name, value, &format!("{kind} for {operation}"))
}
