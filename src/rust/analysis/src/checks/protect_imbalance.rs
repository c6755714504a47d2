use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::mend::balance;
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::engine::event::{Event, View};
use crate::finding::{Fix, Severity};
use crate::program::{FunctionId, Location};
use crate::wording::{called, count_of};
use rustc_hash::FxHashSet;

pub const CHECK: Check = Check {
    name: "protect-imbalance",
    severity: Severity::Error,
    summary: "A routine returns with the protect stack deeper or shallower than it found it.",
    help: "R warns of a stack imbalance, and objects are then kept for ever or lost too soon. This counts for a routine \
        that R calls or can find by name, or that is called through a pointer. \
        A helper may leave objects for its caller to release.",
    faulty: "SEXP zeros(SEXP n) {
    SEXP out = PROTECT(allocVector(REALSXP, asInteger(n)));
    if (LENGTH(out) == 0) return out;
    Memzero(REAL(out), LENGTH(out));
    UNPROTECT(1);
    return out;
}",
    correct: "SEXP zeros(SEXP n) {
    SEXP out = PROTECT(allocVector(REALSXP, asInteger(n)));
    if (LENGTH(out) > 0) Memzero(REAL(out), LENGTH(out));
    UNPROTECT(1);
    return out;
}",
    run: Run::Paths(start::<ProtectImbalance>),
};

#[derive(Default)]
struct ProtectImbalance {
    /// The helpers whose imbalance has been reported in a routine that only passes it on.
    blamed: FxHashSet<FunctionId>,
}

#[derive(PartialEq)]
struct Imbalance {
    /// `None` when only its sign is known.
    change: Option<i64>,
    is_deeper: bool,
    held: Vec<Location>,
}

impl Detail for Imbalance {}

impl PathCheck for ProtectImbalance {
    type Detail = Imbalance;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Imbalance>) {
        let Event::Return { imbalance: Some(depth), .. } = event else { return };
        let held = at.state.stack.iter().map(|entry| entry.location).collect();
        let imbalance = Imbalance { change: depth.as_point(), is_deeper: depth.lowest() > Some(0), held };
        verdicts.fault(at, Fault::new(at, None, imbalance), Evidence::OnePath);
    }

    fn applies(&mut self, _: &Fault<Imbalance>, routine: &Routine) -> bool {
        must_balance(routine) && shared_cause(routine).is_none_or(|helper| self.blamed.insert(helper))
    }

    fn goes_with(first: &Fault<Imbalance>, fault: &Fault<Imbalance>) -> bool {
        first.detail == fault.detail
    }

    fn gap(routine: &Routine) -> Option<&'static str> {
        let is_unknown = routine.scope.results.summaries[routine.id].is_balance_unknown;
        (is_unknown && must_balance(routine)).then_some("the depth of the protect stack could not be followed")
    }

    fn describe(same: &[&Fault<Imbalance>], routine: &Routine) -> Text {
        let Imbalance { change, is_deeper, held } = &same[0].detail;
        let count = change.map_or("some objects".to_owned(), |change| count_of(change.abs(), "object"));
        let held = held.iter().map(|location| (*location, "protected here".to_owned()));
        let returns = same.iter().map(|fault| (fault.location, "returns here".to_owned()));
        let name = &routine.function.source_name;
        let advice = match (is_deeper, change) {
            (true, Some(change)) => format!("Release {change} more with UNPROTECT() on this path."),
            (true, None) => "Release each PROTECT() on this path.".to_owned(),
            (false, _) => "Lower the count in UNPROTECT() on this path, or add the missing PROTECT().".to_owned(),
        };
        let places: Vec<Location> = same.iter().map(|fault| fault.location).collect();
        let edits = balance(routine, &places, change.unwrap_or(if *is_deeper { 1 } else { -1 }));
        Text {
            message: match is_deeper {
                true => format!("{name}() returns with {count} still protected"),
                false => format!("{name}() releases {count} more than it protected"),
            },
            steps: held.chain(uneven_helpers(routine)).chain(returns).collect(),
            fix: Fix { advice, edits: edits.unwrap_or_default() },
        }
    }
}

/// A function that is called through a pointer can pass no balance to its caller.
fn must_balance(routine: &Routine) -> bool {
    let results = routine.scope.results;
    routine.entry.is_some() || results.calls.is_callback(routine.id) || results.may_be_found_by_name(routine.id)
}

/// The helper that unbalances a routine which never touches the protect stack itself. Mending it mends every such
/// routine.
fn shared_cause(routine: &Routine) -> Option<FunctionId> {
    let (functions, summaries) = (&routine.scope.results.program.functions, &routine.scope.results.summaries);
    let is_unbalanced = |callee: &FunctionId| summaries[*callee].exits.iter().any(|exit| exit.balance != Some(0));
    let next =
        |id: &FunctionId| functions[*id].callees().find(is_unbalanced).filter(|_| !summaries[*id].moves_protect_stack);
    std::iter::successors(Some(routine.id), next).take(functions.len()).skip(1).last()
}

/// The returns at which the routine's helpers leave the stack otherwise than at their others.
fn uneven_helpers(routine: &Routine) -> Vec<(Location, String)> {
    let results = routine.scope.results;
    let unbalanced = |callee: FunctionId| {
        let exits = &results.summaries[callee].exits;
        let is_uneven = exits.iter().any(|exit| exit.balance == Some(0));
        let returns =
            exits.iter().filter(move |exit| is_uneven && exit.balance != Some(0)).flat_map(|exit| &exit.returns);
        returns.map(move |location| (*location, format!("{} is not balanced here", called(&results.program, callee))))
    };
    routine.function.callees().flat_map(unbalanced).take(3).collect()
}
