//! What each function may do, whatever the path: which memory it writes, and whether it collects or jumps.
//!
//! This is all that is needed of numerical code, which is most code, so the interpreter skips it.

mod bundled;
mod calls;
mod flags;
mod footprint;
mod formats;
mod infer;
mod kinds;
mod memory;
mod pointer;
mod scan;

pub use footprint::holds_numbers;
pub use formats::set_aside_counting_calls;
pub use infer::infer;
pub use kinds::{Effects, GlobalUse, Region};
