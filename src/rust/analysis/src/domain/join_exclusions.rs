//! Finds the exclusions of a merged state.

use super::exclusions::{Exclusion, Exclusions};
use super::join::Joiner;
use super::{Definition, Facts, Linear, Range, Symbol};
use crate::access::Aspect;

/// Of what each side knew alone, this many tests and this many variables are paired with the other side's.
const MOST_TESTS: usize = 2;
const MOST_VARIABLES: usize = 3;

impl Joiner<'_> {
    pub(super) fn exclusions(&self, joined: &Facts) -> Exclusions {
        let mut all = self.surviving_exclusions();
        // A loop settles only if its exclusions never grow.
        if self.loop_symbols.is_none() {
            let ours = self.lost_facts(0, joined);
            let theirs = if ours.is_empty() { Vec::new() } else { self.lost_facts(1, joined) };
            let pairs = ours.iter().flat_map(|a| theirs.iter().filter(|b| a.0 != b.0).map(|b| [a.clone(), b.clone()]));
            all.extend(pairs.rev());
        }
        all.into()
    }

    /// The exclusions of either side that hold on the other too, in terms of the joined state's symbols.
    fn surviving_exclusions(&self) -> Vec<Exclusion> {
        let mut kept: Vec<Exclusion> = Vec::new();
        let is_loop = self.loop_symbols.is_some();
        for side in if is_loop { 0..1 } else { 0..2 } {
            let other = &self.sides[1 - side].facts;
            // The value in the joined state, and on the other side.
            let successor = |value: &Linear| {
                if value.symbols().all(|symbol| self.is_alive(symbol)) {
                    return Some((value.clone(), value.clone()));
                }
                let variable = self.variables.iter().find(|one| !is_loop && one.values[side] == *value)?;
                Some((variable.symbol.into(), variable.values[1 - side].clone()))
            };
            for own in self.sides[side].facts.exclusions.iter() {
                let Some((a, b)) = successor(&own[0].0).zip(successor(&own[1].0)) else { continue };
                let is_outside = |value, range| other.range(&self.ledger.symbols, value).meet(range).is_empty();
                let joined = [(a.0, own[0].1.clone()), (b.0, own[1].1.clone())];
                let is_shared = || joined == *own && other.exclusions.iter().any(|theirs| theirs == own);
                if !kept.contains(&joined)
                    && (is_shared() || is_outside(&a.1, &own[0].1) || is_outside(&b.1, &own[1].1))
                {
                    kept.push(joined);
                }
            }
        }
        kept
    }

    /// Some values, each with the range that the joined state allows it and one side does not.
    fn lost_facts(&self, side: usize, joined: &Facts) -> Vec<(Linear, Range)> {
        let (symbols, facts) = (&self.ledger.symbols, &self.sides[side].facts);
        let is_basic = |symbol| match symbols.definition(symbol) {
            Definition::Input(_, aspect) => *aspect != Aspect::LengthNeeded,
            definition => *definition == Definition::Unknown && self.ledger.alive.contains(symbol),
        };
        let lost = |value: Linear, own: &Range| {
            let both = joined.range(symbols, &value);
            (both != *own).then(|| (value, both.meet(&own.complement()))).filter(|lost| !lost.1.is_empty())
        };
        // Most facts come through unchanged.
        let mut kept = joined.iter().rev().peekable();
        let changed = facts.iter().rev().filter(|fact| {
            while kept.next_if(|other| other.0 != fact.0 && other.0 > fact.0).is_some() {}
            kept.next_if_eq(fact).is_none()
        });
        let tests = changed.filter(|fact| fact.0.iter().all(|term| is_basic(term.0)));
        let tests = tests.filter_map(|(terms, range)| lost(Linear { terms: terms.clone(), constant: 0 }, range));
        let variables =
            self.variables.iter().filter_map(|one| lost(one.symbol.into(), &facts.range(symbols, &one.values[side])));
        tests.take(MOST_TESTS).chain(variables.take(MOST_VARIABLES)).collect()
    }

    fn is_alive(&self, symbol: Symbol) -> bool {
        self.ledger.symbols.unknowns(symbol).iter().all(|unknown| self.ledger.alive.contains(*unknown))
    }
}
