//! The edits that mend faults of protection. They follow every path of the control flow, whether or not it can happen,
//! so none releases another object sooner or unbalances a path that was right.

mod balance;
mod body;
mod hold;
mod lift;
mod protect;
mod releases;

pub use balance::balance;
pub use lift::lift_arguments;
pub use protect::{Remedy, protect_value};
