//! Owns LLVM: modules, their values, and reading them. Knows nothing of R's API.

pub mod attributes;
mod casting;
pub mod constants;
pub mod debuginfo;
pub mod error;
pub mod ffi;
pub mod function;
pub mod handles;
pub mod metadata;
pub mod module;
pub mod passes;
pub mod properties;
pub mod read;
pub mod types;
pub mod value;

pub use error::{Error, ErrorKind, Result};
pub use inkwell::llvm_sys;
pub use module::Module;
pub use value::Value;
