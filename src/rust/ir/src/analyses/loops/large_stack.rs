//! Runs work that recurses deeply on a stack of its own.

use std::panic::resume_unwind;
use std::thread;

use crate::{Error, Result};

/// What any caller's stack can spare.
const SPARE_STACK: usize = 2 << 20;

/// Runs `work` with at least `bytes` of stack. Only the pages that it touches take memory.
///
/// # Safety
/// `work` may run on another thread while this one waits, so it must use neither R nor thread-local state.
pub(super) unsafe fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> Result<T> {
    struct Lent<T>(T);
    // SAFETY: the caller's promise, and only one of the two threads runs at a time.
    unsafe impl<T> Send for Lent<T> {}
    impl<T> Lent<T> {
        fn take(self) -> T {
            self.0
        }
    }

    if bytes <= SPARE_STACK {
        return Ok(work());
    }
    let work = Lent(work);
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, move || Lent(work.take()()));
        let worker = worker.map_err(|cause| Error::argument(format!("The code is too large to analyse: {cause}.")))?;
        Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)).take())
    })
}
