//! Reading constants as data, and making them from data.

use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::{LLVMContextRef, LLVMValueRef};
use crate::sys::{
    rllvm_copy_number, rllvm_integer_digits, rllvm_integer_from_digits, rllvm_integer_significant_bits,
    rllvm_is_zero_value,
};

use crate::core::types::{Shape, Type};
use crate::core::value::{Constant, GlobalVariable, Value, class};
use crate::ffi::take_message;
use crate::{Error, Module, Result};

/// A few bytes of IR can describe an array of any size, so reading one has limits.
const MAX_ELEMENTS: u64 = 10_000_000;
const MAX_DEPTH: usize = 200;

/// What a constant holds.
pub enum Datum<'m> {
    /// Signed, except that `i1 true` is 1.
    Integer(i64),
    /// The decimal digits of an integer that needs more than 64 bits.
    Digits(String),
    Real(f64),
    Text(Vec<u8>),
    Null,
    Undefined,
    /// An array or a vector.
    Sequence(Vec<Datum<'m>>),
    Record(Vec<Datum<'m>>),
    /// An address or an expression, which has no value until the code is linked.
    Symbolic(Constant<'m>),
}

/// The data in a constant, or in a global variable's initializer.
pub fn read(value: Constant) -> Result<Datum> {
    let constant = if let Some(global) = value.cast() {
        initializer(global)
            .ok_or_else(|| Error::argument("This global is defined elsewhere, so its value is unknown."))?
    } else {
        value
    };
    read_operand(constant)
}

/// The data in a constant, for which a global variable is an address.
pub fn read_operand(constant: Constant) -> Result<Datum> {
    let mut budget = MAX_ELEMENTS;
    read_nested(constant, 0, &mut budget)
}

fn read_nested<'m>(constant: Constant<'m>, depth: usize, budget: &mut u64) -> Result<Datum<'m>> {
    if let Some(text) = c_string(constant, budget)? {
        return Ok(Datum::Text(text));
    }
    let (raw, ty) = (constant.raw(), constant.stored_type());
    // SAFETY: `constant` is live, and each accessor follows the test for its class or type.
    unsafe {
        Ok(match ty.shape() {
            _ if constant.is(LLVMIsAUndefValue) => Datum::Undefined,
            _ if constant.is(LLVMIsAConstantPointerNull) => Datum::Null,
            Shape::Integer(bits) if constant.is(LLVMIsAConstantInt) => match rllvm_integer_significant_bits(raw) {
                _ if *bits == 1 => Datum::Integer(LLVMConstIntGetZExtValue(raw) as i64),
                ..=64 => Datum::Integer(LLVMConstIntGetSExtValue(raw)),
                _ => Datum::Digits(take_message(rllvm_integer_digits(raw))),
            },
            Shape::Basic(_) if constant.is(LLVMIsAConstantFP) => Datum::Real(LLVMConstRealGetDouble(raw, &mut 0)),
            shape => match ty.length() {
                Ok(length) if !constant.is(LLVMIsAConstantExpr) => {
                    if depth == MAX_DEPTH {
                        return Err(Error::argument(format!("This constant nests more than {MAX_DEPTH} deep.")));
                    }
                    spend(budget, length)?;
                    let elements = (0..length as u32)
                        .filter_map(|i| Value::from_nullable(constant.module(), LLVMGetAggregateElement(raw, i)))
                        .map(|element| read_nested(element, depth + 1, budget))
                        .collect::<Result<_>>()?;
                    if matches!(shape, Shape::Struct { .. }) {
                        Datum::Record(elements)
                    } else {
                        Datum::Sequence(elements)
                    }
                }
                _ => Datum::Symbolic(constant),
            },
        })
    }
}

fn spend(budget: &mut u64, elements: u64) -> Result<()> {
    let refusal = || Error::argument(format!("This constant has more than {MAX_ELEMENTS} elements."));
    *budget = budget.checked_sub(elements).ok_or_else(refusal)?;
    Ok(())
}

/// The text of a byte array that ends in NULs and has no other, or of a constant global that
/// holds one. Zero-filled arrays are buffers, apart from the one byte of an empty string.
fn c_string(value: Constant, budget: &mut u64) -> Result<Option<Vec<u8>>> {
    // SAFETY: `value` is live, each accessor follows the test for its class, and the bytes are
    // copied while their constant lives.
    unsafe {
        let fixed = value.cast::<class::GlobalVariable>().filter(|global| LLVMIsGlobalConstant(global.raw()) != 0);
        let array = fixed.and_then(initializer).unwrap_or(value);
        if array.is(LLVMIsAConstantAggregateZero) {
            return Ok((array.stored_type() == Type::array(Type::int(8), 1)?).then(Vec::new));
        }
        if !array.is(LLVMIsAConstantDataArray) || LLVMIsConstantString(array.raw()) == 0 {
            return Ok(None);
        }
        let mut length = 0;
        let start = LLVMGetAsString(array.raw(), &mut length);
        let bytes = std::slice::from_raw_parts(start.cast::<u8>(), length);
        match bytes.iter().position(|&byte| byte == 0) {
            Some(end) if bytes[end..].iter().all(|&byte| byte == 0) => {
                // Bytes are far smaller than the elements that the budget counts.
                spend(budget, end as u64 / 32)?;
                Ok(Some(bytes[..end].to_vec()))
            }
            _ => Ok(None),
        }
    }
}

pub fn initializer(global: GlobalVariable) -> Option<Constant> {
    // SAFETY: `global` is a live variable, whose initializer is null or in the same module.
    unsafe { Value::from_nullable(global.module(), LLVMGetInitializer(global.raw())) }
}

/// Whether a constant is zero of either sign, null, or filled with those.
pub fn is_zero(constant: Constant) -> bool {
    // SAFETY: `constant` is a live constant.
    unsafe { rllvm_is_zero_value(constant.raw()) }
}

/// A constant that is still to be made in some module.
#[derive(Clone, Copy)]
pub enum Literal<'a> {
    Number(f64, Type),
    /// A decimal integer, which can be exact where a double cannot.
    Digits(&'a str, Type),
    /// Text and a closing NUL, padded with more to fill the array type if one is given.
    Text(&'a str, Option<Type>),
    Zero(Type),
    /// A constant of the same module, or a number, string or zero of any other.
    Copy(Constant<'a>),
}

impl Literal<'_> {
    pub fn realise(self, module: &Module) -> Result<Constant<'_>> {
        // SAFETY: the constant is made in the module's own context.
        unsafe { Ok(Value::from_raw(module, self.make(module.raw_context())?)) }
    }

    /// # Safety
    /// `context` is live.
    unsafe fn make(self, context: LLVMContextRef) -> Result<LLVMValueRef> {
        // SAFETY: each constant is made only after its type is checked.
        unsafe {
            match self {
                Literal::Number(number, ty) if ty.is_float() => Ok(LLVMConstReal(ty.realise(context), number)),
                Literal::Number(number, ty) if number.fract() == 0.0 => {
                    Literal::Digits(&format!("{number:.0}"), ty).make(context)
                }
                Literal::Number(number, ty) => Err(ty.unfit(&format!("cannot hold {number}"))),
                Literal::Digits(digits, ty) => {
                    let magnitude = digits.strip_prefix('-').unwrap_or(digits);
                    if magnitude.is_empty() || !magnitude.bytes().all(|byte| byte.is_ascii_digit()) {
                        return Err(Error::argument(format!("{digits:?} is not a decimal integer.")));
                    }
                    // A digit is worth over three bits, and LLVM takes quadratic time to parse.
                    let plausible = ty.bits().is_some_and(|bits| magnitude.len() <= 20 + bits as usize / 3);
                    plausible
                        .then(|| rllvm_integer_from_digits(ty.realise(context), digits.as_ptr().cast(), digits.len()))
                        .filter(|constant| !constant.is_null())
                        .ok_or_else(|| ty.unfit(&format!("cannot hold {digits}")))
                }
                Literal::Text(text, ty) => {
                    let needed = text.len() as u64 + 1;
                    let length = match ty.map(|ty| (ty, ty.shape())) {
                        None | Some((_, Shape::Pointer { .. })) => needed,
                        Some((ty, &Shape::Array(length)))
                            if ty.parts() == [Type::int(8)]
                                && (needed - 1..=needed.max(MAX_ELEMENTS)).contains(&length) =>
                        {
                            length
                        }
                        Some((ty, _)) => {
                            return Err(ty.unfit(&format!("cannot hold a string of {} bytes", text.len())));
                        }
                    };
                    let mut bytes = text.as_bytes().to_vec();
                    bytes.resize(length as usize, 0);
                    Ok(LLVMConstStringInContext2(context, bytes.as_ptr().cast(), bytes.len(), 1))
                }
                Literal::Zero(ty) if ty.is_storable() => Ok(LLVMConstNull(ty.realise(context))),
                Literal::Zero(ty) => Err(ty.unfit("has no zero value")),
                Literal::Copy(constant) => copy(constant, context),
            }
        }
    }
}

/// # Safety
/// `context` is live.
unsafe fn copy(constant: Constant, context: LLVMContextRef) -> Result<LLVMValueRef> {
    let raw = constant.raw();
    if constant.module().raw_context() == context {
        return Ok(raw);
    }
    // SAFETY: `ty` is the constant's own type in `context`, and each accessor follows its test.
    unsafe {
        let ty = constant.stored_type().realise(context);
        if constant.is(LLVMIsAConstantInt) || constant.is(LLVMIsAConstantFP) {
            Ok(rllvm_copy_number(raw, ty))
        } else if constant.is(LLVMIsAPoisonValue) {
            Ok(LLVMGetPoison(ty))
        } else if constant.is(LLVMIsAUndefValue) {
            Ok(LLVMGetUndef(ty))
        } else if LLVMIsNull(raw) != 0 {
            Ok(LLVMConstNull(ty))
        } else if constant.is(LLVMIsAConstantDataArray) && LLVMIsConstantString(raw) != 0 {
            let mut length = 0;
            let bytes = LLVMGetAsString(raw, &mut length);
            Ok(LLVMConstStringInContext2(context, bytes, length, 1))
        } else {
            Err(Error::argument("This constant belongs to another module."))
        }
    }
}
