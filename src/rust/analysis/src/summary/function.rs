//! What a function does, in terms of its inputs.

use super::{Condition, GlobalCell, Kept, Part, Shape, Usage};
use crate::access::{Access, AccessPath};
use crate::api::Writes;
use crate::domain::{Generator, GeneratorUse, Lattice, Phase, Reason};
use crate::effects::{Effects, Region};
use crate::program::{Function, GlobalId, Kind, Location};
use crate::types::TypeSet;
use std::collections::{BTreeMap, BTreeSet};

/// The default is a function that does nothing and never returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The different ways in which it returns.
    pub exits: Vec<Exit>,
    /// Fewer exits, to stand in for `exits` when they are many.
    pub merged_exits: Vec<Exit>,
    pub usage: BTreeMap<AccessPath, Usage>,
    /// The inputs that untracked pointers may reach.
    pub escaped: BTreeSet<AccessPath>,
    /// Those of them that it gives to nothing which keeps them alive.
    pub lent: BTreeSet<AccessPath>,
    /// What it writes in objects that others can reach.
    pub writes_escaped: Writes,
    /// It writes through a pointer whose target is not known.
    pub writes_unknown: bool,
    /// What it may do to objects other than its arguments.
    pub reshapes_escaped: Reshapes,
    /// An R error may jump out of it when any of these holds, other than for want of memory.
    pub jumps: Vec<Jump>,
    /// When it does each of these before it has loaded or saved the generator's state.
    pub generator_uses: BTreeMap<GeneratorUse, Condition>,
    /// What it stores in globals itself.
    pub stores: BTreeMap<GlobalCell, Kept>,
    /// What it writes in the objects that globals hold.
    pub changes_kept: BTreeMap<GlobalId, Writes>,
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
    /// The runs with more states that ran out of fuel first.
    pub failed_tries: usize,
    /// Where it took an unprotected object on trust.
    pub gave_up: BTreeSet<(Location, Reason)>,
    /// Why it was not interpreted.
    pub problem: Option<Reason>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exit {
    pub when: Condition,
    pub collects: bool,
    pub is_last_resort: bool,
    /// No real path may have its balance.
    pub may_be_infeasible: bool,
    /// `None` when nothing is known.
    pub value: Option<Part>,
    /// The change in the depth of the protect stack.
    pub balance: Option<i64>,
    /// The parameters that it has released.
    pub released: Vec<usize>,
    pub generator: Generator,
    pub returns: BTreeSet<Location>,
}

/// One way in which an R error leaves a function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Jump {
    pub when: Condition,
    /// Where the package's code raises it.
    pub from: Option<Location>,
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

impl Exit {
    /// Takes in an exit that leaves the caller in the same state. False for any other.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_same = (self.balance, self.is_last_resort) == (other.balance, other.is_last_resort)
            && match (&mut self.value, &other.value) {
                (Some(own), Some(other)) => own.absorb(other),
                (own, other) => own.is_none() && other.is_none(),
            };
        if is_same {
            self.when.weaken(&other.when);
            self.collects |= other.collects;
            self.may_be_infeasible &= other.may_be_infeasible;
            self.released.retain(|position| other.released.contains(position));
            self.generator = self.generator.join(&other.generator);
            self.returns.extend(&other.returns);
        }
        is_same
    }
}

impl Summary {
    /// The little that can be said without interpreting the function.
    pub fn from_effects(function: &Function, effects: &Effects) -> Self {
        let writes = effects.reshapes | if effects.may_change_objects() { Writes::CONTENTS } else { Writes::DATA };
        let path = |region: &Region| match *region {
            Region::Parameter(position) => Some(AccessPath::root(position)),
            Region::Beyond(position) => Some(AccessPath::root(position).then(Access::Anywhere)),
            _ => None,
        };
        let draw = effects.draws.filter(|_| !effects.moves_generator);
        let phase = if effects.moves_generator { Phase::Unknown } else { Phase::Given };
        let generator = Generator { phase, unsaved_draw: draw };
        let exit = Exit { balance: Some(0), collects: effects.collects, generator, ..Exit::default() };
        let pointers =
            (0..function.parameters.len()).filter(|position| function.parameters[*position].kind == Kind::Pointer);
        let mut usage: BTreeMap<AccessPath, Usage> =
            pointers.map(|position| (AccessPath::root(position), Usage::default())).collect();
        for written in effects.writes.iter().filter_map(path) {
            // With no record of reference checks, a write is not held against the function.
            usage.entry(written).or_default().note_write(writes, effects.handles_objects, &Condition::default());
        }
        usage.values_mut().for_each(|usage| usage.freed = effects.frees && !usage.writes.is_empty());
        // Nothing says that it leaves its arguments unprotected.
        usage.values_mut().for_each(|usage| usage.protected = effects.handles_objects);
        Self {
            exits: effects.returns.then_some(exit).into_iter().collect(),
            usage,
            escaped: effects.escapes.iter().filter_map(path).collect(),
            writes_escaped: if effects.writes.iter().any(|region| !matches!(region, Region::Parameter(_))) {
                writes
            } else {
                Writes::empty()
            },
            writes_unknown: effects.writes.contains(&Region::Unknown),
            reshapes_escaped: Reshapes::of(effects.reshapes, TypeSet::OBJECT),
            jumps: effects.raises.then(Jump::default).into_iter().collect(),
            generator_uses: draw.map(|_| (GeneratorUse::Draw, Condition::default())).into_iter().collect(),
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
                .map(|exit| {
                    let resources = (exit.released.clone(), exit.generator.phase);
                    (exit.value.as_ref().map(Part::without_origins), exit.balance, exit.collects, resources)
                })
                .collect()
        };
        let effects = |summary: &Self| -> Vec<_> {
            let effect = |usage: &Usage| (usage.accepts, usage.as_write(), usage.written_when.clone());
            summary.usage.iter().map(|(path, usage)| (path.clone(), effect(usage))).collect()
        };
        exits(self) == exits(other)
            && (self.collects, self.reshapes_escaped, self.evaluates)
                == (other.collects, other.reshapes_escaped, other.evaluates)
            && effects(self) == effects(other)
            && self.jumps.iter().map(|jump| &jump.when).eq(other.jumps.iter().map(|jump| &jump.when))
            && self.lent == other.lent
            && (&self.escaped, self.writes_escaped, self.writes_unknown)
                == (&other.escaped, other.writes_escaped, other.writes_unknown)
    }

    /// Without the detail that would grow with each round of a recursion.
    pub fn merged(mut self) -> Self {
        let shorten = |path: &AccessPath| {
            if path.is_root() { path.clone() } else { AccessPath::root(path.parameter).then(Access::Anywhere) }
        };
        self.escaped = self.escaped.iter().map(shorten).collect();
        for (path, usage) in std::mem::take(&mut self.usage) {
            match path.is_root() {
                true => drop(self.usage.insert(path, Usage { written_when: usage.written_when.on_types(), ..usage })),
                false => {
                    let inside = self.usage.entry(shorten(&path)).or_default();
                    if !usage.writes.is_empty() {
                        inside.note_write(usage.as_write(), true, &usage.written_when.on_types());
                    }
                }
            }
        }
        for exit in self.exits.iter_mut().chain(&mut self.merged_exits) {
            (exit.when, exit.is_last_resort) = (Condition::default(), false);
        }
        self.generator_uses.values_mut().for_each(|when| *when = Condition::default());
        self.jumps.truncate(1);
        self.jumps.iter_mut().for_each(|jump| jump.when = Condition::default());
        self
    }

    /// Whether constant arguments might decide something that matters to a caller.
    pub fn has_alternatives(&self) -> bool {
        let shapes = || self.exits.iter().filter_map(|exit| exit.value.as_ref()?.shape());
        let is_object = |shape: &&Shape| shape.kinds.overlaps(TypeSet::OBJECT);
        let is_open = |shape: &Shape| self.exits.len() > 1 || shape.kinds.count() > 1 || shape.holds_input();
        self.is_interpreted
            && (shapes().filter(is_object).any(is_open)
                || self.exits.iter().any(|exit| exit.balance != self.exits[0].balance || exit.balance.is_none()))
    }

    /// Whether it gives its caller something to release, or releases something of its caller's.
    pub fn passes_resources(&self) -> bool {
        let gives = |exit: &Exit| exit.value.as_ref().and_then(Part::shape).is_some_and(|shape| shape.owned.is_some());
        self.exits.iter().any(|exit| gives(exit) || !exit.released.is_empty())
    }

    pub fn exits_for_callers(&self) -> &[Exit] {
        if self.merged_exits.is_empty() { &self.exits } else { &self.merged_exits }
    }

    /// Whether the input, or a part of it, is changed. `Some(false)` only when proven.
    pub fn changes(&self, input: &AccessPath) -> Option<bool> {
        let written = || self.usage.iter().filter(|(_, usage)| !usage.writes.is_empty()).map(|(path, _)| path);
        if self.usage.iter().any(|(path, usage)| usage.is_surely_written && path.starts_with(input)) {
            return Some(true);
        }
        let may_be_found =
            self.writes_unknown && self.escaped.iter().any(|path| path.may_lie_in(input) || input.starts_with(path));
        (!may_be_found && !written().any(|path| path.may_lie_in(input))).then_some(false)
    }
}
