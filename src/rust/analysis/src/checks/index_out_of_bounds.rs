use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Place, Verdicts, place};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::domain::{Linear, Range};
use crate::engine::event::{Event, View};
use crate::finding::Severity;
use crate::summary::Size;
use crate::types::TypeSet;
use rustc_hash::FxHashMap;

pub const CHECK: Check = Check {
    name: "index-out-of-bounds",
    severity: Severity::Error,
    summary: "An index is outside the length of its vector.",
    help: "The index is a constant, is written in terms of a length, or is the first or last value of a loop's counter.",
    faulty: "SEXP total(SEXP x) {
    double sum = 0;
    for (int i = 0; i <= LENGTH(x); i++) sum += REAL(x)[i];
    return ScalarReal(sum);
}",
    correct: "SEXP total(SEXP x) {
    double sum = 0;
    for (int i = 0; i < LENGTH(x); i++) sum += REAL(x)[i];
    return ScalarReal(sum);
}",
    run: Run::Paths(start::<IndexOutOfBounds>),
};

/// The two suspicions at one place. An index that fits refutes the first, and a change of length the second.
const ALWAYS_OUTSIDE: usize = 0;
const STEADY_LENGTH: usize = 1;

#[derive(Default)]
struct IndexOutOfBounds {
    /// The length that each indexed object had when first seen.
    lengths: FxHashMap<Place, Option<i64>>,
}

struct Overrun {
    index: Option<Size>,
    length: Option<Size>,
    is_negative: bool,
}

impl Detail for Overrun {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.is_beside(b)
    }
}

impl PathCheck for IndexOutOfBounds {
    type Detail = Overrun;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Overrun>) {
        let Event::Index(id, index) = *event else { return };
        let length = at.state.object(id).length.as_ref().filter(|_| at.types(id).within(TypeSet::VECTOR));
        let excess = |index: &Linear| index.minus(length?);
        let is_beyond = |index: &Linear| excess(index).and_then(|excess| excess.as_constant()) >= Some(0);
        let reached = at_extreme(at, index, |index| is_beyond(index) || index.as_constant().is_some_and(|at| at < 0));
        let is_plain = (reached.is_some() || is_beyond(index)) && !at.state.may_be_infeasible;
        // A length that is constant on only some paths is usually a count, on a path that counted too few.
        let constant = length.and_then(Linear::as_constant);
        if *self.lengths.entry(place(at, STEADY_LENGTH)).or_insert(constant) != constant {
            verdicts.clean(at, STEADY_LENGTH);
        }
        let index = reached.as_ref().unwrap_or(index);
        let is_negative = at.range(index).highest().is_some_and(|highest| highest < 0);
        if !is_negative && excess(index).is_none_or(|excess| at.range(&excess).lowest() < Some(0)) {
            return verdicts.clean(at, ALWAYS_OUTSIDE);
        }
        let overrun = Overrun { index: at.size(index), length: length.and_then(|length| at.size(length)), is_negative };
        let evidence = match (is_plain, constant) {
            (true, None) => Evidence::OnePath,
            (true, Some(_)) => Evidence::EveryPath(STEADY_LENGTH),
            (false, _) => Evidence::EveryPath(ALWAYS_OUTSIDE),
        };
        verdicts.fault(at, Fault::new(at, Some(id), overrun), evidence);
    }

    fn describe(same: &[&Fault<Overrun>], routine: &Routine) -> Text {
        let (fault, Overrun { index, length, is_negative }) = (same[0], &same[0].detail);
        let name = routine.name(&fault.subject);
        let index =
            index.as_ref().map_or("an index".to_owned(), |index| format!("index {}", routine.wording.size(index)));
        let limit = match (is_negative, length) {
            (true, _) => format!("before the start of {name}"),
            (_, Some(length)) => format!("past the end of {name}, whose length is {}", routine.wording.size(length)),
            _ => format!("past the end of {name}"),
        };
        Text {
            message: format!("{index} is {limit}"),
            steps: fault.steps(fault.made(), "indexed here"),
            fix: "Indices run from 0 to the length less one.".into(),
        }
    }
}

/// The index at the first or last value of a loop's counter, if it `is_outside` there and no test excludes that value.
fn at_extreme(at: &View, index: &Linear, is_outside: impl Fn(&Linear) -> bool) -> Option<Linear> {
    index.terms.iter().filter(|term| term.1 > 0).find_map(|(symbol, factor)| {
        at.counters.extremes(*symbol).iter().find_map(|extreme| {
            let distance = extreme.minus(&(*symbol).into())?;
            let index = index.plus_times(i64::from(*factor), &distance).filter(&is_outside)?;
            at.allows(&distance, &Range::point(0)).then_some(index)
        })
    })
}
