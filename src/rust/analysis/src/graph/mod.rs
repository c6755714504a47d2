//! The structure of a program: the order of its functions, and the control flow inside each.

mod calls;
mod components;
mod definitions;
mod flow;
mod imports;
mod liveness;
mod tallies;

pub use calls::{CallGraph, Edge, Group};
pub use components::components;
pub use definitions::Definitions;
pub use flow::{Counter, DEEPEST_LOOP, Fixed, Flow, Loop, Stop};
pub use imports::{Import, imports};
