//! The API table: what functions outside the module do.

mod contract;
mod parse;
mod table;

pub use contract::{Contract, Extent, Guard, Model, Outcome, Place, Role, Source, TypeSource, Use, Word, Writes};
pub use table::{Api, TableError};
