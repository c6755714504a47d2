//! The routines that R calls, and how it passes their arguments.

mod callers;
mod entry;
mod passing;
mod tables;

pub(crate) use callers::{Callers, callers};
pub use entry::Entry;
pub(crate) use passing::{passed_as, registered_types};
pub(crate) use tables::registered;
