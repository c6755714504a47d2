//! The API table: what functions outside the module do.

mod contract;
mod messages;
mod parse;
mod refused;
mod table;
mod wrapper;

pub use contract::{
    Contract, Extent, Guard, Handling, Model, Outcome, Place, Role, Source, TypeSource, Use, Word, Writes,
};
pub(crate) use messages::is_last_resort;
pub(crate) use refused::{Refusal, named_rows};
pub use table::{Api, TableError};
pub use wrapper::Wrapper;
