//! Decides for how long a loop whose tests have known answers is followed round by round.

use crate::domain::State;
use crate::graph::{Counter, Loop};
use crate::program::Operand;

const MOST_ROUNDS: i64 = 100;
/// Enough to fill in the dimensions of an array.
const MOST_NUMERIC_ROUNDS: i64 = 4;

pub(super) struct Unrolling {
    rounds_left: i64,
    /// Each state that enters a loop of known length leaves it in one round. If states leave a loop with no counter in
    /// more rounds than that, it ends on a flag that some unknown test has set.
    exits_left: Option<usize>,
    has_exit_this_round: bool,
}

impl Unrolling {
    /// `None` if the loop may be too long for one of the states that enter it.
    pub fn of(looped: &Loop, counter: Option<Counter>, states: &[State]) -> Option<Self> {
        let limit = if looped.is_numeric && counter.is_some() { MOST_NUMERIC_ROUNDS } else { MOST_ROUNDS };
        let may_be_short =
            |state| counter.and_then(|one| rounds(one, state)).map_or(limit == MOST_ROUNDS, |rounds| rounds <= limit);
        let exits_left = looped.counter.is_none().then_some(states.len());
        states.iter().all(may_be_short).then_some(Self {
            rounds_left: limit + 1,
            exits_left,
            has_exit_this_round: false,
        })
    }

    pub fn note_exit(&mut self) {
        self.has_exit_this_round = true;
    }

    /// Whether the next round is unrolled too.
    pub fn begin_round(&mut self) -> bool {
        if std::mem::take(&mut self.has_exit_this_round) {
            match &mut self.exits_left {
                Some(0) => return false,
                Some(left) => *left -= 1,
                None => {}
            }
        }
        self.rounds_left -= 1;
        self.rounds_left >= 0
    }
}

fn rounds(counter: Counter, state: &State) -> Option<i64> {
    let constant = |operand| match operand {
        Operand::Integer(constant) => Some(constant),
        _ => state.get(operand.register()?)?.number()?.as_constant(),
    };
    let (first, bound) = (constant(Operand::Register(counter.phi))?, constant(counter.bound)?);
    Some(bound.saturating_sub(first).saturating_mul(counter.step))
}
