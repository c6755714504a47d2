//! The routines that R calls, and how it passes their arguments.

mod callers;
mod entry;
mod extents;
mod loading;
mod passing;
mod polynomial;
mod prototype;
mod tables;

pub(crate) use callers::{Callers, callers};
pub use entry::Entry;
pub(crate) use extents::{Extent, extents};
pub(crate) use loading::{Loading, init_functions, init_symbol};
pub(crate) use passing::{checked_type, first_misreading, passed_as, registered_types};
pub(crate) use polynomial::{Polynomial, Quantity};
pub(crate) use prototype::CPrototype;
pub(crate) use tables::registered;
