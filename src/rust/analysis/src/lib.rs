//! R's C API as data, and the abstract interpreter that reads programs with it.
//!
//! Each part imports only parts that come before it in `tests/imports.rs`.

#![forbid(unsafe_code)]

mod access;
pub mod api;
pub mod checks;
mod cxx;
mod domain;
mod driver;
mod effects;
mod engine;
pub mod entries;
pub mod finding;
mod graph;
pub mod package;
pub mod program;
pub mod r_code;
pub mod report;
pub mod results;
pub mod source;
mod stop;
mod summary;
pub mod types;
mod wording;

pub use driver::{Analysis, dump};
