//! The first and last values of the counters of the loops in progress.

use crate::domain::{Linear, State, Symbol};
use crate::graph::Counter;
use crate::program::{FunctionId, Instruction, Location, Operand, Operation, Register};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Counters {
    /// The first value of each loop's counter, by function and test.
    starts: FxHashMap<(FunctionId, Register), Option<Linear>>,
    counts: Vec<Count>,
    /// The value at which each search leaves its counter when it finds nothing, and the place of its test.
    ends: FxHashMap<Symbol, (Linear, Location)>,
}

struct Count {
    symbol: Symbol,
    function: FunctionId,
    looped: usize,
    extremes: Vec<Linear>,
}

impl Counters {
    /// The first and last values of a symbol that counts the rounds of a loop. Empty for any other.
    pub fn extremes(&self, symbol: Symbol) -> &[Linear] {
        self.counts.iter().find(|count| count.symbol == symbol).map_or(&[], |count| &count.extremes)
    }

    pub fn end_of_search(&self, symbol: Symbol) -> Option<&(Linear, Location)> {
        self.ends.get(&symbol)
    }

    /// Notes that a loop which may stop early is about to test its counter.
    pub(super) fn search(&mut self, function: FunctionId, counter: Counter, test: &Instruction, states: &[State]) {
        let Operation::Compare { left, right, .. } = test.operation else { return };
        // A loop's symbols may change their meaning from one pass to the next.
        self.ends.retain(|_, end| end.1 != test.location);
        for state in states {
            let number = |operand| match operand {
                Operand::Integer(constant) => Linear::checked(constant),
                _ => state.get(operand.register()?)?.number().cloned(),
            };
            let value = number(if counter.step > 0 { left } else { right });
            let Some((value, bound)) = value.zip(number(counter.bound)) else { continue };
            let has_moved = self.start(function, counter).is_some_and(|first| first.terms != value.terms);
            if let Some(symbol) = value.shifted(-value.constant).as_symbol().filter(|_| has_moved) {
                self.ends.insert(symbol, (bound.shifted(counter.last + counter.step - value.constant), test.location));
            }
        }
    }

    pub(super) fn enter_loop(&mut self, function: FunctionId, counter: Counter, states: &[State]) {
        let mut starts = states.iter().map(|state| state.get(counter.phi)?.number());
        let first = starts.next().flatten().filter(|first| starts.all(|other| other == Some(*first)));
        self.starts.insert((function, counter.test), first.cloned());
    }

    pub(super) fn start(&self, function: FunctionId, counter: Counter) -> Option<&Linear> {
        self.starts.get(&(function, counter.test))?.as_ref()
    }

    /// Notes that a loop tests its counter, which is now `value`, against `bound`.
    pub(super) fn count(
        &mut self,
        function: FunctionId,
        looped: usize,
        counter: Counter,
        value: &Linear,
        bound: &Linear,
    ) {
        let Some(symbol) = value.shifted(-value.constant).as_symbol().filter(|_| counter.runs_to_the_end) else {
            return;
        };
        let first = self.start(function, counter).cloned();
        // In its first round, a counter is still some other variable.
        if first.as_ref().is_some_and(|first| first.terms == value.terms) {
            return;
        }
        let extremes =
            first.into_iter().chain([bound.shifted(counter.last)]).map(|extreme| extreme.shifted(-value.constant));
        self.counts.retain(|count| count.symbol != symbol);
        self.counts.push(Count { symbol, function, looped, extremes: extremes.collect() });
    }

    /// Forgets the counters of the loops that `function` has left.
    pub(super) fn leave_loops(&mut self, function: FunctionId, is_inside: impl Fn(usize) -> bool) {
        self.counts.retain(|count| count.function != function || is_inside(count.looped));
    }
}
