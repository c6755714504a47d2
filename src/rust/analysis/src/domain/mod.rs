//! The abstract values of the interpreter, from integers up to whole states.

mod facts;
mod join;
#[cfg(test)]
mod laws;
mod linear;
mod object;
mod range;
mod state;
mod symbols;

pub use facts::Facts;
pub use join::{LoopSymbols, join};
pub use linear::{Linear, Symbol};
pub use object::{Event, Key, Label, Life, Note, Notes, Object, ObjectId, Pointer, Value, Variable};
pub use range::Range;
pub use state::{Ledger, Outline, Protection, State};
pub use symbols::{Definition, Symbols};

use crate::types::TypeSet;

/// A domain whose values describe sets of concrete values.
pub trait Lattice {
    /// A value that covers both.
    fn join(&self, other: &Self) -> Self;
    /// Whether `other` covers this.
    fn within(&self, other: &Self) -> bool;
}

impl Lattice for TypeSet {
    fn join(&self, other: &Self) -> Self {
        *self | *other
    }

    fn within(&self, other: &Self) -> bool {
        TypeSet::within(*self, *other)
    }
}
