//! What LLVM can tell from a symbol's name alone.

use crate::ffi::take_message;
use crate::llvm_sys::core::LLVMLookupIntrinsicID;
use crate::sys::rllvm_demangle;

/// The demangler recurses about once a byte.
const MAX_MANGLED_LENGTH: usize = 8192;

/// A C++, Rust or D symbol as its source spells it. Any other name comes back unchanged.
pub fn demangle(name: &str) -> String {
    if name.len() > MAX_MANGLED_LENGTH {
        return name.into();
    }
    // SAFETY: the shim reads within `name`, and returns a string for us.
    unsafe { take_message(rllvm_demangle(name.as_ptr().cast(), name.len())) }
}

pub fn is_intrinsic(name: &str) -> bool {
    // SAFETY: LLVM reads within `name`, whose prefix it takes for granted.
    name.starts_with("llvm.") && unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) } != 0
}
