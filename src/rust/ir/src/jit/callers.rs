//! The frames between a callback and the host's call of compiled code.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

type Visit = unsafe extern "C" fn(frame: *mut c_void, walk: *mut c_void) -> c_int;

// From `unwind.h`.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, walk: *mut c_void) -> c_int;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> usize;
}

/// The address of the program or library that holds `address`. Compiled code is in none.
fn library_of(address: usize) -> Option<usize> {
    let mut found = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: the loader accepts any address, and fills the record if it succeeds.
    unsafe { (libc::dladdr(address as _, found.as_mut_ptr()) != 0).then(|| found.assume_init().dli_fbase as usize) }
}

struct Walk<'a> {
    guard: usize,
    host: Option<usize>,
    is_thunk: &'a dyn Fn(usize) -> bool,
    past_guard: bool,
    thunk: Option<usize>,
}

unsafe extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 5;
    // SAFETY: the unwinder passes a live frame, and the walk that `thunk_above` gave it.
    let (function, walk) = unsafe { (_Unwind_GetRegionStart(frame), &mut *walk.cast::<Walk>()) };
    if function == walk.guard && !walk.past_guard {
        walk.past_guard = true;
        return GO_ON;
    }
    // SAFETY: the frame is live.
    walk.thunk = (walk.is_thunk)(function).then(|| unsafe { _Unwind_GetCFA(frame) });
    if walk.thunk.is_some() || library_of(function) == walk.host { STOP } else { GO_ON }
}

/// The stack pointer of the thunk that an exception from here would reach, if it crosses no function of the host but
/// one call of `guard`. The host's other functions may keep state that only its own jumps undo.
pub fn thunk_above(guard: usize, is_thunk: &dyn Fn(usize) -> bool) -> Option<usize> {
    let mut walk = Walk { guard, host: library_of(guard), is_thunk, past_guard: false, thunk: None };
    // SAFETY: `visit` gets the walk that it expects.
    unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
    walk.thunk
}
