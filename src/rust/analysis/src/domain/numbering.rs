//! Tables that a join fills anew each time, and so keeps as plain vectors.

use super::{ObjectId, Symbol};
use rustc_hash::FxHashMap;

/// Numbers pairs of objects, one from each side, in the order in which they are met.
pub(super) struct Pairs {
    all: Vec<[ObjectId; 2]>,
    /// The first pair of each object on the left. Few have another.
    first: Vec<Option<ObjectId>>,
    others: FxHashMap<[ObjectId; 2], ObjectId>,
}

impl Pairs {
    pub fn new(objects_on_left: usize) -> Self {
        let all = Vec::with_capacity(objects_on_left);
        Self { all, first: vec![None; objects_on_left], others: FxHashMap::default() }
    }

    #[inline]
    pub fn number(&mut self, pair: [ObjectId; 2]) -> ObjectId {
        let next = self.all.len();
        let first = *self.first[pair[0]].get_or_insert(next);
        let id =
            if first == next || self.all[first] == pair { first } else { *self.others.entry(pair).or_insert(next) };
        if id == next {
            self.all.push(pair);
        }
        id
    }

    pub fn has_left(&self, object: ObjectId) -> bool {
        self.first[object].is_some()
    }
}

impl std::ops::Deref for Pairs {
    type Target = [[ObjectId; 2]];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

/// A set of symbols that is emptied in one step.
#[derive(Debug, Default)]
pub struct Marks {
    rounds: Vec<u32>,
    round: u32,
}

impl Marks {
    pub(super) fn clear(&mut self) {
        self.round += 1;
    }

    #[inline]
    pub(super) fn insert(&mut self, symbol: Symbol) {
        let at = symbol.0 as usize;
        if at >= self.rounds.len() {
            self.rounds.resize(at + 1, 0);
        }
        self.rounds[at] = self.round;
    }

    #[inline]
    pub(super) fn contains(&self, symbol: Symbol) -> bool {
        self.rounds.get(symbol.0 as usize) == Some(&self.round)
    }
}
