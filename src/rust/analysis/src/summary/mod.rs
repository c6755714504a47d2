//! A function in terms of its inputs, which stands in for it at a call.

mod condition;
mod function;
mod kept;
mod shape;
mod specialised;
mod usage;

pub use condition::Condition;
pub use function::{Exit, Jump, Reshapes, Summary};
pub use kept::{GlobalCell, Kept};
pub use shape::{Part, Shape, Size};
pub use specialised::{Constants, Specialised};
pub use usage::{Usage, add_name};
