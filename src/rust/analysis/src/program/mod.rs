//! The input of the analysis: a small program in SSA form that owns its data.

mod code;
mod library;
mod owners;
mod symbols;

pub use code::*;
pub(crate) use library::{STAND_IN, is_installed_header, lies_in};
pub use owners::{Owner, Owners};
pub use symbols::{COMPOUND, Declaration, Form, Role};
