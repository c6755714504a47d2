//! The abstract interpreter: runs one function on symbolic arguments, and summarises what it does.
//!
//! It knows no check. It raises an `Event` wherever one might care.

mod apply;
mod arguments;
mod arithmetic;
mod attempt;
mod call;
mod callbacks;
mod context;
mod control;
mod counters;
mod dump;
pub mod event;
mod forecast;
mod generator;
mod globals;
mod instruction;
mod interpreter;
mod jumps;
mod kept;
mod loop_head;
mod memory;
mod merge;
mod models;
mod objects;
mod produce;
mod protection;
mod rebuild;
mod resources;
mod rows;
mod specialise;
mod summarise;
mod tables;
mod trend;
mod unrolling;
mod writes;

pub use attempt::summarise;
pub use context::Context;
use counters::Counters;
pub use dump::Dump;
use event::{Event, Observer, Site, View};
use interpreter::{Interpreter, RESULT};
