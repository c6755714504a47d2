//! How arguments, results, handles and failures cross between R and Rust.

#[macro_use]
pub mod export;
pub mod allocator;
pub mod from_r;
pub mod handle;
mod handle_cache;
pub mod interrupt;
pub mod matching;
pub mod memory;
pub mod to_r;
