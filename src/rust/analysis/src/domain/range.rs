//! Sets of integers, as unions of intervals.

use super::Lattice;
use super::short::Short;
use crate::types::TypeSet;
use smallvec::SmallVec;

const BELOW_ALL: i64 = i64::MIN;
const ABOVE_ALL: i64 = i64::MAX;
/// Enough for any set of types. Beyond it, the gaps are forgotten.
const MOST_INTERVALS: usize = 16;

/// Sorted intervals with gaps between them. The extremes of `i64` stand for infinity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range(Short<(i64, i64)>);

type Intervals = SmallVec<[(i64, i64); MOST_INTERVALS]>;

impl Range {
    pub fn all() -> Self {
        Self::between(BELOW_ALL, ABOVE_ALL)
    }

    pub fn empty() -> Self {
        Self(Short::default())
    }

    pub fn between(low: i64, high: i64) -> Self {
        if low <= high { Self(Short::one((low, high))) } else { Self::empty() }
    }

    pub fn point(value: i64) -> Self {
        Self::between(value, value)
    }

    pub fn boolean() -> Self {
        Self::between(0, 1)
    }

    pub fn at_least(low: i64) -> Self {
        Self::between(low, ABOVE_ALL)
    }

    pub fn at_most(high: i64) -> Self {
        Self::between(BELOW_ALL, high)
    }

    /// Exactly these values, however many.
    pub fn of(values: impl IntoIterator<Item = i64>) -> Self {
        Self::merged(values.into_iter().map(|value| (value, value)))
    }

    fn merged(mut intervals: impl Iterator<Item = (i64, i64)>) -> Self {
        let Some(first) = intervals.next() else { return Self::empty() };
        let Some(second) = intervals.next() else { return Self(Short::one(first)) };
        let mut intervals: Intervals = [first, second].into_iter().chain(intervals).collect();
        intervals.sort_unstable();
        intervals.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(intervals[..].into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_point(&self) -> Option<i64> {
        self.lowest().filter(|low| Some(*low) == self.highest())
    }

    pub fn lowest(&self) -> Option<i64> {
        self.0.first().map(|first| first.0).filter(|low| *low != BELOW_ALL)
    }

    pub fn highest(&self) -> Option<i64> {
        self.0.last().map(|last| last.1).filter(|high| *high != ABOVE_ALL)
    }

    pub fn contains(&self, value: i64) -> bool {
        self.0.iter().any(|(low, high)| (*low..=*high).contains(&value))
    }

    /// The members, when there are no more than `limit`.
    pub fn values(&self, limit: i64) -> Option<impl Iterator<Item = i64> + '_> {
        let count = self.0.iter().map(|(low, high)| i128::from(*high) - i128::from(*low) + 1).sum::<i128>();
        (count <= i128::from(limit)).then(|| self.0.iter().flat_map(|(low, high)| *low..=*high))
    }

    pub fn types(&self) -> TypeSet {
        self.0.iter().fold(TypeSet::NONE, |set, (low, high)| set | TypeSet::between(*low, *high))
    }

    #[inline]
    pub fn meet(&self, other: &Self) -> Self {
        match (&self.0[..], &other.0[..]) {
            ([a], [b]) => Self::between(a.0.max(b.0), a.1.min(b.1)),
            (_, [(BELOW_ALL, ABOVE_ALL)]) => self.clone(),
            _ => self.meet_all(other),
        }
    }

    fn meet_all(&self, other: &Self) -> Self {
        let (mut ours, mut theirs, mut both) = (&self.0[..], &other.0[..], Intervals::new());
        while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs) {
            if a.0.max(b.0) <= a.1.min(b.1) {
                both.push((a.0.max(b.0), a.1.min(b.1)));
            }
            if a.1 < b.1 { ours = our_rest } else { theirs = their_rest }
        }
        Self(both[..].into())
    }

    pub fn complement(&self) -> Self {
        let mut gaps = Intervals::new();
        let mut start = Some(BELOW_ALL);
        for (low, high) in &self.0 {
            gaps.extend(start.filter(|start| start < low).map(|start| (start, low - 1)));
            start = high.checked_add(1);
        }
        gaps.extend(start.map(|start| (start, ABOVE_ALL)));
        Self(gaps[..].into())
    }

    fn ends(&self) -> Option<(i64, i64)> {
        Some((self.0.first()?.0, self.0.last()?.1))
    }

    fn hull(&self) -> Self {
        Self(self.ends().into_iter().collect())
    }

    /// `factor * x + shift` for each member `x`.
    pub fn affine(&self, factor: i64, shift: i64) -> Self {
        if (factor, shift) == (1, 0) || factor != 0 && self.0[..] == [(BELOW_ALL, ABOVE_ALL)] {
            return self.clone();
        }
        if let (1 | -1, [(low, high)]) = (factor, &self.0[..]) {
            let image = |x: i64| i128::from(shift) + if factor == 1 { wide(x) } else { -wide(x) };
            return Self(Short::one(narrow(image(*low), image(*high))));
        }
        let image = |x: i64| wide(x).saturating_mul(i128::from(factor)).saturating_add(i128::from(shift));
        match (factor.abs() > 1).then(|| self.values(2)).flatten() {
            Some(values) => Self::merged(values.map(|x| narrow(image(x), image(x)))),
            None => Self::merged(self.0.iter().map(|(low, high)| narrow(image(*low), image(*high)))),
        }
    }

    /// The `x` for which `factor * x` is a member.
    pub fn divided_by(&self, factor: i64) -> Self {
        let signed = self.affine(factor.signum(), 0);
        let size = factor.abs();
        if size == 1 {
            return signed;
        }
        let up = |x: i64| if x == BELOW_ALL { x } else { -(-x).div_euclid(size) };
        let down = |x: i64| if x == ABOVE_ALL { x } else { x.div_euclid(size) };
        Self::merged(signed.0.iter().map(|(low, high)| (up(*low), down(*high))).filter(|(a, b)| a <= b))
    }

    pub fn plus(&self, other: &Self) -> Self {
        match (self.as_point(), other.as_point(), self.ends().zip(other.ends())) {
            (Some(shift), ..) => other.affine(1, shift),
            (_, Some(shift), _) => self.affine(1, shift),
            (.., Some((a, b))) => Self(Short::one(narrow(wide(a.0) + wide(b.0), wide(a.1) + wide(b.1)))),
            _ => Self::empty(),
        }
    }

    /// A join that moves a growing bound to infinity, so that loops settle.
    pub fn widen(&self, next: &Self) -> Self {
        let joined = self.join(next);
        if joined == *self || joined.within(&Self::boolean()) {
            return joined;
        }
        let low = joined.lowest().filter(|low| Some(*low) == self.lowest());
        let high = joined.highest().filter(|high| Some(*high) == self.highest());
        Self::between(low.unwrap_or(BELOW_ALL), high.unwrap_or(ABOVE_ALL))
    }
}

/// Stretches infinity beyond the reach of any finite term.
fn wide(bound: i64) -> i128 {
    match bound {
        BELOW_ALL => -(1 << 100),
        ABOVE_ALL => 1 << 100,
        _ => i128::from(bound),
    }
}

/// The interval between two bounds, where one too large for `i64` becomes infinite.
fn narrow(a: i128, b: i128) -> (i64, i64) {
    const LARGE: i128 = 1 << 62;
    let (low, high) = (a.min(b), a.max(b));
    (
        if low < -LARGE { BELOW_ALL } else { low.min(LARGE) as i64 },
        if high > LARGE { ABOVE_ALL } else { high.max(-LARGE) as i64 },
    )
}

impl From<TypeSet> for Range {
    fn from(types: TypeSet) -> Self {
        let mut intervals = Intervals::new();
        for code in types.codes() {
            match intervals.last_mut() {
                Some(last) if last.1 + 1 == code => last.1 = code,
                _ => intervals.push((code, code)),
            }
        }
        Self(intervals[..].into())
    }
}

impl Lattice for Range {
    fn join(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }
        if other.0[..] == [(BELOW_ALL, ABOVE_ALL)] {
            return other.clone();
        }
        let union = Self::merged(self.0.iter().chain(&other.0).copied());
        if union.0.len() > MOST_INTERVALS { union.hull() } else { union }
    }

    fn within(&self, other: &Self) -> bool {
        self.0.iter().all(|a| other.0.iter().any(|b| b.0 <= a.0 && a.1 <= b.1))
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let bound =
            |value: i64| if [BELOW_ALL, ABOVE_ALL].contains(&value) { String::new() } else { value.to_string() };
        let intervals: Vec<String> =
            self.0.iter().map(|(low, high)| format!("{}..{}", bound(*low), bound(*high))).collect();
        out.write_str(&intervals.join("|"))
    }
}
