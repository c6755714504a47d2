//! Owns LLVM: modules, their values, and reading them. Declares and calls nothing of R's.

pub mod analyses;
pub mod build;
pub mod child;
pub mod codegen;
pub mod core;
pub mod error;
pub mod ffi;
pub mod interrupt;
pub mod jit;
mod lower;
pub mod pointee;
pub mod read;
mod sys;

pub use inkwell::llvm_sys;
pub use inkwell::support::get_llvm_version as llvm_version;

pub use self::core::module::Module;
pub use self::core::value::Value;
pub use self::error::{Error, ErrorKind, Result};
