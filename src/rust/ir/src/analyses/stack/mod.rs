//! Stack frames as the code generator lays them out, and the depth of stack that calls add up to.

pub mod adjustment;
pub mod depth;
mod frame;
mod record;

pub use frame::{CallFrame, Frame, MachineBlock, StackObject};
