//! The API table: what functions outside the module do.

mod contract;
mod parse;
mod table;
mod wrapper;

pub use contract::{
    Contract, Extent, Guard, Handling, Model, Outcome, Place, Role, Source, TypeSource, Use, Word, Writes,
};
pub use table::{Api, TableError};
pub use wrapper::Wrapper;
