//! What all domains have in common.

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
