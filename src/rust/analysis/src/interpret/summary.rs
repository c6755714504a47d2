//! What a function does, in terms of its inputs.

use super::control::Returned;
use super::{Interpreter, RESULT};
use crate::api::Writes;
use crate::domain::{Lattice, Note, Range, State};
use crate::effects::{Effects, Region};
use crate::fault::Fault;
use crate::path::{Aspect, Name, Path, Step};
use crate::program::{Function, FunctionId, Kind, Location, Register};
use crate::shape::Part;
use crate::types::TypeSet;
use std::collections::{BTreeMap, BTreeSet};

/// A caller follows up to this many ways of returning separately.
const MOST_EXITS: usize = 4;

/// The default is a function that does nothing and never returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The different ways in which it returns.
    pub exits: Vec<Exit>,
    /// One exit for each balance, to stand in for `exits` when they are many.
    pub merged_exits: Vec<Exit>,
    pub usage: BTreeMap<Path, Usage>,
    /// The inputs that untracked pointers may reach.
    pub escaped: BTreeSet<Path>,
    /// What it writes in objects that others can reach.
    pub writes_open: Writes,
    /// It writes through a pointer whose target is not known.
    pub writes_foreign: bool,
    /// What it may do to objects other than its arguments.
    pub reshapes_open: Reshapes,
    /// It may run R code.
    pub evaluates: bool,
    /// It may collect on a path that returns.
    pub collects: bool,
    /// It calls PROTECT or its like itself.
    pub moves_protect_stack: bool,
    pub is_balance_unknown: bool,
    pub is_interpreted: bool,
    /// The fuel that interpreting it took.
    pub work: usize,
    pub faults: Vec<Fault>,
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exit {
    /// `None` when nothing is known.
    pub value: Option<Part>,
    /// The change in the depth of the protect stack.
    pub balance: Option<i64>,
    pub returns: BTreeSet<Location>,
}

/// The types of the objects that may get another type, and of those that may get another length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reshapes {
    pub retyped: TypeSet,
    pub resized: TypeSet,
}

impl Reshapes {
    pub fn of(writes: Writes, types: TypeSet) -> Self {
        let affected = |part| if writes.contains(part) { types } else { TypeSet::NONE };
        Self { retyped: affected(Writes::TYPE), resized: affected(Writes::LENGTH) }
    }

    /// What may change in an object of these types.
    pub fn in_object(self, types: TypeSet) -> Writes {
        let parts = [(self.retyped, Writes::TYPE), (self.resized, Writes::LENGTH)];
        parts.into_iter().filter(|part| part.0.overlaps(types)).map(|part| part.1).collect()
    }
}

/// Why a function was not interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    DeepLoops,
    Setjmp,
    TooMuchWork,
}

/// What a function does with one input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    /// The variable in which the function keeps it, or what it reads from it.
    pub variable: Option<Register>,
    /// The types with which the function can return.
    pub accepts: Option<TypeSet>,
    pub used_as: TypeSet,
    /// The types that it is tested for.
    pub tested: TypeSet,
    pub least_length: i64,
    pub fields: Vec<Name>,
    pub slots: Vec<Name>,
    pub writes: Writes,
    /// Some write is not doubtful.
    pub is_surely_written: bool,
    /// What holds at every write.
    pub written_when: Condition,
    /// Some write has no reference check before it.
    pub unchecked_write: bool,
    /// Some path asks whether it is shared.
    pub reference_checked: bool,
    pub protected: bool,
    /// It may be given to `free()`.
    pub freed: bool,
    pub used_after_collection: bool,
    /// The calls that test or demand its type.
    pub evidence: BTreeSet<Note>,
}

/// The ranges in which some of a function's integer parameters lie, by position.
pub type Condition = Vec<(usize, Range)>;

impl Usage {
    pub(super) fn note_write(&mut self, writes: Writes, is_checked: bool, when: &Condition) {
        if self.writes.is_empty() {
            self.written_when.clone_from(when);
        } else {
            self.written_when.retain_mut(|(position, range)| {
                when.iter().find(|other| other.0 == *position).map(|other| *range = range.join(&other.1)).is_some()
            });
        }
        let is_sure = !writes.is_empty() && !writes.contains(Writes::DOUBTFUL);
        self.writes |= writes - Writes::DOUBTFUL;
        self.is_surely_written |= is_sure;
        self.unchecked_write |= !is_checked && is_sure;
    }

    /// Its writes, as one.
    pub(super) fn as_write(&self) -> Writes {
        if self.is_surely_written { self.writes } else { self.writes | Writes::DOUBTFUL }
    }
}

pub(super) fn add_name(names: &mut Vec<Name>, name: &Name) {
    if !names.contains(name) {
        names.push(name.clone());
    }
}

impl Summary {
    /// The little that can be said without interpreting the function.
    pub fn from_effects(function: &Function, effects: &Effects) -> Self {
        let writes = effects.reshapes | if effects.may_change_objects() { Writes::CONTENTS } else { Writes::DATA };
        let path = |region: &Region| match *region {
            Region::Parameter(position) => Some(Path::root(position)),
            Region::Beyond(position) => Some(Path::root(position).then(Step::Anywhere)),
            _ => None,
        };
        let exit = Exit { value: None, balance: Some(0), returns: BTreeSet::new() };
        let pointers =
            (0..function.parameters.len()).filter(|position| function.parameters[*position].kind == Kind::Pointer);
        let mut usage: BTreeMap<Path, Usage> =
            pointers.map(|position| (Path::root(position), Usage::default())).collect();
        for written in effects.writes.iter().filter_map(path) {
            // With no record of reference checks, a write is not held against the function.
            usage.entry(written).or_default().note_write(writes, effects.handles_objects, &Condition::new());
        }
        usage.values_mut().for_each(|usage| usage.freed = effects.frees && !usage.writes.is_empty());
        // Nothing says that it leaves its arguments unprotected.
        usage.values_mut().for_each(|usage| usage.protected = effects.handles_objects);
        Self {
            exits: effects.returns.then_some(exit).into_iter().collect(),
            usage,
            escaped: effects.escapes.iter().filter_map(path).collect(),
            writes_open: if effects.writes.iter().any(|region| !matches!(region, Region::Parameter(_))) {
                writes
            } else {
                Writes::empty()
            },
            writes_foreign: effects.writes.contains(&Region::Unknown),
            reshapes_open: Reshapes::of(effects.reshapes, TypeSet::OBJECT),
            evaluates: effects.evaluates,
            collects: effects.collects,
            ..Self::default()
        }
    }

    /// Whether a caller could not tell the two apart.
    pub fn acts_like(&self, other: &Self) -> bool {
        let exits = |summary: &Self| -> Vec<_> {
            summary
                .exits_for_callers()
                .iter()
                .map(|exit| (exit.value.as_ref().map(Part::without_notes), exit.balance))
                .collect()
        };
        let effects = |summary: &Self| -> Vec<_> {
            summary.usage.iter().map(|(path, usage)| (path.clone(), usage.accepts, usage.as_write())).collect()
        };
        exits(self) == exits(other)
            && (self.collects, self.reshapes_open, self.evaluates)
                == (other.collects, other.reshapes_open, other.evaluates)
            && effects(self) == effects(other)
            && (&self.escaped, self.writes_open, self.writes_foreign)
                == (&other.escaped, other.writes_open, other.writes_foreign)
    }

    /// Without the detail that would grow with each round of a recursion.
    pub fn merged(mut self) -> Self {
        let shorten =
            |path: &Path| if path.is_root() { path.clone() } else { Path::root(path.parameter).then(Step::Anywhere) };
        self.escaped = self.escaped.iter().map(shorten).collect();
        for (path, usage) in std::mem::take(&mut self.usage) {
            match path.is_root() {
                true => drop(self.usage.insert(path, Usage { written_when: Condition::new(), ..usage })),
                false => {
                    let inside = self.usage.entry(shorten(&path)).or_default();
                    inside.writes |= usage.writes;
                    inside.is_surely_written |= usage.is_surely_written;
                }
            }
        }
        self
    }

    pub fn exits_for_callers(&self) -> &[Exit] {
        if self.merged_exits.is_empty() { &self.exits } else { &self.merged_exits }
    }

    /// Whether the input, or a part of it, is changed. `Some(false)` only when proven.
    pub fn changes(&self, input: &Path) -> Option<bool> {
        let written = || self.usage.iter().filter(|(_, usage)| !usage.writes.is_empty()).map(|(path, _)| path);
        if self.usage.iter().any(|(path, usage)| usage.is_surely_written && path.starts_with(input)) {
            return Some(true);
        }
        let may_be_found =
            self.writes_foreign && self.escaped.iter().any(|path| path.may_lie_in(input) || input.starts_with(path));
        (!may_be_found && !written().any(|path| path.may_lie_in(input))).then_some(false)
    }
}

impl Interpreter<'_> {
    pub(super) fn summary(&mut self, id: FunctionId, returned: Vec<Returned>) -> Summary {
        for position in 0..self.world.program.functions[id].parameters.len() {
            self.usage.entry(Path::root(position)).or_default();
        }
        let mut usage = std::mem::take(&mut self.usage);
        for (path, usage) in usage.iter_mut().filter(|entry| entry.0.is_definite() && !returned.is_empty()) {
            let [kind, length, needed] = [Aspect::Type, Aspect::Length, Aspect::LengthNeeded]
                .map(|aspect| self.ledger.symbols.input(path, aspect));
            let states = || returned.iter().map(|exit| &exit.0);
            let accepts = states().fold(TypeSet::NONE, |all, state| all | self.range(state, &kind).types());
            usage.accepts = (!TypeSet::OBJECT.within(accepts)).then_some(accepts);
            let least = |state| self.range(state, &length).lowest().max(self.range(state, &needed).lowest());
            usage.least_length = states().map(least).min().flatten().unwrap_or(0);
        }
        let mut exits: Vec<Exit> = Vec::new();
        let collects = returned.iter().any(|exit| exit.0.collected);
        let balances = self.watch_returns(&returned);
        for ((state, location), balance) in returned.iter().zip(&balances) {
            let exit = self.exit(state, *balance, [*location].into());
            let absorbs = |known: &mut &mut Exit| match (&mut known.value, &exit.value) {
                _ if known.balance != exit.balance => false,
                (Some(own), Some(other)) => own.absorb(other),
                (own, other) => own.is_none() && other.is_none(),
            };
            match exits.iter_mut().find_map(|mut known| absorbs(&mut known).then_some(known)) {
                Some(known) => known.returns.insert(*location),
                None => {
                    exits.push(exit);
                    true
                }
            };
        }
        let mut by_balance: BTreeMap<Option<i64>, State> = BTreeMap::new();
        for ((state, _), balance) in returned.into_iter().zip(balances).filter(|_| exits.len() > MOST_EXITS) {
            let merged =
                by_balance.remove(&balance).into_iter().fold(state, |state, known| self.join(known, state, None));
            by_balance.insert(balance, merged);
        }
        Summary {
            merged_exits: by_balance
                .iter()
                .map(|(balance, state)| self.exit(state, *balance, BTreeSet::new()))
                .collect(),
            exits,
            usage,
            escaped: std::mem::take(&mut self.ledger.escaped),
            writes_open: self.writes_open,
            writes_foreign: self.writes_foreign,
            reshapes_open: self.reshapes_open,
            evaluates: self.evaluates,
            collects,
            moves_protect_stack: self.moves_protect_stack,
            is_interpreted: true,
            work: self.effort.fuel(&self.world.program.functions[id]) - self.fuel,
            is_balance_unknown: !self.is_balance_known,
            faults: std::mem::take(&mut self.watch).into_faults(),
            problem: None,
        }
    }

    fn exit(&mut self, state: &State, balance: Option<i64>, returns: BTreeSet<Location>) -> Exit {
        let value = state.get(RESULT).cloned();
        let part = value.as_ref().map(|value| Part::of(&self.ledger.symbols, state, value));
        // An input inside the result can be reached through it.
        if let Some(id) = value.and_then(|value| value.object()) {
            self.escape_parts(&mut state.clone(), id, |_| true);
        }
        Exit { value: part, balance, returns }
    }
}
