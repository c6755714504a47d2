//! Constants as R vectors, and R values as constants.

use std::mem::ManuallyDrop;

use extendr_api::prelude::{GetSexp, List, Rinternals, Robj};
use extendr_ffi::{Rf_mkCharLenCE, SET_STRING_ELT, cetype_t};
use rllvm_ir::core::constants::{self, Datum, Literal};
use rllvm_ir::core::types::{Shape, Type};
use rllvm_ir::core::value::{Constant, GlobalVariable};
use rllvm_ir::{Module, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::to_r::{ToR, strings};

/// Doubles hold every integer up to this size.
const EXACT_IN_DOUBLE: u64 = 1 << 53;

/// Each element as `convert` gives it, with `None` for an undefined one, if all of them convert.
fn all_as<'a, T>(data: &'a [Datum], convert: impl Fn(&'a Datum) -> Option<T>) -> Option<Vec<Option<T>>> {
    let element = |datum| {
        if matches!(datum, &Datum::Undefined) { Some(None) } else { convert(datum).map(Some) }
    };
    data.iter().map(element).collect()
}

/// The narrowest atomic vector that holds all of `data` exactly.
fn atomic(data: &[Datum]) -> Option<Robj> {
    let integers = all_as(data, |datum| match datum {
        // The least 32-bit integer is R's NA.
        Datum::Integer(number) => i32::try_from(*number).ok().filter(|&number| number != i32::MIN),
        _ => None,
    });
    let doubles = || {
        all_as(data, |datum| match datum {
            Datum::Integer(number) if number.unsigned_abs() <= EXACT_IN_DOUBLE => Some(*number as f64),
            Datum::Real(number) => Some(*number),
            _ => None,
        })
    };
    let texts = || {
        all_as(data, |datum| match datum {
            Datum::Integer(number) => Some(number.to_string()),
            Datum::Digits(digits) => Some(digits.clone()),
            Datum::Text(bytes) => String::from_utf8(bytes.clone()).ok(),
            _ => None,
        })
    };
    integers.map(Robj::from).or_else(|| doubles().map(Robj::from)).or_else(|| texts().map(strings))
}

fn list(data: Vec<Datum>) -> Result<Robj> {
    List::from_values(data.into_iter().map(ToR::to_r).collect::<Result<Vec<_>>>()?).to_r()
}

impl ToR for Datum<'_> {
    fn to_r(self) -> Result<Robj> {
        if let Some(scalar) = atomic(std::slice::from_ref(&self)) {
            return Ok(scalar);
        }
        match self {
            // SAFETY: the text has no NUL and is within the limit on constants, so R raises no error.
            Datum::Text(bytes) => Ok(unsafe {
                let vector = strings([Some("")]);
                let text = Rf_mkCharLenCE(bytes.as_ptr().cast(), bytes.len() as i32, cetype_t::CE_BYTES);
                SET_STRING_ELT(vector.get(), 0, text);
                vector
            }),
            Datum::Sequence(elements) => atomic(&elements).map_or_else(|| list(elements), Ok),
            Datum::Record(fields) => list(fields),
            Datum::Symbolic(constant) => constant.to_r(),
            _ => ().to_r(),
        }
    }
}

fn constant_value(x: Constant) -> Result<Datum> {
    constants::read(x)
}

fn constant_string(x: Constant) -> Result<Option<Datum>> {
    Ok(Some(constants::read(x)?).filter(|datum| matches!(datum, Datum::Text(_))))
}

fn constant_is_zero(x: Constant) -> Result<bool> {
    Ok(constants::is_zero(x))
}

fn global_initializer(x: GlobalVariable) -> Result<Option<Constant>> {
    Ok(constants::initializer(x))
}

fn holder() -> Robj {
    Module::new("constants").to_r().expect("a module always converts")
}

/// A constant made without a module lives in one that is only a holder. Whatever takes it copies
/// it, with [`Literal::Copy`].
fn hold(literal: Literal, holder: &Robj) -> Result<Robj> {
    literal.realise(Arg::new("holder", holder).get()?)?.to_r()
}

thread_local! {
    /// Sharing a holder makes equal constants identical.
    static SHARED: ManuallyDrop<Robj> = ManuallyDrop::new(holder());
}

fn hold_shared(literal: Literal) -> Result<Robj> {
    SHARED.with(|shared| hold(literal, shared))
}

/// Gives `take` a number, or a string of digits, as a literal of type `ty`.
pub fn with_number<T>(val: Arg, ty: Type, take: impl FnOnce(Literal) -> Result<T>) -> Result<T> {
    if val.object.is_string() {
        return take(Literal::Digits(&val.get::<String>()?, ty));
    }
    // A double is read as it is, so that an NA keeps its bits.
    let number = match val.object.is_real().then(|| val.object.as_real_slice()).flatten() {
        Some(&[number]) if !val.is_coded() => number,
        _ => val.get()?,
    };
    take(Literal::Number(number, ty))
}

fn number_constant(val: Arg, ty: Type) -> Result<Robj> {
    with_number(val, ty, hold_shared)
}

/// The shared holder is never freed, so a longer string has its own.
const LONGEST_SHARED: usize = 1000;

fn string_constant(val: String, ty: Option<Type>) -> Result<Robj> {
    let padded = ty.is_some_and(|ty| matches!(ty.shape(), &Shape::Array(length) if length > LONGEST_SHARED as u64));
    let literal = Literal::Text(&val, ty);
    if padded || val.len() > LONGEST_SHARED { hold(literal, &holder()) } else { hold_shared(literal) }
}

fn zero_constant(ty: Type) -> Result<Robj> {
    if ty.is_pointer() || ty.parts().is_empty() {
        return hold_shared(Literal::Zero(ty));
    }
    // In a context that has seen another struct of the same name, this one would be renamed.
    hold(Literal::Zero(ty), &holder())
}

fn undefined_constant(ty: Type, poison: bool) -> Result<Robj> {
    let make = |holder: &Robj| Arg::new("holder", holder).get::<&Module>()?.undefined(ty, poison)?.to_r();
    if ty.is_pointer() || ty.parts().is_empty() { SHARED.with(|shared| make(shared)) } else { make(&holder()) }
}

export! {
    mod constants;
    constant_value(x);
    constant_string(x);
    constant_is_zero(x);
    global_initializer(x);
    number_constant(val, ty);
    string_constant(val, ty);
    zero_constant(ty);
    undefined_constant(ty, poison);
}
