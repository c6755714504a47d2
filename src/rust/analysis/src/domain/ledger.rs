//! What all the states of one run share.

use super::numbering::Marks;
use super::{Linear, Symbol, Symbols, Trace};
use crate::access::AccessPath;
use crate::program::Location;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Ledger {
    pub symbols: Symbols,
    /// The inputs that untracked pointers may reach.
    pub escaped: BTreeSet<AccessPath>,
    /// Those of them that something may keep alive.
    pub retained: BTreeSet<AccessPath>,
    /// For the type of a conversion that R may refuse, the type that was asked for.
    pub asked_types: FxHashMap<Symbol, Linear>,
    pub trace: Trace,
    /// The unknowns that the state being joined mentions, and some symbols that depend on no others.
    pub(super) alive: Marks,
    /// The unknowns that were read from C memory other than a local variable.
    pub loaded: FxHashSet<Symbol>,
    /// The place that is being run.
    pub here: Location,
    /// Where an unprotected object was taken on trust, so that no check could speak of it any more.
    pub gave_up: BTreeSet<(Location, Reason)>,
    /// Where each resource was made that some path releases or gives away.
    pub settled: BTreeSet<Location>,
}

/// Why the analysis stopped following an object, or a whole function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    /// It was put where pointers that are not followed may reach it.
    Escaped,
    /// Paths that disagree about it were merged.
    Merged,
    /// Its place on the protect stack is not known.
    StackUnknown,
    /// It was given to a function that has neither a body nor a row.
    UnknownCallee,
    /// It was given to a C++ library.
    Library,
    /// More objects were protected than a state follows.
    StackLimit,
    DeepLoops,
    Setjmp,
    OutOfFuel,
}

impl Ledger {
    pub fn give_up(&mut self, reason: Reason) {
        self.gave_up.insert((self.here, reason));
    }
}
