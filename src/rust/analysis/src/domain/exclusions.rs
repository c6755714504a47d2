//! What a merge remembers of how its two sides differed.
//!
//! If one side knew that `x` is no list, and the other that `flag` is 0, then neither holds after the merge. But a list
//! and a set flag still cannot come together.

use super::{Lattice, Range, Symbol};
use std::rc::Rc;

/// The oldest are dropped beyond this many.
const MOST: usize = 24;
/// Of what each side of a merge knew alone, this much is paired with the other's.
pub(super) const MOST_PAIRED: usize = 3;

/// Two symbols that are not both in their ranges.
pub type Exclusion = [(Symbol, Range); 2];

/// The newest last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exclusions(Option<Rc<[Exclusion]>>);

impl Exclusions {
    pub fn iter(&self) -> impl Iterator<Item = &Exclusion> {
        self.0.iter().flat_map(|all| all.iter())
    }

    /// The values that other symbols cannot have, once `symbol` is known to lie in `range`.
    pub(super) fn ruled_out(&self, symbol: Symbol, range: &Range) -> impl Iterator<Item = &(Symbol, Range)> {
        let both_ways = self.iter().flat_map(|[a, b]| [(a, b), (b, a)]);
        both_ways.filter(move |(own, _)| own.0 == symbol && range.within(&own.1)).map(|pair| pair.1)
    }
}

impl From<Vec<Exclusion>> for Exclusions {
    fn from(mut all: Vec<Exclusion>) -> Self {
        all.drain(..all.len().saturating_sub(MOST));
        Self((!all.is_empty()).then(|| all.into()))
    }
}
