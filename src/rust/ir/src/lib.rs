//! Owns LLVM: modules, their values, and reading them. Knows nothing of R's API.

pub mod about;
pub mod attributes;
mod casting;
pub mod constants;
pub mod contain;
pub mod control_flow;
pub mod debuginfo;
pub mod dominators;
pub mod error;
pub mod evaluator;
pub mod ffi;
pub mod function;
pub mod graphs;
pub mod handles;
pub mod instruction;
pub mod link;
pub mod location;
pub mod loops;
mod lower;
pub mod metadata;
pub mod module;
pub mod must_execute;
pub mod node;
pub mod passes;
pub mod properties;
pub mod read;
pub mod scops;
pub mod symbols;
pub mod table;
pub mod types;
pub mod uses;
pub mod value;

pub use error::{Error, ErrorKind, Result};
pub use inkwell::llvm_sys;
pub use module::Module;
pub use value::Value;
