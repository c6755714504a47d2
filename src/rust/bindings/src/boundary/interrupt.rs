//! R's interrupts. Rust only looks at R's flag, and leaves it set, so that R signals its own condition once the
//! binding has returned.

use std::ffi::c_int;

// From `R_ext/GraphicsDevice.h`.
unsafe extern "C" {
    static mut R_interrupts_pending: c_int;
    static mut R_interrupts_suspended: c_int;
}

pub fn is_pending() -> bool {
    // SAFETY: both flags last as long as R. A signal handler sets the first, so they are read afresh each time.
    unsafe {
        (&raw const R_interrupts_pending).read_volatile() != 0
            && (&raw const R_interrupts_suspended).read_volatile() == 0
    }
}
