//! Tables that a join fills anew each time, and so keeps as plain vectors.

use super::shared::SPARE;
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
        let all = Vec::with_capacity(objects_on_left + SPARE);
        Self { all, first: vec![None; objects_on_left], others: FxHashMap::default() }
    }

    #[inline(always)]
    pub fn number(&mut self, pair: [ObjectId; 2]) -> ObjectId {
        let next = self.all.len();
        let first = *self.first[pair[0]].get_or_insert(next);
        let id = if first == next || self.all[first][1] == pair[1] { first } else { self.number_other(pair) };
        if id == next {
            self.all.push(pair);
        }
        id
    }

    #[inline(never)]
    fn number_other(&mut self, pair: [ObjectId; 2]) -> ObjectId {
        *self.others.entry(pair).or_insert(self.all.len())
    }

    pub fn first_with_left(&self, object: ObjectId) -> Option<ObjectId> {
        self.first[object]
    }
}

impl std::ops::Deref for Pairs {
    type Target = [[ObjectId; 2]];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

/// The symbols that a join has found it can keep. It is emptied in one step.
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
        self.mark(symbol, self.round);
    }

    /// No emptying removes it.
    pub(super) fn insert_for_good(&mut self, symbol: Symbol) {
        self.mark(symbol, u32::MAX);
    }

    #[inline]
    fn mark(&mut self, symbol: Symbol, round: u32) {
        let at = symbol.0 as usize;
        if at >= self.rounds.len() {
            self.rounds.resize(at + 1, 0);
        }
        self.rounds[at] = round;
    }

    #[inline]
    pub(super) fn contains(&self, symbol: Symbol) -> bool {
        self.rounds.get(symbol.0 as usize).is_some_and(|round| *round >= self.round)
    }
}
