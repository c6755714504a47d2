//! What one path has learnt about symbols.

use super::exclusions::Exclusions;
use super::linear::Terms;
use super::shared::{SPARE, with_room};
use super::{Definition, Lattice, Linear, Range, Symbol, Symbols};
use crate::access::Aspect;
use std::rc::Rc;

/// Facts that no live value mentions are kept, up to this many, in case a test is repeated.
const MOST_SPARE: usize = 48;
/// The same for facts on single items of inputs, of which a long function may test thousands.
const MOST_ITEMS: usize = 128;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The range of each sum of terms, sorted by terms.
    ranges: Rc<Vec<(Terms, Range)>>,
    pub(super) exclusions: Exclusions,
}

impl Facts {
    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(Terms, Range)> {
        self.ranges.iter()
    }

    /// The position of the first fact that starts with this symbol or a later one.
    #[inline]
    fn start_of(&self, symbol: Symbol) -> usize {
        self.ranges.partition_point(|fact| fact.0.first_or_default().0 < symbol)
    }

    fn find(&self, terms: &Terms) -> Result<usize, usize> {
        // Few facts share their first symbol.
        let start = self.start_of(terms[0].0);
        let at = start + self.ranges[start..].iter().take_while(|fact| fact.0 != *terms && fact.0 < *terms).count();
        if self.ranges.get(at).is_some_and(|fact| fact.0 == *terms) { Ok(at) } else { Err(at) }
    }

    fn get(&self, terms: &Terms) -> Option<&Range> {
        self.find(terms).ok().map(|at| &self.ranges[at].1)
    }

    fn set(&mut self, terms: Terms, range: Range) {
        match self.find(&terms) {
            Ok(at) => with_room(&mut self.ranges)[at].1 = range,
            Err(at) => with_room(&mut self.ranges).insert(at, (terms, range)),
        }
    }

    pub fn restrict(&mut self, symbol: Symbol, range: Range) {
        self.set(Terms::one((symbol, 1)), range);
    }

    pub fn range(&self, symbols: &Symbols, value: &Linear) -> Range {
        if let Some(symbol) = value.as_symbol() {
            return self.range_of_symbol(symbols, symbol);
        }
        if let Some(constant) = value.as_constant() {
            return Range::point(constant);
        }
        let parts = value.terms.iter();
        let sum = parts.fold(Range::point(value.constant), |sum, (symbol, factor)| {
            let own = self.range_of_symbol(symbols, *symbol);
            if *factor == 1 { sum.plus(&own) } else { sum.plus(&own.affine(i64::from(*factor), 0)) }
        });
        if value.terms.len() < 2 {
            return sum;
        }
        let (terms, factor) = value.normal_terms();
        self.get(&terms).map(|known| sum.meet(&known.affine(factor, value.constant))).unwrap_or(sum)
    }

    fn range_of_symbol(&self, symbols: &Symbols, symbol: Symbol) -> Range {
        let own = self.ranges.get(self.start_of(symbol)).filter(|fact| fact.0[..] == [(symbol, 1)]);
        let known = own.map_or_else(|| symbols.range(symbol), |fact| &fact.1);
        let derived = match symbols.definition(symbol) {
            Definition::Within(value, wanted) => match self.decide(symbols, value, wanted) {
                Some(answer) => Range::point(i64::from(answer)),
                None => return known.clone(),
            },
            Definition::Both(a, b) => {
                let (a, b) = (self.range(symbols, a), self.range(symbols, b));
                Range::between(i64::from(!a.contains(0) && !b.contains(0)), i64::from(a.contains(1) && b.contains(1)))
            }
            Definition::Lookup(key, table) => {
                let keys = self.range_of_symbol(symbols, *key);
                Range::of(table.iter().filter(|row| keys.contains(row.0)).map(|row| row.1))
            }
            Definition::Product(a, b) => match (self.range(symbols, a), self.range(symbols, b)) {
                (fixed, other) | (other, fixed) if fixed.as_point().is_some() => {
                    other.affine(fixed.as_point().unwrap_or(0), 0)
                }
                (a, b) if a.lowest() >= Some(0) && b.lowest() >= Some(0) => Range::at_least(0),
                _ => return known.clone(),
            },
            _ => return known.clone(),
        };
        known.meet(&derived)
    }

    /// Whether `value` lies in `wanted`, when that is certain either way.
    pub fn decide(&self, symbols: &Symbols, value: &Linear, wanted: &Range) -> Option<bool> {
        let range = self.range(symbols, value);
        if range.within(wanted) { Some(true) } else { range.meet(wanted).is_empty().then_some(false) }
    }

    /// `value`, with the symbols that have one possible value replaced by it.
    pub fn simplify(&self, symbols: &Symbols, value: &Linear) -> Linear {
        let mut simple = value.clone();
        for (symbol, factor) in &value.terms {
            let fixed = self.range_of_symbol(symbols, *symbol).as_point().and_then(Linear::checked);
            let change = fixed.and_then(|fixed| fixed.minus(&(*symbol).into()));
            simple = change.and_then(|change| simple.plus_times(i64::from(*factor), &change)).unwrap_or(simple);
        }
        simple
    }

    /// Learns that `value` lies in `wanted`. False if it cannot.
    pub fn assume(&mut self, symbols: &Symbols, value: &Linear, wanted: &Range) -> bool {
        let before = self.range(symbols, value);
        let after = before.meet(wanted);
        if after.is_empty() || after == before {
            return !after.is_empty();
        }
        let (terms, factor) = value.normal_terms();
        let range = after.affine(1, -value.constant).divided_by(factor);
        if range.is_empty() {
            return false;
        }
        self.set(terms.clone(), range.clone());
        let exclusions = self.exclusions.clone();
        if !exclusions
            .ruled_out(&terms, &range)
            .all(|(other, values)| self.assume(symbols, other, &values.complement()))
        {
            return false;
        }
        match terms[..] {
            [(symbol, _)] => self.assume_definition(symbols, symbol, &range),
            [a, b] => [(a, b), (b, a)].into_iter().all(|(own, other)| {
                let rest = self.range_of_symbol(symbols, other.0).affine(-i64::from(other.1), 0);
                self.assume(symbols, &own.0.into(), &range.plus(&rest).divided_by(i64::from(own.1)))
            }),
            _ => true,
        }
    }

    pub fn assume_truth(&mut self, symbols: &Symbols, condition: &Linear, holds: bool) -> bool {
        self.assume(symbols, condition, &Range::point(i64::from(holds)))
    }

    fn assume_definition(&mut self, symbols: &Symbols, symbol: Symbol, range: &Range) -> bool {
        match (symbols.definition(symbol), range.as_point()) {
            (Definition::Within(value, wanted), Some(1)) => self.assume(symbols, value, wanted),
            (Definition::Within(value, wanted), Some(0)) => self.assume(symbols, value, &wanted.complement()),
            (Definition::Both(a, b), Some(1)) => {
                self.assume_truth(symbols, a, true) && self.assume_truth(symbols, b, true)
            }
            (Definition::Both(a, b), Some(0)) => [(a, b), (b, a)]
                .into_iter()
                .all(|(own, other)| self.range(symbols, other).contains(0) || self.assume_truth(symbols, own, false)),
            (Definition::Lookup(key, table), _) => {
                let keys = Range::of(table.iter().filter(|row| range.contains(row.1)).map(|row| row.0));
                self.assume(symbols, &(*key).into(), &keys)
            }
            _ => true,
        }
    }

    /// Splits the latest fact of the form "not both" about inputs, such as that `isInteger()` failed, into its two cases.
    pub fn cases(&self, symbols: &Symbols) -> Vec<Self> {
        let is_open = |value: &Linear| self.range(symbols, value).contains(1);
        let either = self.iter().rev().find_map(|(terms, range)| match symbols.definition(terms[0].0) {
            Definition::Both(a, b)
                if terms.len() == 1 && !range.contains(1) && symbols.unknowns(terms[0].0).is_empty() =>
            {
                (is_open(a) && is_open(b)).then_some([a, b])
            }
            _ => None,
        });
        let case = |failed: &Linear| {
            let mut facts = self.clone();
            facts.assume_truth(symbols, failed, false).then_some(facts)
        };
        either.map_or_else(|| vec![self.clone()], |either| either.into_iter().filter_map(case).collect())
    }

    /// What holds on both paths, about the sums whose unknowns are all `alive`.
    pub fn join(&self, other: &Self, symbols: &Symbols, widen: bool, alive: impl Fn(Symbol) -> bool) -> Self {
        let mut joined = Vec::with_capacity(self.ranges.len() + SPARE);
        let (mut spare, mut items, anything) = (0, 0, Range::all());
        let mut others = other.ranges.iter().rev().peekable();
        for (terms, range) in self.ranges.iter().rev() {
            if !terms.iter().all(|term| alive(term.0) || symbols.unknowns(term.0).iter().all(|unknown| alive(*unknown)))
            {
                continue;
            }
            let (definition, prior) = match terms[..] {
                [(symbol, _)] => (Some(symbols.definition(symbol)), symbols.range(symbol)),
                _ => (None, &anything),
            };
            let is_basic = matches!(definition, Some(Definition::Unknown | Definition::Input(..)));
            let is_item = matches!(definition, Some(Definition::Input(_, Aspect::Item(_))));
            if !is_basic && spare == MOST_SPARE || is_item && items == MOST_ITEMS {
                continue;
            }
            while others.next_if(|theirs| theirs.0 != *terms && theirs.0 > *terms).is_some() {}
            let theirs = match others.next_if(|theirs| theirs.0 == *terms) {
                Some((_, theirs)) => theirs,
                None => &other.range(symbols, &Linear { terms: terms.clone(), constant: 0 }),
            };
            let both = match range == theirs {
                true => range,
                false if widen && prior.highest().is_none() => &range.widen(theirs),
                false => &range.join(theirs),
            };
            if !prior.within(both) {
                spare += usize::from(!is_basic);
                items += usize::from(is_item);
                joined.push((terms.clone(), both.meet(prior)));
            }
        }
        joined.reverse();
        Self { ranges: Rc::new(joined), exclusions: Exclusions::default() }
    }
}
