//! Widens the states at a loop's head until they settle.

use super::Interpreter;
use super::trend::{LoopVariables, Trend};
use crate::domain::{LoopSymbols, MergeKey, State, Value};
use crate::graph::Counter;
use crate::program::{Kind, Phi};

/// How many new merge keys a loop may add to those that entered it.
const LOOP_VARIANTS: usize = 2;

/// The states that have reached a loop's head.
#[derive(Default)]
pub(super) struct LoopHead {
    variants: Vec<Variant>,
    most: usize,
    /// The interpreter's counts of these when the round began.
    inputs_trusted: usize,
    input_changes: usize,
}

struct Variant {
    key: MergeKey,
    state: State,
    symbols: LoopSymbols,
    /// Only in a loop that computes, and only for one variant of each key.
    trend: Option<Trend>,
}

impl Variant {
    fn new(key: MergeKey, state: State) -> Self {
        Self { key, state, symbols: LoopSymbols::default(), trend: None }
    }

    fn widen_to(&mut self, interpreter: &mut Interpreter, later: State) {
        self.state = interpreter.join(std::mem::take(&mut self.state), later, Some(&mut self.symbols));
    }
}

impl LoopHead {
    pub(super) fn start(&mut self, interpreter: &Interpreter, states: Vec<State>) -> Vec<State> {
        self.begin_round(interpreter);
        self.most = states.len() + LOOP_VARIANTS.min(interpreter.effort.states - 1);
        self.variants = states.iter().map(|state| Variant::new(state.merge_key(false), state.clone())).collect();
        states
    }

    /// Whether the last round may have read an input before changing it. No state shows that.
    fn begin_round(&mut self, interpreter: &Interpreter) -> bool {
        let (trusted, changes) = (interpreter.inputs_trusted.get(), interpreter.input_changes());
        let is_outdated = trusted != self.inputs_trusted && changes != self.input_changes;
        (self.inputs_trusted, self.input_changes) = (trusted, changes);
        is_outdated
    }

    /// Starting as if some rounds had run saves a pass over the body, at each level of a nest.
    pub(super) fn start_after_some_rounds(
        &mut self,
        interpreter: &mut Interpreter,
        states: Vec<State>,
        variables: LoopVariables,
        counter: Option<Counter>,
    ) -> Vec<State> {
        let mut last_visit = std::mem::take(&mut self.variants);
        self.start(interpreter, states);
        for at in 0..self.variants.len() {
            let key = self.variants[at].key;
            // Variants with one key are merged in the body, and the last of them takes in the result.
            let is_last = self.variants[at + 1..].iter().all(|other| other.key != key);
            let variant = &mut self.variants[at];
            variant.widen_to(interpreter, moved_on(variant.state.clone(), variables.phis, counter));
            if !is_last {
                continue;
            }
            let mut earlier = last_visit.iter_mut().filter(|other| other.key == key);
            let trend = earlier.find_map(|other| other.trend.take()).unwrap_or_default();
            if let Some(later) = trend.guess(&mut interpreter.ledger.symbols, &variant.state) {
                variables.tallies.clone_into(&mut variant.symbols.tallies);
                variant.widen_to(interpreter, later);
            }
            variant.trend = Some(trend);
        }
        self.variants.iter().map(|variant| variant.state.clone()).collect()
    }

    /// Takes in the states at the end of a round, and gives those that need another.
    pub(super) fn absorb(
        &mut self,
        interpreter: &mut Interpreter,
        states: Vec<State>,
        variables: LoopVariables,
    ) -> Vec<State> {
        let mut changed = if self.begin_round(interpreter) { (0..self.variants.len()).collect() } else { Vec::new() };
        for state in states {
            let key = state.merge_key(false);
            let likeness = |variant: &Variant| variant.key.likeness(&key);
            let best = self.variants.iter().map(likeness).max();
            let mut equals = (0..self.variants.len()).filter(|at| Some(likeness(&self.variants[*at])) == best);
            // Among equals, a state belongs with the variant whose flags it shares.
            let closest = match equals.clone().count() {
                1 => equals.next(),
                _ => equals.max_by_key(|at| self.variants[*at].state.agreement(&state)),
            };
            let is_full = self.variants.len() >= self.most;
            let Some(at) = closest.filter(|at| is_full || self.variants[*at].key == key) else {
                changed.push(self.variants.len());
                self.variants.push(Variant::new(key, state));
                continue;
            };
            let differs_in_protection = likeness(&self.variants[at]) < MergeKey::SAME_PROTECTION;
            let variant = &mut self.variants[at];
            variables.tallies.clone_into(&mut variant.symbols.tallies);
            let after = variant.trend.is_some().then(|| state.clone());
            let mut joined =
                interpreter.join_by_keys(variant.state.clone(), state, Some(&mut variant.symbols), variant.key == key);
            joined.may_be_infeasible |= differs_in_protection;
            if joined != variant.state {
                if let Some((trend, after)) = variant.trend.as_mut().zip(after) {
                    trend.note(&interpreter.ledger.symbols, &variant.state, &after, variables);
                }
                variant.state = joined;
                changed.push(at);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed.into_iter().map(|at| self.variants[at].state.clone()).collect()
    }
}

/// A guess at a state after some rounds, from the loop's head alone.
fn moved_on(mut state: State, phis: &[Phi], counter: Option<Counter>) -> State {
    for phi in phis {
        let step = counter.filter(|counter| counter.phi == phi.result).map(|counter| counter.step);
        match (state.take(phi.result), step) {
            // After one step, a counter from 0 would be widened only as far as a flag.
            (Some(Value::Number(first)), Some(step)) => state.set(phi.result, first.shifted(2 * step).into()),
            (Some(Value::Pointer(mut pointer)), _) => {
                pointer.offset = None;
                state.set(phi.result, Value::Pointer(pointer));
            }
            // A flag may bear on protection, so only a real round may change it.
            (Some(value), _) if phi.kind != Kind::Float => state.set(phi.result, value),
            _ => {}
        }
    }
    state
}
