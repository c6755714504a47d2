//! R's jumps out of a callback, for an error or anything else, while they cross compiled code as C++ exceptions.

use std::cell::RefCell;

use extendr_api::prelude::{GetSexp, Robj};
use extendr_ffi::*;
use rllvm_ir::jit::callers;
use rllvm_ir::{Error, ErrorKind};
use rustc_hash::FxHashSet;

use super::native::native_pointer;
use super::values::{failure, quoted};

#[allow(improper_ctypes, clashing_extern_declarations, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    fn R_ContinueUnwind(token: SEXP) -> !;
    /// Only IR calls this.
    pub fn R_UnwindProtect();
    fn Rf_eval(call: SEXP, environment: SEXP) -> SEXP;
    fn Rf_lang3(function: SEXP, first: SEXP, second: SEXP) -> SEXP;
}

thread_local! {
    /// The entry points of the live routines, which catch what is thrown.
    pub static THUNKS: RefCell<FxHashSet<usize>> = RefCell::default();
    /// Each thrown token, with the stack pointer of its thunk. Its target is gone once that call has ended.
    static THROWN: RefCell<Vec<(SEXP, usize)>> = const { RefCell::new(Vec::new()) };
}

fn thunk_above() -> Option<usize> {
    let is_thunk = |function| THUNKS.with_borrow(|thunks| thunks.contains(&function));
    callers::thunk_above(R_UnwindProtect as *const () as usize, &is_thunk)
}

/// A call begins whose thunk has `place` in its frame. The stack grows down, so any that was there or below has ended.
#[inline]
pub fn begin_call(place: usize) {
    THROWN.with_borrow_mut(|thrown| thrown.retain(|&(_, thunk)| thunk > place));
}

pub(super) unsafe extern "C" fn throws(token: SEXP) -> bool {
    let Some(thunk) = thunk_above() else { return false };
    THROWN.with_borrow_mut(|thrown| thrown.push((token, thunk)));
    // SAFETY: R has cut its protection stack back to the token. Destructors on the way expect it to be gone.
    unsafe {
        R_PreserveObject(token);
        Rf_unprotect(1);
    }
    true
}

/// R jumps over this frame, which owns nothing.
pub(super) unsafe extern "C" fn resume(token: SEXP) {
    // SAFETY: the shim passes a token that was thrown, and R sets its environment before any package loads.
    unsafe { Rf_eval(continuation(token), R_BaseEnv) };
}

pub(super) unsafe extern "C" fn release(token: SEXP) {
    THROWN.with_borrow_mut(|thrown| thrown.retain(|&(known, _)| known != token));
    // SAFETY: `throws` preserved the token.
    unsafe { R_ReleaseObject(token) }
}

/// The call that goes on with a jump, protected until it has.
///
/// # Safety
/// `token` was thrown, and has not been released.
pub unsafe fn continuation(token: SEXP) -> SEXP {
    let is_current = thunk_above().is_some_and(|thunk| THROWN.with_borrow(|thrown| thrown.contains(&(token, thunk))));
    let routine = native_pointer(R_ContinueUnwind as *const () as usize, &Robj::default());
    // SAFETY: the token is preserved until a protected call holds it.
    unsafe {
        let argument = Rf_protect(quoted(token));
        release(token);
        if !is_current {
            let message = "Compiled code kept an R function's error, and threw it again in another call.";
            return failure(&Error::new(ErrorKind::Callback, message));
        }
        Rf_protect(Rf_lang3(Rf_install(c".Call".as_ptr()), routine.get(), argument))
    }
}
