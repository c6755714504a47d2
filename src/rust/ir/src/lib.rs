//! Owns LLVM: modules, their values, and reading them. Knows nothing of R's API.

pub mod error;
pub mod ffi;
pub mod function;
pub mod handles;
pub mod module;
pub mod passes;
pub mod read;
pub mod value;

pub use error::{Error, ErrorKind, Result};
pub use inkwell::llvm_sys;
pub use module::Module;
pub use value::Value;
