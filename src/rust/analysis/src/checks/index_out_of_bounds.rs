use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Place, Verdicts, place};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::access::Aspect;
use crate::domain::{Definition, Linear, ObjectId, Range, Symbol, Terms};
use crate::engine::event::{Event, View};
use crate::finding::{Cause, Severity};
use crate::program::{Location, Operand, Operation};
use crate::summary::Size;
use crate::types::TypeSet;
use rustc_hash::FxHashMap;

pub const CHECK: Check = Check {
    name: "index-out-of-bounds",
    severity: Severity::Error,
    summary: "An index is outside the length of its vector.",
    help: "The index is a constant, is written in terms of a length, is the first or last value of a loop's counter, or is \
        where a search for a constant stops when it finds nothing. The first column of a new matrix is outside it if nothing rules out \
        that there are no columns.\n\n\
        Arrays on the stack, and memory from `R_alloc()`, `R_Calloc()` or `malloc()`, count as vectors in a function that \
        handles R objects.",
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
    case: Case,
}

/// When the index is outside.
#[derive(Clone, Copy)]
enum Case {
    Always,
    /// The loop with this test runs to its end.
    NotFound(Location),
    /// The length is a product, whose other factor is 0.
    Empty,
}

impl Detail for Overrun {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.is_beside(b)
    }
}

impl PathCheck for IndexOutOfBounds {
    type Detail = Overrun;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Overrun>) {
        match *event {
            Event::Index(id, index) => {
                let length = at.state.object(id).length.as_ref().filter(|_| at.types(id).within(TypeSet::VECTOR));
                self.judge(at, id, index, length, verdicts);
            }
            Event::Access { address, size, .. } if !address.interior => {
                let (id, is_memory) = (address.object, |id| !at.types(id).overlaps(TypeSet::OBJECT));
                let cells = |bytes: &Option<Linear>| bytes.as_ref()?.divided_by(size);
                let length = cells(&at.state.object(id).length).filter(|_| is_memory(id));
                // Code that is unrolled by hand guards each index with a count, which is seldom known.
                let is_trusted = |index: &Linear, length: &Linear| {
                    index.as_constant().zip(length.as_constant()).is_some_and(|(index, length)| index >= length)
                        && !has_computed_index(at)
                };
                match length.and_then(|length| Some((cells(&address.offset)?, length))) {
                    Some((index, length)) if is_trusted(&index, &length) => {}
                    Some((index, length)) => self.judge(at, id, &index, Some(&length), verdicts),
                    None => [ALWAYS_OUTSIDE, STEADY_LENGTH].into_iter().for_each(|which| verdicts.clean(at, which)),
                }
            }
            _ => {}
        }
    }

    fn cause(fault: &Fault<Overrun>, routine: &Routine) -> Option<Cause> {
        let Overrun { index, length, .. } = &fault.detail;
        Some(Cause::Name(format!("{} {:?} {index:?} {length:?}", routine.id, fault.subject.variable?)))
    }

    fn describe(same: &[&Fault<Overrun>], routine: &Routine) -> Text {
        let (fault, Overrun { index, length, is_negative, case }) = (same[0], &same[0].detail);
        let is_local = fault.subject.variable.is_none() && fault.made().is_empty() && fault.subject.input.is_none();
        let name = if is_local { "an array".to_owned() } else { routine.name(&fault.subject) };
        let index =
            index.as_ref().map_or("an index".to_owned(), |index| format!("index {}", routine.wording.size(index)));
        let limit = match (is_negative, length) {
            (true, _) => format!("before the start of {name}"),
            (_, Some(length)) => format!("past the end of {name}, whose length is {}", routine.wording.size(length)),
            _ => format!("past the end of {name}"),
        };
        let mut steps = fault.made();
        let (when, fix) = match case {
            Case::Always => ("", "Indices run from 0 to the length less one."),
            Case::NotFound(test) => {
                steps.push((*test, "this search may run to its end".to_owned()));
                (", when a search finds nothing", "Test whether the search found something before using its position.")
            }
            Case::Empty => (", when that is 0", "Return early, or skip this, when the result has no elements."),
        };
        Text {
            message: format!("{index} is {limit}{when}"),
            steps: fault.steps(steps, "indexed here"),
            fix: fix.into(),
        }
    }
}

impl IndexOutOfBounds {
    fn judge(
        &mut self,
        at: &View,
        id: ObjectId,
        index: &Linear,
        length: Option<&Linear>,
        verdicts: &mut Verdicts<Overrun>,
    ) {
        let excess = |index: &Linear| index.minus(length?);
        let is_beyond = |index: &Linear| excess(index).and_then(|excess| excess.as_constant()) >= Some(0);
        let is_outside = |index: &Linear| is_beyond(index) || index.as_constant().is_some_and(|at| at < 0);
        let reached = at_extreme(at, index, is_outside);
        let is_plain = (reached.is_some() || is_beyond(index)) && !at.state.may_be_infeasible && !walks_pointer(at);
        // A length that is constant on only some paths is usually a count, on a path that counted too few.
        let constant = length.and_then(Linear::as_constant);
        if *self.lengths.entry(place(at, STEADY_LENGTH)).or_insert(constant) != constant {
            verdicts.clean(at, STEADY_LENGTH);
        }
        let mut fault = |index: &Linear, case, evidence| {
            let is_negative = at.range(index).highest().is_some_and(|highest| highest < 0);
            let length = length.and_then(|length| at.size(length));
            let overrun = Overrun { index: at.size(index), length, is_negative, case };
            verdicts.fault(at, Fault::new(at, Some(id), overrun), evidence);
        };
        let plain = if constant.is_some() { Evidence::EveryPath(STEADY_LENGTH) } else { Evidence::OnePath };
        let index = reached.as_ref().unwrap_or(index);
        // A counter may have lost its lower bound in a merge, so a test that bounds it from above proves nothing.
        let is_negative = at.range(index).as_point().is_some_and(|point| point < 0);
        if is_negative || excess(index).is_some_and(|excess| at.range(&excess).lowest() >= Some(0)) {
            return fault(index, Case::Always, if is_plain { plain } else { Evidence::EveryPath(ALWAYS_OUTSIDE) });
        }
        // An algorithm's own arrays often hold a sentinel, at which a search is sure to stop.
        if let Some(length) = length.filter(|_| !at.state.may_be_infeasible && at.types(id).within(TypeSet::VECTOR)) {
            if let Some((index, test)) = after_search(at, index, is_outside) {
                fault(&index, Case::NotFound(test), plain);
            } else if is_in_missing_column(at, index, length) {
                fault(&0.into(), Case::Empty, plain);
            }
        }
        verdicts.clean(at, ALWAYS_OUTSIDE);
    }
}

/// `index` with `symbol` replaced by `value`, and the difference that is then 0.
fn replaced(index: &Linear, (symbol, factor): (Symbol, i32), value: &Linear) -> Option<(Linear, Linear)> {
    let distance = value.minus(&symbol.into())?;
    Some((index.plus_times(i64::from(factor), &distance)?, distance))
}

/// The index at the first and last values of each loop's counter, as `replaced` gives it.
fn extremes<'a>(at: &'a View, index: &'a Linear) -> impl Iterator<Item = (Linear, Linear)> + 'a {
    let rising = index.terms.iter().filter(|term| term.1 > 0);
    rising.flat_map(|term| at.counters.extremes(term.0).iter().filter_map(|extreme| replaced(index, *term, extreme)))
}

fn address_operand(at: &View) -> Option<Operand> {
    match at.instruction(at.site.register)?.operation {
        Operation::Load { address, .. } | Operation::Store { address, .. } => Some(address),
        _ => None,
    }
}

/// Whether the load or store that is running has an index that the source does not spell as a number.
fn has_computed_index(at: &View) -> bool {
    let address = address_operand(at).and_then(|address| at.instruction(address.register()?));
    address.is_some_and(|one| matches!(&one.operation, Operation::Offset { indices, .. } if !indices.is_empty()))
}

/// Whether the running load or store goes through a pointer that a loop moves, whose end is seldom known.
fn walks_pointer(at: &View) -> bool {
    address_operand(at).and_then(Operand::register).is_some_and(|register| at.is_phi(register))
}

fn may_be_zero(at: &View, number: &Linear) -> bool {
    at.allows(number, &Range::point(0))
}

/// The index at the first or last value of a loop's counter, if it `is_outside` there and no test excludes that value.
fn at_extreme(at: &View, index: &Linear, is_outside: impl Fn(&Linear) -> bool) -> Option<Linear> {
    extremes(at, index).find(|(index, distance)| is_outside(index) && may_vanish(at, distance)).map(|found| found.0)
}

/// Whether `distance` may be 0, also in the light of each known relation that shares a symbol with it.
fn may_vanish(at: &View, distance: &Linear) -> bool {
    let allows = |(terms, range): &(Terms, Range)| {
        let relation = Linear { terms: terms.clone(), constant: 0 };
        [1, -1].into_iter().filter_map(|sign| relation.plus_times(sign, distance)).all(|same| at.allows(&same, range))
    };
    may_be_zero(at, distance) && at.state.facts.iter().filter(|fact| fact.0.len() > 1).all(allows)
}

/// The index once a search has found nothing, if it `is_outside` then and no test excludes that.
fn after_search(at: &View, index: &Linear, is_outside: impl Fn(&Linear) -> bool) -> Option<(Linear, Location)> {
    let index_terms = &index.terms;
    extremes(at, index).chain([(index.clone(), 0.into())]).find_map(|(index, to_extreme)| {
        index.terms.iter().find_map(|term| {
            // The tests of a value that is no longer used may have been forgotten.
            let mut numbers = at.state.registers().iter().filter_map(|entry| entry.1.number());
            let (end, test) = at.counters.end_of_search(term.0)?;
            (index_terms.contains(term) || numbers.any(|number| number.symbols().any(|own| own == term.0)))
                .then_some(())?;
            let (index, to_end) = replaced(&index, *term, end)?;
            // A later loop may have no rounds then.
            let shared = to_extreme.terms.iter().find(|own| own.0 == term.0);
            let to_extreme =
                shared.map_or(Some(to_extreme.clone()), |own| Some(replaced(&to_extreme, *own, end)?.0))?;
            (is_outside(&index) && may_be_zero(at, &to_end) && may_be_zero(at, &to_extreme)).then_some((index, *test))
        })
    })
}

/// Whether a loop runs down the first column of a matrix that has as many columns as an argument, which may be none.
fn is_in_missing_column(at: &View, index: &Linear, length: &Linear) -> bool {
    let definition = |number: &Linear| Some(at.ledger.symbols.definition(number.as_symbol()?));
    let Some(Definition::Product(a, b)) = definition(length) else { return false };
    [(a, b), (b, a)].into_iter().any(|(rows, columns)| {
        matches!(definition(columns), Some(Definition::Input(_, Aspect::Columns)))
            && extremes(at, index).any(|(last, _)| last.shifted(1) == *rows)
            && may_be_zero(at, columns)
            && may_be_zero(at, length)
    })
}
