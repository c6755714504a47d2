//! Sums of products of the numbers that a routine is given.

use crate::program::BlockId;
use std::collections::BTreeMap;

const MOST_TERMS: usize = 12;
const MOST_FACTORS: usize = 6;

/// All but `Round` start with the position of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quantity {
    /// The integer at an index, from 0.
    Item(usize, i64),
    Length(usize),
    Rows(usize),
    Columns(usize),
    /// How many rounds the loop with this head has finished.
    Round(BlockId),
}

/// The multiple of each sorted product. Arithmetic gives `None` for what overflows or grows too long.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Polynomial(BTreeMap<Vec<Quantity>, i64>);

impl From<i64> for Polynomial {
    fn from(constant: i64) -> Self {
        Self((constant != 0).then_some((Vec::new(), constant)).into_iter().collect())
    }
}

impl Polynomial {
    pub fn of(quantity: Quantity) -> Self {
        Self([(vec![quantity], 1)].into())
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[Quantity], i64)> {
        self.0.iter().map(|(product, multiple)| (product.as_slice(), *multiple))
    }

    fn sum(terms: impl Iterator<Item = Option<(Vec<Quantity>, i64)>>) -> Option<Self> {
        let mut sum: BTreeMap<_, i64> = BTreeMap::new();
        for term in terms {
            let (mut product, multiple) = term.filter(|term| term.0.len() <= MOST_FACTORS)?;
            product.sort_unstable();
            let total = sum.entry(product).or_default();
            *total = total.checked_add(multiple).filter(|total| *total != i64::MIN)?;
        }
        sum.retain(|_, multiple| *multiple != 0);
        (sum.len() <= MOST_TERMS).then_some(Self(sum))
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::sum(self.terms().chain(other.terms()).map(|(product, multiple)| Some((product.to_vec(), multiple))))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let pairs = self.terms().flat_map(|a| other.terms().map(move |b| (a, b)));
        Self::sum(pairs.map(|(a, b)| Some(([a.0, b.0].concat(), a.1.checked_mul(b.1)?))))
    }

    pub fn scaled(&self, factor: i64) -> Option<Self> {
        self.times(&factor.into())
    }

    /// `None` unless each term divides exactly.
    pub fn divided_by(&self, divisor: i64) -> Option<Self> {
        let exactly = |multiple: i64| multiple.checked_div(divisor).filter(|_| multiple % divisor == 0);
        Self::sum(self.terms().map(|(product, multiple)| Some((product.to_vec(), exactly(multiple)?))))
    }

    /// With each quantity for which `value` has one replaced.
    pub fn substituted(&self, value: impl Fn(Quantity) -> Option<Self>) -> Option<Self> {
        self.terms().try_fold(Self::default(), |sum, (product, multiple)| {
            let mut factors = product.iter().map(|factor| value(*factor).unwrap_or_else(|| Self::of(*factor)));
            sum.plus(&factors.try_fold(Self::from(multiple), |product, factor| product.times(&factor))?)
        })
    }

    pub fn with(&self, quantity: Quantity, value: &Self) -> Option<Self> {
        self.substituted(|own| (own == quantity).then(|| value.clone()))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    pub fn has(&self, quantity: Quantity) -> bool {
        self.0.keys().any(|product| product.contains(&quantity))
    }

    pub fn has_rounds(&self) -> bool {
        self.0.keys().flatten().any(|quantity| matches!(quantity, Quantity::Round(_)))
    }

    pub fn falls_with(&self, quantity: Quantity) -> bool {
        self.terms().all(|(product, multiple)| multiple < 0 || !product.contains(&quantity))
    }
}
