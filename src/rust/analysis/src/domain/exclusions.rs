//! What a merge remembers of how its two sides differed.
//!
//! If one side knew that `x` is no list, and the other that `flag` is 0, then neither holds after the merge. But a list
//! and a set flag still cannot come together.

use super::linear::Terms;
use super::{Lattice, Linear, Range};
use std::rc::Rc;

/// The oldest are dropped beyond this many.
const MOST: usize = 24;

/// Two sums of terms that are not both in their ranges.
pub type Exclusion = [(Linear, Range); 2];

/// The newest last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exclusions(Option<Rc<[Exclusion]>>);

impl Exclusions {
    pub fn iter(&self) -> impl Iterator<Item = &Exclusion> {
        self.0.iter().flat_map(|all| all.iter())
    }

    /// The values that other sums cannot have, once that of `terms` is known to lie in `range`.
    pub(super) fn ruled_out(&self, terms: &Terms, range: &Range) -> impl Iterator<Item = &(Linear, Range)> {
        let both_ways = self.iter().flat_map(|[a, b]| [(a, b), (b, a)]);
        both_ways.filter(move |(own, _)| own.0.terms == *terms && range.within(&own.1)).map(|pair| pair.1)
    }
}

impl From<Vec<Exclusion>> for Exclusions {
    fn from(mut all: Vec<Exclusion>) -> Self {
        all.drain(..all.len().saturating_sub(MOST));
        Self((!all.is_empty()).then(|| all.into()))
    }
}
