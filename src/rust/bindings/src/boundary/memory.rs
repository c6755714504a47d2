//! Native memory that only a collection will free, which R's collector cannot see.

use std::cell::Cell;

thread_local! {
    static UNREPORTED_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub fn count_native_bytes(bytes: usize) {
    UNREPORTED_BYTES.set(UNREPORTED_BYTES.get() + bytes);
}

/// What was counted since the last call.
pub fn take_native_bytes() -> usize {
    UNREPORTED_BYTES.take()
}
