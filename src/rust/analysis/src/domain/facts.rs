//! What one path has learnt about symbols.

use super::exclusions::Exclusions;
use super::linear::Terms;
use super::{Definition, Lattice, Linear, Range, Symbol, Symbols};
use smallvec::smallvec;
use std::rc::Rc;

/// Facts that no live value mentions are kept, up to this many, in case a test is repeated.
const MOST_SPARE: usize = 48;

#[derive(Clone, Debug, Default, PartialEq)]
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

    fn get(&self, terms: &[(Symbol, i32)]) -> Option<&Range> {
        self.ranges.binary_search_by(|fact| fact.0[..].cmp(terms)).ok().map(|at| &self.ranges[at].1)
    }

    fn set(&mut self, terms: Terms, range: Range) {
        let facts = Rc::make_mut(&mut self.ranges);
        match facts.binary_search_by(|fact| fact.0.cmp(&terms)) {
            Ok(at) => facts[at].1 = range,
            Err(at) => facts.insert(at, (terms, range)),
        }
    }

    pub fn restrict(&mut self, symbol: Symbol, range: Range) {
        self.set(smallvec![(symbol, 1)], range);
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
            sum.plus(&self.range_of_symbol(symbols, *symbol).affine(i64::from(*factor), 0))
        });
        if value.terms.len() < 2 {
            return sum;
        }
        let (terms, factor) = value.normal_terms();
        self.get(&terms).map(|known| sum.meet(&known.affine(factor, value.constant))).unwrap_or(sum)
    }

    fn range_of_symbol(&self, symbols: &Symbols, symbol: Symbol) -> Range {
        let known = self.get(&[(symbol, 1)]).unwrap_or(symbols.range(symbol));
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
        let mut joined = Vec::with_capacity(self.ranges.len());
        let (mut spare, anything) = (0, Range::all());
        let mut others = other.ranges.iter().rev().peekable();
        for (terms, range) in self.ranges.iter().rev() {
            if !terms.iter().all(|term| symbols.unknowns(term.0).iter().all(|unknown| alive(*unknown))) {
                continue;
            }
            let (is_basic, prior) = match terms[..] {
                [(symbol, _)] => {
                    let is_basic = matches!(symbols.definition(symbol), Definition::Unknown | Definition::Input(..));
                    (is_basic, symbols.range(symbol))
                }
                _ => (false, &anything),
            };
            if !is_basic && spare == MOST_SPARE {
                continue;
            }
            while others.next_if(|theirs| theirs.0[..] > terms[..]).is_some() {}
            let theirs = match others.next_if(|theirs| theirs.0[..] == terms[..]) {
                Some((_, theirs)) => theirs,
                None => &other.range(symbols, &Linear { terms: Terms::from_slice(terms), constant: 0 }),
            };
            let is_finite = prior.highest().is_some();
            let both = if widen && !is_finite { range.widen(theirs) } else { range.join(theirs) };
            if !prior.within(&both) {
                spare += usize::from(!is_basic);
                joined.push((Terms::from_slice(terms), both.meet(prior)));
            }
        }
        joined.reverse();
        Self { ranges: Rc::new(joined), exclusions: Exclusions::default() }
    }
}
