//! Numbers between R's vectors and the 64-bit slots or C arrays of compiled code.

use extendr_api::Robj;
use extendr_ffi::*;
use rllvm_ir::Error;
use rllvm_ir::jit::signature::Number;

use crate::boundary::from_r::{Arg, number_text};

/// As [`Arg::is_coded`], but quick for the usual argument, which has no class.
///
/// # Safety
/// `object` is protected.
#[inline]
pub unsafe fn is_coded(object: SEXP) -> bool {
    // SAFETY: the caller's promise.
    unsafe { Rf_isObject(object) == Rboolean::TRUE && Arg::new("", &Robj::from_sexp(object)).is_coded() }
}

/// The elements of a logical, integer, double or raw vector.
#[derive(Clone, Copy)]
pub enum Elements<'a> {
    Integers(&'a [i32]),
    Doubles(&'a [f64]),
    Bytes(&'a [u8]),
}

/// # Safety
/// `start` has `length` elements for `'a`, unless there are none.
pub unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise. R's pointer to an empty vector is not fit to make a slice from.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

impl Elements<'_> {
    /// # Safety
    /// `object` stays protected while the result is used.
    #[inline]
    pub unsafe fn of(object: SEXP) -> Option<Self> {
        // SAFETY: each accessor follows a test of the type.
        unsafe {
            let length = || Rf_xlength(object) as usize;
            match TYPEOF(object) {
                SEXPTYPE::INTSXP | SEXPTYPE::LGLSXP => Some(Self::Integers(slice(INTEGER(object), length()))),
                SEXPTYPE::REALSXP => Some(Self::Doubles(slice(REAL(object), length()))),
                SEXPTYPE::RAWSXP => Some(Self::Bytes(slice(RAW(object), length()))),
                _ => None,
            }
        }
    }

    /// `None` also if the elements are codes, and not the numbers that the user sees.
    ///
    /// # Safety
    /// `object` stays protected while the result is used.
    #[inline]
    pub unsafe fn of_numbers(object: SEXP) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { if is_coded(object) { None } else { Self::of(object) } }
    }

    pub fn count(self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Doubles(values) => values.len(),
            Self::Bytes(values) => values.len(),
        }
    }

    pub fn address(self) -> usize {
        match self {
            Self::Integers(values) => values.as_ptr() as usize,
            Self::Doubles(values) => values.as_ptr() as usize,
            Self::Bytes(values) => values.as_ptr() as usize,
        }
    }

    /// Whether R's memory is already a C array of `number`.
    pub fn are(self, number: Number) -> bool {
        match (self, number) {
            (Self::Doubles(_), Number::Double) | (Self::Bytes(_), Number::Integer { bits: 8, .. }) => true,
            (Self::Integers(_), Number::Integer { bits: 32, signed }) => signed != Some(false),
            _ => false,
        }
    }

    /// The element at `index` as a slot, or `None` if `number` cannot hold it.
    #[inline]
    pub fn slot(self, index: usize, number: Number) -> Option<u64> {
        let value = match self {
            // SAFETY: R sets this before any package loads.
            Self::Integers(values) if values[index] == i32::MIN => unsafe { R_NaReal },
            Self::Integers(values) => values[index].into(),
            Self::Doubles(values) => values[index],
            Self::Bytes(values) => values[index].into(),
        };
        let Number::Integer { bits, signed } = number else { return Some(value.to_bits()) };
        if value.is_nan() {
            // Only an `int` has a value for NA.
            return (bits == 32 && signed != Some(false)).then_some(i32::MIN as u64);
        }
        if bits == 1 {
            // As C converts to `bool`, and R to a logical.
            return Some((value != 0.0).into());
        }
        let (low, high) = range(bits, signed);
        let whole = if value.abs() < 9e18 { i128::from(value as i64) } else { value as i128 };
        (value.fract() == 0.0 && (low..=high).contains(&whole)).then_some(whole as u64)
    }

    /// Writes the elements as a C array of `number`, or gives `None` if one does not fit.
    pub fn write(self, number: Number, array: &mut [u8]) -> Option<()> {
        for (index, place) in array.chunks_exact_mut(number.bytes()).enumerate() {
            let slot = self.slot(index, number)?;
            match (number, place.len()) {
                (Number::Float, _) => place.copy_from_slice(&(f64::from_bits(slot) as f32).to_ne_bytes()),
                (_, 1) => place[0] = slot as u8,
                (_, 2) => place.copy_from_slice(&(slot as u16).to_ne_bytes()),
                (_, 4) => place.copy_from_slice(&(slot as u32).to_ne_bytes()),
                _ => place.copy_from_slice(&slot.to_ne_bytes()),
            }
        }
        Some(())
    }
}

/// An integer of unknown sign counts as signed, as it does in a result.
#[inline]
fn range(bits: u32, signed: Option<bool>) -> (i128, i128) {
    let half = 1i128 << (bits - 1);
    if signed == Some(false) { (0, 2 * half - 1) } else { (-half, half - 1) }
}

/// What `number` can hold, for an error message. `plural` ends the noun.
pub fn describe(number: Number, plural: &str) -> String {
    match number {
        Number::Integer { bits: 1, .. } => format!("logical value{plural} other than NA"),
        Number::Integer { bits, signed } => {
            let (low, high) = range(bits, signed);
            format!("whole number{plural} from {low} to {high}")
        }
        _ => format!("number{plural}"),
    }
}

/// Why `argument` is not the `wanted` array of `number`. It names the first element that does not fit, if one does not.
pub fn refusal(argument: Arg, number: Number, wanted: &str) -> Error {
    // SAFETY: the argument is protected.
    let elements = unsafe { Elements::of_numbers(argument.sexp()) };
    let misfit = elements.and_then(|elements| {
        let index = (0..elements.count()).find(|&index| elements.slot(index, number).is_none())?;
        Some((index + 1, number_text(f64::from_bits(elements.slot(index, Number::Double)?))))
    });
    let Some((position, value)) = misfit else { return argument.mismatch(wanted) };
    Error::argument(format!("`{}` must be {wanted}, but element {position} is {value}.", argument.name))
}

/// The slots of a C array of `number`.
pub fn read(number: Number, array: &[u8]) -> impl ExactSizeIterator<Item = u64> {
    array.chunks_exact(number.bytes()).map(move |bytes| match (number, bytes) {
        (Number::Float, &[a, b, c, d]) => f64::from(f32::from_ne_bytes([a, b, c, d])).to_bits(),
        (_, &[a]) => a.into(),
        (_, &[a, b]) => u16::from_ne_bytes([a, b]).into(),
        (_, &[a, b, c, d]) => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().unwrap_or_default()),
    })
}

/// An unprotected vector of the narrowest type that can hold every `number`.
#[inline]
pub fn vector(number: Number, slots: impl ExactSizeIterator<Item = u64>) -> SEXP {
    let (kind, spare, unsigned) = match number {
        Number::Integer { bits: 1, .. } => (SEXPTYPE::LGLSXP, 63, true),
        Number::Integer { bits, signed } => {
            let unsigned = signed == Some(false);
            (if bits + u32::from(unsigned) <= 32 { SEXPTYPE::INTSXP } else { SEXPTYPE::REALSXP }, 64 - bits, unsigned)
        }
        _ => (SEXPTYPE::REALSXP, 0, false),
    };
    // SAFETY: the vector has an element of the right type for each slot.
    unsafe {
        let vector = Rf_allocVector(kind, slots.len() as isize);
        for (index, slot) in slots.enumerate() {
            let (natural, integer) = (slot << spare >> spare, (slot << spare) as i64 >> spare);
            match (kind, number) {
                (_, Number::Float | Number::Double) => *REAL(vector).add(index) = f64::from_bits(slot),
                (SEXPTYPE::REALSXP, _) => {
                    *REAL(vector).add(index) = if unsigned { natural as f64 } else { integer as f64 }
                }
                _ => *INTEGER(vector).add(index) = if unsigned { natural as i32 } else { integer as i32 },
            }
        }
        vector
    }
}
