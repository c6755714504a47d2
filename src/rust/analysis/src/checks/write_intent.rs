//! Tells the writes to an argument that a package means from those that it makes by mistake.

use super::routine::{Routine, Scope};
use crate::access::{Access, AccessPath};
use crate::entries::{Callers, callers};
use crate::package::{Freshness, RValue};
use crate::summary::Shape;
use crate::types::{INTEGER, LOGICAL, NIL, TypeSet};
use rustc_hash::FxHashSet;

/// A routine that changes this many arguments takes them for its results, as one for `.C` does.
const MANY_ARGUMENTS: usize = 3;
/// A package with this many routines that are meant to write, and fewer others, works in place throughout.
const MANY_ROUTINES: usize = 10;

/// A routine's write to `input`, which lies in `argument`.
pub struct Write<'a> {
    pub routine: &'a Routine<'a>,
    pub argument: AccessPath,
    pub input: &'a AccessPath,
    /// It goes to the result of a conversion, which is easily taken for a copy.
    pub is_converted: bool,
    /// Nothing has read the numbers that it replaces.
    pub is_blind: bool,
}

/// Whether each write is meant. Without R code, none is known to be.
pub fn are_meant(writes: &[&Write], scope: &Scope) -> Vec<bool> {
    if scope.package.calls.is_empty() {
        return vec![false; writes.len()];
    }
    let callers = callers(&scope.entries, scope.package);
    let mut meant = Vec::with_capacity(writes.len());
    for same in writes.chunk_by(|a, b| a.routine.id == b.routine.id) {
        let is_for_results = takes_room_for_results(same);
        meant.extend(
            same.iter().map(|write| {
                is_for_results || write.is_for_output() || write.is_expected_by(&callers[&write.routine.id])
            }),
        );
    }
    let routines = |is_meant: bool| {
        let chosen = writes.iter().zip(&meant).filter(|(_, own)| **own == is_meant);
        let is_called = |id: &_| callers[id].calls.iter().any(|call| !call.1.is_unused);
        chosen.map(|(write, _)| write.routine.id).filter(is_called).collect::<FxHashSet<_>>().len()
    };
    let works_in_place = routines(true) >= MANY_ROUTINES.max(routines(false));
    writes.iter().zip(meant).map(|(write, is_meant)| is_meant || works_in_place && !write.is_converted).collect()
}

/// Whether a routine changes many arguments, or several that it hands back in a list.
fn takes_room_for_results(same: &[&Write]) -> bool {
    let arguments: FxHashSet<_> = same.iter().map(|write| &write.argument).collect();
    let is_listed = |write: &&Write| {
        let mut parts = results(write.routine).flat_map(|shape| &shape.slots).filter_map(|slot| slot.1.shape());
        parts.any(|part| part.inputs.contains(&write.argument))
    };
    arguments.len() >= MANY_ARGUMENTS || arguments.len() > 1 && same.iter().all(is_listed)
}

fn results<'a>(routine: &'a Routine) -> impl Iterator<Item = &'a Shape> {
    routine.scope.results.summaries[routine.id].exits.iter().filter_map(|exit| exit.value.as_ref()?.shape())
}

impl Write<'_> {
    /// A vector that is neither read nor returned is passed only to be filled.
    fn is_for_output(&self) -> bool {
        let is_returned = results(self.routine).any(|shape| shape.inputs.contains(&self.argument));
        self.is_blind && !self.is_converted && *self.input == self.argument && !is_returned
    }

    fn is_expected_by(&self, callers: &Callers) -> bool {
        let (routine, input) = (self.routine, self.input);
        let position = routine.wording.external(&self.argument).map_or(input.parameter, |external| external.0 - 1);
        let used = callers.calls.iter().map(|call| call.1).filter(|call| !call.is_unused);
        let unseen = callers.is_partial.then_some(RValue::UNKNOWN);
        let values = used.clone().map(|call| call.value(position)).chain(unseen);
        let Some(value) = values.reduce(RValue::join) else { return true };
        // The elements and attributes of a new object may be old.
        let is_whole = *input == self.argument
            || value.types.within(TypeSet::PLAIN)
                && !input.steps.iter().any(|step| matches!(step, Access::Attribute(_)));
        let is_status = |shape: &&Shape| {
            let is_count = shape.types().within(TypeSet::of(&[LOGICAL, INTEGER])) && shape.constant_length() == Some(1);
            shape.types() == TypeSet::of(&[NIL]) || is_count && shape.inputs.is_empty() && !self.is_converted
        };
        is_whole && value.freshness >= Freshness::Probable
            || results(routine).filter(is_status).count() == routine.scope.results.summaries[routine.id].exits.len()
            || routine.function.parameters.iter().filter_map(|one| one.name.as_deref()).any(asks_for_change)
            || used.clone().any(|call| call.is_for_effect)
    }
}

/// Whether a parameter is a flag by which the caller chooses to have its object changed.
fn asks_for_change(parameter: &str) -> bool {
    let letters = parameter.replace('_', "").to_lowercase();
    ["inplace", "byref", "overwrite"].iter().any(|word| letters.contains(word))
}
