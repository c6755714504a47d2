//! Joins numbers. Those that differ become new symbols, and those that differ in step share one: that is how
//! `depth == counter + 1` survives.

use super::join::Joiner;
use super::variables::{LoopSymbols, Variable, keep};
use super::{Definition, Lattice, Linear, Range};
use crate::access::Aspect;
use crate::types::UNINITIALISED;

impl Joiner<'_> {
    #[inline(always)]
    pub(super) fn common(&mut self, values: [&Option<Linear>; 2]) -> Option<Linear> {
        values[0].as_ref().filter(|value| values[0] == values[1] && self.keep(value)).cloned()
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, value: &Linear) -> bool {
        keep(self.ledger, self.loop_symbols.as_deref(), value)
    }

    /// Types and lengths are not `is_number`: they only share a symbol with an identical pair.
    #[inline(always)]
    pub(super) fn number(&mut self, values: [&Linear; 2], is_number: bool) -> Linear {
        if values[0] == values[1] && self.keep(values[0]) { values[0].clone() } else { self.varying(values, is_number) }
    }

    #[inline(never)]
    fn varying(&mut self, values: [&Linear; 2], is_number: bool) -> Linear {
        let is_tally =
            self.loop_symbols.as_ref().zip(self.holder).is_some_and(|(own, holder)| own.tallies.contains(&holder));
        let range_on = |side: usize| self.sides[side].facts.range(&self.ledger.symbols, values[side]);
        let (old, new) = (range_on(0), range_on(1));
        let codes = Range::between(0, UNINITIALISED);
        let are_codes = old.within(&codes) && new.within(&codes);
        if let Some(input) = (are_codes && self.loop_symbols.is_none()).then(|| self.same_type(values)).flatten() {
            return input;
        }
        let is_code = !is_number && are_codes;
        let range = if self.loop_symbols.is_some() && !is_code { old.widen(&new) } else { old.join(&new) };
        if let Some(same) = self.variables.iter_mut().find(|known| [&known.values[0], &known.values[1]] == values) {
            same.range = same.range.meet(&range);
            same.is_tally &= is_tally;
            return same.symbol.into();
        }
        if let Some(related) = is_number.then(|| self.in_step(values, is_tally)).flatten() {
            return related;
        }
        let symbols = &mut self.ledger.symbols;
        let symbol = match &mut self.loop_symbols {
            None => match range.as_point().and_then(Linear::checked) {
                Some(constant) => return constant,
                None => symbols.unknown_symbol(range.clone()),
            },
            Some(LoopSymbols { own, .. }) => {
                if own.len() == self.variables.len() {
                    own.push(symbols.unknown_symbol(Range::all()));
                }
                own[self.variables.len()]
            }
        };
        self.variables.push(Variable { symbol, values: values.map(Linear::clone), range, is_number, is_tally });
        symbol.into()
    }

    /// The type of an input that equals the value on each side, as after `switch (TYPEOF(x))`.
    fn same_type(&self, values: [&Linear; 2]) -> Option<Linear> {
        let symbols = &self.ledger.symbols;
        let types = self.sides[0].facts.iter().map(|fact| fact.0[0].0);
        let types = types.filter(|symbol| matches!(symbols.definition(*symbol), Definition::Input(_, Aspect::Type)));
        let is_equal = |side: usize, kind: &Linear| {
            let fixed = |value: &Linear| self.sides[side].facts.range(symbols, value).as_point();
            match values[side].as_constant() {
                Some(code) => fixed(kind) == Some(code),
                None => values[side].minus(kind).is_some_and(|rest| fixed(&rest) == Some(0)),
            }
        };
        types.map(Linear::from).find(|kind| is_equal(0, kind) && is_equal(1, kind))
    }

    /// `values` as a multiple of an earlier variable plus a part that both sides share.
    fn in_step(&mut self, values: [&Linear; 2], is_tally: bool) -> Option<Linear> {
        let change = values[1].minus(values[0])?;
        for at in 0..self.variables.len() {
            let known = &self.variables[at];
            let Some(step) = known.values[1].minus(&known.values[0]).filter(|_| known.is_number) else { continue };
            let factor = match (change.as_constant(), step.as_constant()) {
                (Some(change), Some(step)) if change != 0 && step != 0 && change % step == 0 => change / step,
                _ if change == step => 1,
                _ => continue,
            };
            let symbol = known.symbol.into();
            if let Some(shared) = values[0].plus_times(-factor, &known.values[0]).filter(|shared| self.keep(shared)) {
                self.variables[at].is_tally &= is_tally;
                return shared.plus_times(factor, &symbol);
            }
        }
        None
    }
}
