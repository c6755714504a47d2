//! Sees early that a run will use up its fuel, so that the next try need not wait for that.

use crate::graph::{Flow, Stop};

/// The loops that are in their first round, outermost first, each with the fuel that was left when it began.
#[derive(Default)]
pub(super) struct Forecast(Vec<(usize, usize)>);

impl Forecast {
    pub fn enter_loop(&mut self, id: usize, fuel: usize) {
        self.0.push((id, fuel));
    }

    pub fn move_to(&mut self, flow: &Flow, stop: Stop) {
        self.0.retain(|(id, _)| match stop {
            Stop::Block(block) => flow.contains(*id, block),
            Stop::Repeat(other) => other != *id && flow.contains(*id, flow.loops[other].head),
        });
    }

    /// Whether the fuel is too little for a second round of each, which costs no less than the first has so far.
    pub fn is_hopeless(&self, fuel: usize) -> bool {
        let owed = |inner: usize, (_, start): &(usize, usize)| inner.saturating_mul(2).saturating_add(start - fuel);
        self.0.iter().rev().fold(0, owed) > fuel
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outer_loop_repeats_both_rounds_of_an_inner_one() {
        assert!(!Forecast::default().is_hopeless(0));
        assert_eq!([50, 49].map(|fuel| Forecast(vec![(0, 100)]).is_hopeless(fuel)), [false, true]);
        assert_eq!([75, 74].map(|fuel| Forecast(vec![(0, 100), (1, 100)]).is_hopeless(fuel)), [false, true]);
    }
}
