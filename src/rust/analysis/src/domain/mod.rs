//! The abstract values of the interpreter, from integers up to whole states.

mod exclusions;
mod facts;
mod generator;
mod join;
mod join_exclusions;
mod join_numbers;
mod lattice;
#[cfg(test)]
mod laws;
mod ledger;
mod linear;
mod merge_key;
mod numbering;
mod object;
mod range;
mod resources;
mod shared;
mod short;
mod state;
mod symbols;
mod trace;
mod variables;

pub use facts::Facts;
pub use generator::{Generator, GeneratorUse, Phase};
pub use join::{join, join_unlike};
pub use lattice::Lattice;
pub use ledger::{Ledger, Reason};
pub use linear::{Linear, Symbol, Terms};
pub use merge_key::MergeKey;
pub use object::{Key, Label, Object, ObjectId, Origin, OriginKind, Origins, Pointer, Rooting, Value, Variable};
pub use range::Range;
pub use resources::{Acquisition, Resource, Resources};
pub use state::{Protection, State};
pub use symbols::{Definition, Symbols};
pub use trace::{Branch, Trace, TraceEnd};
pub use variables::LoopSymbols;
