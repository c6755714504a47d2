//! Modules, and the values, types and metadata in them.

pub mod attributes;
mod casting;
pub mod constants;
pub mod control_flow;
pub mod debug_info;
pub mod function;
pub mod instruction;
pub mod instruction_table;
pub mod location;
mod memory_estimate;
pub mod metadata;
pub mod module;
pub mod names;
pub mod node;
pub mod properties;
pub mod symbols;
pub mod types;
pub mod uses;
pub mod value;
pub mod weak_handles;
