//! The laws that every domain must obey, and each domain's agreement with the concrete values that it stands for.

use super::*;
use crate::program::Location;
use crate::types::TypeSet;
use fastrand::Rng;
use std::fmt::Debug;

const TRIALS: u64 = 2000;
/// Wider than the finite bounds of any random range.
const WINDOW: std::ops::RangeInclusive<i64> = -12..=12;

fn for_each_seed(check: impl Fn(&mut Rng)) {
    (0..TRIALS).for_each(|seed| check(&mut Rng::with_seed(seed)));
}

fn obeys_lattice_laws<T: Lattice + PartialEq + Debug>(random: impl Fn(&mut Rng) -> T) {
    for_each_seed(|rng| {
        let [a, b, c] = [(); 3].map(|()| random(rng));
        let both = a.join(&b);
        assert_eq!(a.join(&a), a, "idempotent");
        assert_eq!(both, b.join(&a), "commutative");
        assert_eq!(both.join(&c), a.join(&b.join(&c)), "associative");
        assert!(a.within(&a) && a.within(&both) && b.within(&both), "{both:?} covers {a:?} and {b:?}");
        assert_eq!(a.within(&b), both == b, "the order is that of the join: {a:?}, {b:?}");
        assert_eq!(a.within(&c) && b.within(&c), both.within(&c), "least: {a:?}, {b:?}, {c:?}");
    });
}

fn random_range(rng: &mut Rng) -> Range {
    let points = Range::of((0..rng.usize(..5)).map(|_| rng.i64(-8..=8)));
    points.join(&match rng.u8(..6) {
        0 => Range::at_least(rng.i64(-8..=8)),
        1 => Range::at_most(rng.i64(-8..=8)),
        2 | 3 => Range::between(rng.i64(-8..=8), rng.i64(-8..=8)),
        _ => Range::empty(),
    })
}

fn random_origin(rng: &mut Rng) -> Origin {
    Origin { location: Location { line: rng.u32(..4), ..Location::default() }, kind: OriginKind::Load }
}

fn members(range: &Range) -> impl Iterator<Item = i64> + '_ {
    WINDOW.filter(|value| range.contains(*value))
}

#[test]
fn every_domain_is_a_lattice() {
    obeys_lattice_laws(random_range);
    obeys_lattice_laws(|rng| TypeSet::of(&[rng.i64(0..4), rng.i64(13..16), rng.i64(13..16)]));
    obeys_lattice_laws(|rng| Origins::from(random_origin(rng)).join(&random_origin(rng).into()));
    obeys_lattice_laws(|rng| {
        [Rooting::Rooted, Rooting::Unrooted, Rooting::Collected(random_origin(rng))][rng.usize(..3)]
    });
}

#[test]
fn ranges_agree_with_sets() {
    for_each_seed(|rng| {
        let (a, b, factor, shift) = (random_range(rng), random_range(rng), rng.i64(-3..=3), rng.i64(-3..=3));
        for x in WINDOW {
            assert_eq!(a.join(&b).contains(x), a.contains(x) || b.contains(x));
            assert_eq!(a.meet(&b).contains(x), a.contains(x) && b.contains(x));
            assert_ne!(a.complement().contains(x), a.contains(x));
            assert!(factor == 0 || a.divided_by(factor).contains(x) == a.contains(factor * x), "{a:?} / {factor}");
        }
        let (image, sum) = (a.affine(factor, shift), a.plus(&b));
        for x in members(&a) {
            assert!(image.contains(factor * x + shift), "{factor} * {a:?} + {shift}");
            assert!(members(&b).all(|y| sum.contains(x + y)), "{a:?} + {b:?}");
        }
    });
}

#[test]
fn widening_covers_both_and_settles() {
    for_each_seed(|rng| {
        let (mut range, mut changes) = (random_range(rng), 0);
        for step in 0..30 {
            let next = random_range(rng).affine(1, step);
            let widened = range.widen(&next);
            assert!(range.within(&widened) && next.within(&widened));
            changes += usize::from(widened != range);
            range = widened;
        }
        assert!(changes <= 5);
    });
}

/// Symbols, each with the value that it has in one concrete run.
#[derive(Default)]
struct Run {
    symbols: Symbols,
    values: Vec<i64>,
}

impl Run {
    fn random(rng: &mut Rng) -> Self {
        let mut run = Self::default();
        for _ in 0..3 {
            run.symbols.unknown_symbol(Range::between(-4, 4));
            run.values.push(rng.i64(-4..=4));
        }
        let (a, b, wanted) = (run.linear(rng), run.linear(rng), random_range(rng));
        let table: Vec<(i64, i64)> = (-4..=4).map(|key| (key, rng.i64(0..3))).collect();
        let found = table[(run.values[0] + 4) as usize].1;
        run.define(Definition::Lookup(Symbol(0), table), Range::between(0, 2), found);
        run.define(Definition::Product(a.clone(), b.clone()), Range::all(), run.value(&a) * run.value(&b));
        let [a, b] = [(a, wanted), (b, Range::at_least(0))].map(|(value, wanted)| {
            let holds = wanted.contains(run.value(&value));
            run.define(Definition::Within(value, wanted), Range::boolean(), holds.into())
        });
        let b = b.negated_truth();
        run.define(Definition::Both(a.clone(), b.clone()), Range::boolean(), run.value(&a) * run.value(&b));
        run
    }

    fn define(&mut self, definition: Definition, range: Range, value: i64) -> Linear {
        let symbol = self.symbols.define(definition, range);
        if symbol == Symbol(self.values.len() as u32).into() {
            self.values.push(value);
        }
        symbol
    }

    fn linear(&self, rng: &mut Rng) -> Linear {
        (0..rng.usize(1..3)).fold(rng.i64(-2..=2).into(), |sum: Linear, _| {
            sum.plus_times(rng.i64(-2..=2), &Symbol(rng.u32(..self.values.len() as u32)).into()).unwrap()
        })
    }

    fn value(&self, linear: &Linear) -> i64 {
        let terms = linear.terms.iter().map(|(symbol, factor)| self.values[symbol.0 as usize] * i64::from(*factor));
        terms.sum::<i64>() + linear.constant
    }

    /// Facts that hold in this run, or with `error`, in some other.
    fn facts(&self, rng: &mut Rng, error: i64) -> Facts {
        let mut facts = Facts::default();
        for _ in 0..5 {
            let (linear, mut next) = (self.linear(rng), facts.clone());
            let wanted = random_range(rng).join(&Range::point(self.value(&linear) + error));
            match next.assume(&self.symbols, &linear, &wanted) {
                true => facts = next,
                false => assert_ne!(error, 0, "a true assumption was refused: {linear:?} in {wanted:?}"),
            }
        }
        facts
    }

    fn assert_allowed_by(&self, facts: &Facts, rng: &mut Rng) {
        for linear in (0..20).map(|_| self.linear(rng)) {
            assert!(facts.range(&self.symbols, &linear).contains(self.value(&linear)), "{linear:?} in {facts:?}");
            assert_eq!(self.value(&facts.simplify(&self.symbols, &linear)), self.value(&linear));
        }
    }
}

#[test]
fn linear_arithmetic_agrees_with_integers() {
    for_each_seed(|rng| {
        let run = Run::random(rng);
        let (a, b, factor) = (run.linear(rng), run.linear(rng), rng.i64(-3..=3));
        assert_eq!(run.value(&a.plus_times(factor, &b).unwrap()), run.value(&a) + factor * run.value(&b));
        assert_eq!(a.minus(&a), Some(0.into()));
        assert_eq!(a.times(factor).unwrap().divided_by(factor), (factor != 0).then(|| a.clone()));
        let (terms, factor) = a.normal_terms();
        assert_eq!(factor * run.value(&Linear { terms, constant: 0 }) + a.constant, run.value(&a));
    });
}

#[test]
fn facts_never_rule_out_the_run_that_taught_them() {
    for_each_seed(|rng| {
        let run = Run::random(rng);
        let (own, other) = (run.facts(rng, 0), run.facts(rng, 1));
        run.assert_allowed_by(&own, rng);
        for (a, b) in [(&own, &other), (&other, &own)] {
            let joined = a.join(b, &run.symbols, rng.bool(), |_| true);
            run.assert_allowed_by(&joined, rng);
        }
    });
}

/// Two numbers, then three pointers to vectors that may be the same, with constants throughout.
fn random_state(rng: &mut Rng) -> State {
    let mut state = State::default();
    state.push_frame();
    for _ in 0..3 {
        let mut object = Object::new(rng.i64(13..=16).into(), random_origin(rng));
        (object.length, object.rest, object.all_attributes) = (Some(rng.i64(0..3).into()), TypeSet::NONE, true);
        for key in [Key::Element(0.into()), Key::attribute("names")] {
            if rng.bool() {
                object.set_slot(key, rng.usize(..3).into());
            }
        }
        state.add(object);
    }
    (0..2).for_each(|register| state.set(register, Linear::from(rng.i64(-4..=4)).into()));
    (2..5).for_each(|register| state.set(register, rng.usize(..3).into()));
    state
}

fn assert_covers(symbols: &Symbols, joined: &State, side: &State) {
    let covers = |wide: &Linear, exact: &Linear| joined.facts.range(symbols, wide).contains(exact.constant);
    let number = |state: &State, register| state.get(register).unwrap().number().unwrap().clone();
    let [wide, exact] = [joined, side].map(|state| {
        let (a, b) = (number(state, 0), number(state, 1));
        [a.minus(&b).unwrap(), a, b]
    });
    assert!(wide.iter().zip(&exact).all(|(wide, exact)| covers(wide, exact)));

    let pairs: Vec<_> = (2..5).map(|at| [joined, side].map(|state| state.get(at).unwrap().object().unwrap())).collect();
    for [wide_id, exact_id] in &pairs {
        let (wide, exact) = (joined.object(*wide_id), side.object(*exact_id));
        assert!(covers(&wide.kind, &exact.kind));
        assert!(wide.length.iter().zip(&exact.length).all(|(wide, exact)| covers(wide, exact)));
        assert!(wide.slots.iter().all(|slot| exact.slot(&slot.0).is_some()));
        for (key, part) in &exact.slots {
            let types = side.types(symbols, part.object().unwrap());
            assert!(match (wide.slot(key), key) {
                (Some(kept), _) => types.within(joined.types(symbols, kept.object().unwrap())),
                (None, Key::Element(_)) => types.within(wide.rest),
                (None, _) => !wide.all_attributes,
            });
        }
        for [other_wide, other_exact] in &pairs {
            let may_be_same = other_wide == wide_id || joined.may_aliases(*wide_id).contains(other_wide);
            assert!(if other_exact == exact_id { may_be_same } else { other_wide != wide_id });
        }
    }
}

#[test]
fn a_join_of_states_covers_both() {
    for_each_seed(|rng| {
        let (sides, mut ledger) = ([random_state(rng), random_state(rng)], Ledger::default());
        let mut loop_symbols = rng.bool().then(LoopSymbols::default);
        let joined = join(&mut ledger, sides[0].clone(), sides[1].clone(), loop_symbols.as_mut());
        sides.iter().for_each(|side| assert_covers(&ledger.symbols, &joined, side));
    });
}
