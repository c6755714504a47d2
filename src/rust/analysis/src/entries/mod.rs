//! The routines that R calls, and how it passes their arguments.

mod entry;
mod passing;
mod tables;

pub use entry::Entry;
pub(crate) use passing::{passed_as, registered_types};
pub(crate) use tables::registered;
