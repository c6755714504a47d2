//! Linear expressions over symbols: every integer that the interpreter tracks is one.

use super::short::Short;
use smallvec::SmallVec;

/// Stands for one integer that is not known. `Symbols` says what is known about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

/// Symbols with their coefficients, sorted by symbol.
pub type Terms = Short<(Symbol, i32)>;

const MOST_TERMS: usize = 5;
/// Constants stay clear of the values that `Range` uses for infinity.
const LARGEST: i64 = 1 << 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    pub terms: Terms,
    pub constant: i64,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { terms: Terms::default(), constant }
    }
}

impl From<Symbol> for Linear {
    fn from(symbol: Symbol) -> Self {
        Self { terms: Terms::one((symbol, 1)), constant: 0 }
    }
}

impl Linear {
    pub fn checked(constant: i64) -> Option<Self> {
        (-LARGEST..=LARGEST).contains(&constant).then(|| constant.into())
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn as_symbol(&self) -> Option<Symbol> {
        if let ([(symbol, 1)], 0) = (&self.terms[..], self.constant) { Some(*symbol) } else { None }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.terms.iter().map(|term| term.0)
    }

    /// `self + factor * other`, or `None` when that is too large to track.
    pub fn plus_times(&self, factor: i64, other: &Self) -> Option<Self> {
        let Self { constant, .. } = Self::checked(self.constant.checked_add(other.constant.checked_mul(factor)?)?)?;
        if other.terms.is_empty() {
            return Some(Self { terms: self.terms.clone(), constant });
        }
        let mut terms = SmallVec::<[(Symbol, i32); 2 * MOST_TERMS]>::new();
        let mut ours = self.terms.iter().copied().peekable();
        for (symbol, coefficient) in &other.terms {
            while let Some(earlier) = ours.next_if(|term| term.0 < *symbol) {
                terms.push(earlier);
            }
            let added = i32::try_from(i64::from(*coefficient).checked_mul(factor)?).ok()?;
            match ours.next_if(|term| term.0 == *symbol).map_or(0, |term| term.1).checked_add(added)? {
                i32::MIN => return None,
                0 => {}
                sum => terms.push((*symbol, sum)),
            }
        }
        ours.for_each(|later| terms.push(later));
        (terms.len() <= MOST_TERMS).then(|| Self { terms: Terms::from(&terms[..]), constant })
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.plus_times(1, other)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_times(-1, other)
    }

    pub fn times(&self, factor: i64) -> Option<Self> {
        Self::default().plus_times(factor, self)
    }

    pub fn shifted(&self, by: i64) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant.saturating_add(by) }
    }

    /// The exact quotient, when every part is a multiple of `divisor`.
    pub fn divided_by(&self, divisor: i64) -> Option<Self> {
        let exact = |value: i64| (value.checked_rem(divisor)? == 0).then(|| value / divisor);
        let terms = self.terms.iter().map(|(symbol, factor)| Some((*symbol, exact(i64::from(*factor))? as i32)));
        Some(Self { terms: terms.collect::<Option<_>>()?, constant: exact(self.constant)? })
    }

    /// The opposite of a value that is 0 or 1.
    pub fn negated_truth(&self) -> Self {
        let terms = self.terms.iter().map(|(symbol, factor)| (*symbol, -factor)).collect();
        Self { terms, constant: 1 - self.constant }
    }

    /// The terms in the one form under which facts are filed, and the factor that gives them back.
    pub fn normal_terms(&self) -> (Terms, i64) {
        let Some((_, first)) = self.terms.first() else { return (Terms::default(), 1) };
        if *first == 1 {
            return (self.terms.clone(), 1);
        }
        let factor = if self.terms.iter().all(|term| term.1 % first == 0) { *first } else { first.signum() };
        (self.terms.iter().map(|(symbol, own)| (*symbol, own / factor)).collect(), i64::from(factor))
    }
}
