//! Turns summaries into answers for users.

mod explanation;
mod parameters;
mod r_calls;
mod signature;

pub use parameters::Parameter;
pub use signature::{Alternative, Signature};
