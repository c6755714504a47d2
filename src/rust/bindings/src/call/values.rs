//! Single values between R and the slots of compiled code, and the errors for those that do not fit.

use std::ffi::CStr;

use extendr_api::prelude::GetSexp;
use extendr_ffi::*;
use rllvm_ir::Error;
use rllvm_ir::core::types::Sexp;
use rllvm_ir::jit::signature::{Kind, Number};

use super::numbers::{self, Elements};
use crate::boundary::from_r::Arg;
use crate::boundary::to_r::{make_char, strings};

#[allow(improper_ctypes, clashing_extern_declarations, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    fn Rf_lang2(function: SEXP, first: SEXP) -> SEXP;
    fn Rf_lang3(function: SEXP, first: SEXP, second: SEXP) -> SEXP;
    fn Rf_ScalarString(text: SEXP) -> SEXP;
}

/// The call that raises `error`, protected until it has.
#[cold]
pub fn failure(error: &Error) -> SEXP {
    let (kind, message) = (strings([Some(error.kind.name())]), strings([Some(&error.message)]));
    // SAFETY: symbols are never collected, and everything else is protected while R allocates.
    unsafe {
        let [inside, package, raise] = [c":::", c"Rllvm", c"abort_call"].map(|name| Rf_install(name.as_ptr()));
        Rf_protect(Rf_lang3(Rf_protect(Rf_lang3(inside, package, raise)), kind.get(), message.get()))
    }
}

pub fn sexp_type(sexp: Sexp) -> (SEXPTYPE, &'static str) {
    match sexp {
        Sexp::Logical => (SEXPTYPE::LGLSXP, "a logical vector"),
        Sexp::Integer => (SEXPTYPE::INTSXP, "an integer vector"),
        Sexp::Real => (SEXPTYPE::REALSXP, "a numeric vector"),
        Sexp::List => (SEXPTYPE::VECSXP, "a list"),
        Sexp::Strings | Sexp::Any => (SEXPTYPE::STRSXP, "a character vector"),
        Sexp::Char => (SEXPTYPE::CHARSXP, "a single string"),
    }
}

#[cold]
pub fn refusal(argument: Arg, kind: Kind) -> Error {
    match kind {
        Kind::Number(_) => argument.wrong_number(&wanted(kind)),
        Kind::Numbers(number) => numbers::refusal(argument, number, &wanted(kind)),
        _ => argument.mismatch(&wanted(kind)),
    }
}

fn wanted(kind: Kind) -> String {
    match kind {
        Kind::Number(number) => format!("a single {}", numbers::describe(number, "")),
        Kind::Numbers(number) => format!("a vector of {}", numbers::describe(number, "s")),
        Kind::Object(sexp) => sexp_type(sexp).1.into(),
        Kind::String => "a single string or a raw vector".into(),
        Kind::Strings => "a character vector without NA".into(),
        Kind::Function(_) => "an R function, a live external pointer or NULL".into(),
        Kind::Untyped => "a live external pointer, a vector or NULL".into(),
        Kind::Pointer | Kind::Void => "a live external pointer, a raw vector or NULL".into(),
    }
}

/// # Safety
/// `object` is protected.
#[inline]
pub unsafe fn scalar(object: SEXP, number: Number) -> Option<u64> {
    // SAFETY: the caller protects the object.
    unsafe { Elements::of_numbers(object) }.filter(|elements| elements.count() == 1)?.slot(0, number)
}

pub unsafe fn c_string(address: usize) -> SEXP {
    // SAFETY: the caller gives null or a NUL-terminated string.
    unsafe { if address == 0 { R_NaString } else { make_char(&CStr::from_ptr(address as _).to_string_lossy()) } }
}

/// The unprotected R value of a slot. A pointer keeps `owners` alive.
#[inline]
pub unsafe fn value(slot: u64, kind: Kind, owners: impl FnOnce() -> SEXP) -> SEXP {
    // SAFETY: the caller's slot holds a `kind`.
    unsafe {
        match kind {
            Kind::Number(number) => numbers::vector(number, std::iter::once(slot)),
            Kind::String => Rf_ScalarString(c_string(slot as usize)),
            _ if slot == 0 => R_NilValue,
            Kind::Object(_) if TYPEOF(slot as SEXP) == SEXPTYPE::CHARSXP => Rf_ScalarString(slot as SEXP),
            Kind::Object(_) => slot as SEXP,
            _ => {
                let pointer = R_MakeExternalPtr(slot as _, R_NilValue, Rf_protect(owners()));
                Rf_unprotect(1);
                pointer
            }
        }
    }
}

/// An unprotected call whose value is `object`.
///
/// # Safety
/// `object` is protected, or nothing has been allocated since it was made.
pub unsafe fn quoted(object: SEXP) -> SEXP {
    // SAFETY: the caller's promise, and a symbol is never collected.
    unsafe {
        Rf_protect(object);
        let call = Rf_lang2(Rf_install(c"quote".as_ptr()), object);
        Rf_unprotect(1);
        call
    }
}
