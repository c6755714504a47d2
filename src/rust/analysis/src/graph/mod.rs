//! The structure of a program: the order of its functions, and the control flow inside each.

mod calls;
mod components;
mod flow;
mod liveness;

pub use calls::{CallGraph, Edge, Group};
pub use components::components;
pub use flow::{Counter, DEEPEST_LOOP, Fixed, Flow, Stop};
