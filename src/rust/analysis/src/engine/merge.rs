//! Decides which states to keep apart.

use super::Interpreter;
use crate::domain::{LoopSymbols, MergeKey, State, Value, join, join_unlike};
use crate::graph::Counter;
use crate::program::{Kind, Phi, Register};
use smallvec::SmallVec;

/// How many new merge keys a loop may add to those that entered it.
const LOOP_VARIANTS: usize = 2;

impl Interpreter<'_> {
    /// Merges states that differ in nothing important, then in ever more important things until few are left.
    pub(super) fn merge(&mut self, states: Vec<State>) -> Vec<State> {
        self.merge_by(states, true)
    }

    /// Also merges states that differ only in constants.
    pub(super) fn merge_numbers(&mut self, states: Vec<State>) -> Vec<State> {
        self.merge_by(states, false)
    }

    fn merge_by(&mut self, states: Vec<State>, flags: bool) -> Vec<State> {
        let most = self.effort.states;
        if states.len() < 2 {
            return states;
        }
        let keys: SmallVec<[MergeKey; 16]> = states.iter().map(|state| state.merge_key(flags)).collect();
        // Where protection differs, any fact that a merge loses may be the one that explains why.
        let is_diverse = keys.iter().any(|key| key.likeness(&keys[0]) < MergeKey::SAME_PROTECTION);
        // States are large, so only their positions move.
        let mut left: SmallVec<[usize; 16]> = (0..states.len()).collect();
        let mut states: Vec<Option<State>> = states.into_iter().map(Some).collect();
        for compared in (0..=MergeKey::SAME).rev() {
            let mut surplus = if compared == MergeKey::SAME { usize::MAX } else { left.len().saturating_sub(most) };
            if surplus == 0 {
                break;
            }
            for at in std::mem::take(&mut left) {
                match left.iter().copied().find(|kept| surplus > 0 && keys[*kept].likeness(&keys[at]) >= compared) {
                    Some(kept) => {
                        surplus -= 1;
                        let [old, new] = [kept, at].map(|one| states[one].take().expect("it is left"));
                        let joined = states[kept].insert(self.join_by_keys(old, new, None, keys[kept] == keys[at]));
                        joined.may_be_infeasible |= is_diverse && keys[kept] != keys[at];
                    }
                    None => left.push(at),
                }
            }
        }
        states.retain(Option::is_some);
        states.into_iter().map(|state| state.expect("it is left")).collect()
    }

    pub(super) fn join(&mut self, old: State, new: State, symbols: Option<&mut LoopSymbols>) -> State {
        self.join_by_keys(old, new, symbols, true)
    }

    fn join_by_keys(&mut self, old: State, new: State, symbols: Option<&mut LoopSymbols>, are_alike: bool) -> State {
        self.fuel = self.fuel.saturating_sub(1 + old.size() / 4);
        (if are_alike { join } else { join_unlike })(&mut self.ledger, old, new, symbols)
    }

    /// Drops dead objects and facts once they have piled up.
    pub(super) fn tidy(&mut self, state: &mut State) {
        if state.is_untidy() {
            *state = self.join(state.clone(), std::mem::take(state), None);
        }
    }
}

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
}

impl LoopHead {
    pub(super) fn start(&mut self, interpreter: &Interpreter, states: Vec<State>) -> Vec<State> {
        self.begin_round(interpreter);
        self.most = states.len() + LOOP_VARIANTS.min(interpreter.effort.states - 1);
        let variant = |state: &State| Variant {
            key: state.merge_key(false),
            state: state.clone(),
            symbols: LoopSymbols::default(),
        };
        self.variants = states.iter().map(variant).collect();
        states
    }

    /// Whether the last round may have read an input before changing it. No state shows that.
    fn begin_round(&mut self, interpreter: &Interpreter) -> bool {
        let (trusted, changes) = (interpreter.inputs_trusted.get(), interpreter.input_changes());
        let is_outdated = trusted != self.inputs_trusted && changes != self.input_changes;
        (self.inputs_trusted, self.input_changes) = (trusted, changes);
        is_outdated
    }

    pub(super) fn after_some_rounds(
        interpreter: &mut Interpreter,
        states: Vec<State>,
        phis: &[Phi],
        counter: Option<Counter>,
    ) -> (Self, Vec<State>) {
        let mut head = Self::default();
        head.start(interpreter, states);
        for variant in &mut head.variants {
            let mut later = variant.state.clone();
            for phi in phis {
                let step = counter.filter(|counter| counter.phi == phi.result).map(|counter| counter.step);
                match (later.take(phi.result), step) {
                    // After one step, a counter from 0 would be widened only as far as a flag.
                    (Some(Value::Number(first)), Some(step)) => later.set(phi.result, first.shifted(2 * step).into()),
                    (Some(Value::Pointer(mut pointer)), _) => {
                        pointer.offset = None;
                        later.set(phi.result, Value::Pointer(pointer));
                    }
                    // A flag may bear on protection, so only a real round may change it.
                    (Some(value), _) if phi.kind != Kind::Float => later.set(phi.result, value),
                    _ => {}
                }
            }
            variant.state = interpreter.join(std::mem::take(&mut variant.state), later, Some(&mut variant.symbols));
        }
        let states = head.variants.iter().map(|variant| variant.state.clone()).collect();
        (head, states)
    }

    /// Takes in the states at the end of a round, and gives those that need another.
    pub(super) fn absorb(
        &mut self,
        interpreter: &mut Interpreter,
        states: Vec<State>,
        tallies: &[Register],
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
                self.variants.push(Variant { key, state, symbols: LoopSymbols::default() });
                continue;
            };
            let differs_in_protection = likeness(&self.variants[at]) < MergeKey::SAME_PROTECTION;
            let variant = &mut self.variants[at];
            tallies.clone_into(&mut variant.symbols.tallies);
            let mut joined =
                interpreter.join_by_keys(variant.state.clone(), state, Some(&mut variant.symbols), variant.key == key);
            joined.may_be_infeasible |= differs_in_protection;
            if joined != variant.state {
                variant.state = joined;
                changed.push(at);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed.into_iter().map(|at| self.variants[at].state.clone()).collect()
    }
}
