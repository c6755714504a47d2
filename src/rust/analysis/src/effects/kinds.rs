//! What is known of a function, and of each global, whatever the path.

use crate::api::Writes;
use crate::program::{Location, Program};
use std::collections::BTreeSet;

/// Some memory, as coarsely as the interpreter needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// What a parameter points to.
    Parameter(usize),
    /// Whatever can be reached from there.
    Beyond(usize),
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub collects: bool,
    pub raises: bool,
    pub returns: bool,
    pub handles_objects: bool,
    /// It may call, through a pointer, a function that handles objects.
    pub calls_back: bool,
    /// It calls a function that has neither a definition nor a row.
    pub calls_unknown: bool,
    pub allocates: bool,
    pub frees: bool,
    /// One place where it draws a random number.
    pub draws: Option<Location>,
    /// It loads or saves the state of the random number generator.
    pub moves_generator: bool,
    /// It may run R code.
    pub evaluates: bool,
    /// Which of the type and the length of some object it may change.
    pub reshapes: Writes,
    /// Globals count as `Unknown` here; `GlobalUse` has the detail. So does a doubtful write, whose target escapes.
    pub writes: BTreeSet<Region>,
    /// Pointers to these may outlast the call, in its result or in memory.
    pub escapes: BTreeSet<Region>,
    /// Whether each argument is written when R calls it through `.C`. `Some(false)` only when proven.
    pub written: Vec<Option<bool>>,
}

impl Effects {
    pub fn may_change_objects(&self) -> bool {
        self.handles_objects || self.calls_back
    }
}

/// Which globals can change after start-up.
#[derive(Debug)]
pub struct GlobalUse {
    pub written: Vec<bool>,
    pub leaked: Vec<bool>,
}

impl GlobalUse {
    pub(super) fn new(program: &Program) -> Self {
        let leaked: Vec<bool> = program.globals.iter().map(|global| global.is_in_constant).collect();
        Self { written: vec![false; leaked.len()], leaked }
    }
}
