//! Passes, linking, targets and machine code.

pub mod data_layout;
pub mod link;
pub mod optimize;
pub mod passes;
pub mod target;
