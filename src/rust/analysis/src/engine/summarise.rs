//! Turns the states in which a function returns into its summary.

use super::control::Returned;
use super::{Event, Interpreter, RESULT, Site};
use crate::access::{AccessPath, Aspect};
use crate::domain::{Range, State, Value};
use crate::program::{FunctionId, Location};
use crate::summary::{Exit, Part, Summary};
use crate::types::TypeSet;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A caller follows up to this many ways of returning separately.
const MOST_EXITS: usize = 6;

impl Interpreter<'_> {
    pub(super) fn summary(&mut self, id: FunctionId, mut returned: Vec<Returned>) -> Summary {
        for position in 0..self.context.program.functions[id].parameters.len() {
            self.usage.entry(AccessPath::root(position)).or_default();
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
        let balances = self.balances(&returned);
        self.note_losses(&returned);
        // Conditions seldom survive to tell a caller which of several counts of objects it has been left.
        let counts: BTreeSet<i64> = balances.iter().flatten().copied().collect();
        let has_several = counts.range(1..).count() > 1;
        for (state, _) in &mut returned {
            state.may_be_infeasible = has_several || state.may_be_infeasible && counts.len() > 1;
        }
        let released = returned.iter().flat_map(|exit| exit.0.resources.released_parameters.iter().copied());
        let released = Vec::from_iter(released.collect::<BTreeSet<_>>());
        for ((state, location), balance) in returned.iter().zip(&balances) {
            let exit = self.exit(state, *balance, &released, [*location].into());
            if !exits.iter_mut().any(|known| known.absorb(&exit)) {
                exits.push(exit);
            }
        }
        let states = returned.into_iter().map(|exit| exit.0).zip(balances);
        Summary {
            merged_exits: if exits.len() > MOST_EXITS {
                self.merged_exits(states.collect(), &released)
            } else {
                Vec::new()
            },
            jumps: std::mem::take(&mut self.jumps),
            generator_uses: std::mem::take(&mut self.generator_uses),
            stores: std::mem::take(&mut self.stores),
            changes_kept: std::mem::take(&mut self.changes_kept),
            exits,
            usage,
            lent: self
                .ledger
                .escaped
                .difference(&self.ledger.retained)
                .filter(|path| path.is_root())
                .cloned()
                .collect(),
            escaped: std::mem::take(&mut self.ledger.escaped),
            writes_escaped: self.writes_escaped,
            writes_unknown: self.writes_unknown,
            reshapes_escaped: self.reshapes_escaped,
            evaluates: self.evaluates,
            collects,
            moves_protect_stack: self.moves_protect_stack,
            is_interpreted: true,
            work: self.effort.fuel(&self.context.program.functions[id]) - self.fuel,
            failed_tries: 0,
            is_balance_unknown: !self.is_balance_known,
            gave_up: std::mem::take(&mut self.ledger.gave_up),
            problem: None,
        }
    }

    /// Keeps apart as many as it can of: the balance, which argument is returned, and the type.
    fn merged_exits(&mut self, states: Vec<(State, Option<i64>)>, released: &[usize]) -> Vec<Exit> {
        let key = |(state, balance): &(State, Option<i64>), detail: usize| {
            let result = state.get(RESULT).and_then(Value::object);
            let inputs = result
                .filter(|_| detail > 0)
                .map(|id| state.object(id).inputs.iter().filter(|path| path.is_root()).cloned().collect::<Vec<_>>());
            let holds_input = result
                .filter(|_| detail > 1)
                .map(|id| state.object(id).parts().any(|part| !state.object(part).inputs.is_empty()));
            (*balance, inputs, holds_input, result.filter(|_| detail > 2).map(|id| self.types(state, id)))
        };
        let count = |detail: &usize| states.iter().map(|state| key(state, *detail)).collect::<BTreeSet<_>>().len();
        let detail = (1..=3).rev().find(|detail| count(detail) <= MOST_EXITS).unwrap_or(0);
        let keys: Vec<_> = states.iter().map(|state| key(state, detail)).collect();
        let mut merged = BTreeMap::new();
        for (key, (state, _)) in keys.into_iter().zip(states) {
            let state = merged.remove(&key).into_iter().fold(state, |state, known| self.join(known, state, None));
            merged.insert(key, state);
        }
        merged.iter().map(|(key, state)| self.exit(state, key.0, released, BTreeSet::new())).collect()
    }

    /// The change in the protect stack with which callers should reckon, for each state.
    fn balances(&mut self, returned: &[Returned]) -> Vec<Option<i64>> {
        let depths: Vec<Range> = returned.iter().map(|exit| self.range(&exit.0, &exit.0.depth)).collect();
        let balanced: FxHashSet<Location> =
            returned.iter().zip(&depths).filter(|(_, depth)| depth.contains(0)).map(|(exit, _)| exit.1).collect();
        // Some helpers are meant to leave objects for their callers to release.
        let deeper = depths.iter().filter(|depth| depth.lowest() > Some(0)).count();
        let leaves_objects = self.is_helper() && deeper > depths.iter().filter(|depth| depth.contains(0)).count();
        let mut balances = Vec::new();
        for ((state, location), depth) in returned.iter().zip(depths) {
            self.site = Site { register: RESULT, location: *location, ..self.site };
            // A state that may be infeasible is outweighed by one that returns balanced from the same place.
            let is_doubtful = state.may_be_infeasible && balanced.contains(location);
            let is_unbalanced = !depth.contains(0) && !is_doubtful;
            balances.push(if is_doubtful && !leaves_objects { Some(0) } else { depth.as_point() });
            self.is_balance_known &= depth.as_point() == Some(0) || is_unbalanced;
            self.raise(state, Event::Return { value: state.get(RESULT), imbalance: is_unbalanced.then_some(&depth) });
        }
        balances
    }

    /// `released` are the parameters that any exit has released.
    fn exit(&mut self, state: &State, balance: Option<i64>, released: &[usize], returns: BTreeSet<Location>) -> Exit {
        let value = state.get(RESULT).cloned();
        let part = value.as_ref().map(|value| Part::of(&self.ledger.symbols, state, value));
        // An input inside the result can be reached through it.
        if let Some(id) = value.and_then(|value| value.object()) {
            self.escape_parts(&mut state.clone(), id, |_| true);
        }
        let (when, collects, is_last_resort) = (self.condition(&state.facts), state.collected, state.is_last_resort);
        let may_be_infeasible = state.may_be_infeasible;
        let (released, generator) = (self.released_parameters(state, released), state.resources.generator);
        Exit { when, collects, is_last_resort, may_be_infeasible, value: part, balance, released, generator, returns }
    }
}
