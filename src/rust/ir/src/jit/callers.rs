//! The frames between a callback and the host's call of compiled code.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

type Visit = unsafe extern "C" fn(frame: *mut c_void, walk: *mut c_void) -> c_int;

// From `unwind.h`.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, walk: *mut c_void) -> c_int;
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
    arrived: bool,
}

unsafe extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 5;
    // SAFETY: the unwinder passes a live frame, and the walk that `reaches_thunk` gave it.
    let (function, walk) = unsafe { (_Unwind_GetRegionStart(frame), &mut *walk.cast::<Walk>()) };
    if function == walk.guard && !walk.past_guard {
        walk.past_guard = true;
        return GO_ON;
    }
    walk.arrived = (walk.is_thunk)(function);
    if walk.arrived || library_of(function) == walk.host { STOP } else { GO_ON }
}

/// Whether an exception that is thrown here would reach a thunk, and cross no function of the host but one call of
/// `guard`. The host's other functions may keep state that only its own jumps undo.
pub fn reaches_thunk(guard: usize, is_thunk: &dyn Fn(usize) -> bool) -> bool {
    let mut walk = Walk { guard, host: library_of(guard), is_thunk, past_guard: false, arrived: false };
    // SAFETY: `visit` gets the walk that it expects.
    unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
    walk.arrived
}
