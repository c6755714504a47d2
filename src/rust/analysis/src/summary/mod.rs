//! A function in terms of its inputs, which stands in for it at a call.

mod function;
mod shape;
mod usage;

pub use function::{Exit, Reshapes, Summary};
pub use shape::{Part, Shape, Size};
pub use usage::{Condition, Usage, add_name};
