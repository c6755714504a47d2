//! What a package's R code says: its native calls with their arguments, and its classes. The code is never run.

mod arguments;
mod base;
mod classes;
mod code;
mod evaluate;
mod native_calls;
mod replace;
mod syntax;
mod value;
mod variables;

pub use code::{Namespace, RCode};
pub use native_calls::NativeCalls;
pub use syntax::ParsedFile;
