//! Decides which states to keep apart.

use super::Interpreter;
use crate::domain::{LoopSymbols, MergeKey, State, join, join_unlike};
use smallvec::SmallVec;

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

    pub(super) fn join_by_keys(
        &mut self,
        old: State,
        new: State,
        symbols: Option<&mut LoopSymbols>,
        are_alike: bool,
    ) -> State {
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
