//! Turns the states in which a function returns into its summary.

use super::control::Returned;
use super::{Event, Interpreter, RESULT, Site};
use crate::access::{AccessPath, Aspect};
use crate::domain::{Range, State};
use crate::program::{FunctionId, Location};
use crate::summary::{Exit, Part, Summary};
use crate::types::TypeSet;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A caller follows up to this many ways of returning separately.
const MOST_EXITS: usize = 4;

impl Interpreter<'_> {
    pub(super) fn summary(&mut self, id: FunctionId, returned: Vec<Returned>) -> Summary {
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
            writes_escaped: self.writes_escaped,
            writes_unknown: self.writes_unknown,
            reshapes_escaped: self.reshapes_escaped,
            evaluates: self.evaluates,
            collects,
            moves_protect_stack: self.moves_protect_stack,
            is_interpreted: true,
            work: self.effort.fuel(&self.context.program.functions[id]) - self.fuel,
            is_balance_unknown: !self.is_balance_known,
            gave_up: std::mem::take(&mut self.ledger.gave_up),
            problem: None,
        }
    }

    /// The change in the protect stack with which callers should reckon, for each state.
    fn balances(&mut self, returned: &[Returned]) -> Vec<Option<i64>> {
        let depths: Vec<Range> = returned.iter().map(|exit| self.range(&exit.0, &exit.0.depth)).collect();
        let balanced: FxHashSet<Location> =
            returned.iter().zip(&depths).filter(|(_, depth)| depth.contains(0)).map(|(exit, _)| exit.1).collect();
        let mut balances = Vec::new();
        for ((state, location), depth) in returned.iter().zip(depths) {
            self.site = Site { register: RESULT, location: *location, ..self.site };
            // A state that may be infeasible is outweighed by one that returns balanced from the same place.
            let is_doubtful = state.may_be_infeasible && balanced.contains(location);
            let is_unbalanced = !depth.contains(0) && !is_doubtful;
            balances.push(if is_doubtful { Some(0) } else { depth.as_point() });
            self.is_balance_known &= depth.as_point() == Some(0) || is_unbalanced;
            self.raise(state, Event::Return { value: state.get(RESULT), imbalance: is_unbalanced.then_some(&depth) });
        }
        balances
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
