//! C++ exceptions that leave compiled code. One that nothing caught would end the process.

use std::ffi::c_void;
use std::ptr;

use crate::ffi::take_message;
use crate::sys::{Attempt, rllvm_attempt, rllvm_finish_exception};
use crate::{Error, ErrorKind, Result};

pub type Task = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn __gxx_personality_v0();
}

/// The address of the routine by which the C++ runtime finds a function's handlers.
pub(super) fn personality() -> usize {
    __gxx_personality_v0 as *const () as usize
}

fn uncaught(thrower: &str, description: &str) -> Error {
    Error::new(ErrorKind::Exception, format!("`{thrower}` threw a C++ exception: {description}"))
}

/// What has left a routine.
pub enum Thrown {
    Failure(Error),
    /// The token of a jump that the host began in a callback.
    Jump(*mut c_void),
}

/// Frees an exception that left the routine `thrower`.
///
/// # Safety
/// A landing pad has just received `exception`.
pub unsafe fn finish(thrower: &str, exception: *mut c_void) -> Thrown {
    let mut token = ptr::null_mut();
    // SAFETY: the caller's promise, and the description is ours to free.
    let description = unsafe { take_message(rllvm_finish_exception(exception, &mut token)) };
    if token.is_null() { Thrown::Failure(uncaught(thrower, &description)) } else { Thrown::Jump(token) }
}

/// Runs the static constructor `name`, through `runs_to_end`, which calls a task and tells whether it returned.
///
/// # Safety
/// `address` is that of a C function that reads no arguments.
pub unsafe fn construct(name: &str, address: usize, runs_to_end: unsafe fn(Task, *mut c_void) -> bool) -> Result<()> {
    let mut attempt = Attempt { function: address, thrown: ptr::null_mut() };
    // SAFETY: the shim takes an `Attempt`, and owns nothing while the constructor runs.
    if !unsafe { runs_to_end(rllvm_attempt, (&raw mut attempt).cast()) } {
        return Err(Error::new(ErrorKind::Link, format!("The constructor `{name}` failed.")));
    }
    if attempt.thrown.is_null() {
        return Ok(());
    }
    // SAFETY: the description is ours to free.
    Err(uncaught(name, &unsafe { take_message(attempt.thrown) }))
}
