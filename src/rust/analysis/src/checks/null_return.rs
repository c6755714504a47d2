use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::api::Source;
use crate::domain::{ObjectId, Origin, Value};
use crate::engine::event::{Event, View};
use crate::finding::{Fix, Severity};
use crate::types::C_NULL;

pub const CHECK: Check = Check {
    name: "null-return",
    severity: Severity::Error,
    summary: "A C null pointer is returned to R or stored in an R object.",
    help: "R's `NULL` is an object, `R_NilValue`. R warns when a routine returns a null pointer, and crashes on one \
        inside a list.",
    faulty: "SEXP unless_empty(SEXP x) {
    if (length(x) == 0) return NULL;
    return x;
}",
    correct: "SEXP unless_empty(SEXP x) {
    if (length(x) == 0) return R_NilValue;
    return x;
}",
    run: Run::Paths(start::<NullReturn>),
};

#[derive(Default)]
struct NullReturn;

enum Null {
    Returned,
    StoredBy(Origin),
}

impl Detail for Null {}

impl PathCheck for NullReturn {
    type Detail = Null;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Null>) {
        let (object, detail, position) = match *event {
            Event::Store { object, by, position } => (Some(object), Null::StoredBy(by), position),
            Event::Return { value, .. } => (value.and_then(Value::object), Null::Returned, 0),
            _ => return,
        };
        match object.is_some_and(|id| at.state.object(id).kind.as_constant() == Some(C_NULL)) {
            true => verdicts.fault(
                at,
                Fault::new(at, object, detail),
                Evidence::one_path_if(at, !is_placeholder(at, object), position),
            ),
            false => verdicts.clean(at, position),
        }
    }

    fn applies(&mut self, fault: &Fault<Null>, routine: &Routine) -> bool {
        matches!(fault.detail, Null::StoredBy(_)) || routine.takes_objects()
    }

    fn goes_with(first: &Fault<Null>, fault: &Fault<Null>) -> bool {
        matches!((&first.detail, &fault.detail), (Null::Returned, Null::Returned))
            && first.subject.origins == fault.subject.origins
    }

    fn describe(same: &[&Fault<Null>], routine: &Routine) -> Text {
        let (fault, scope) = (same[0], routine.scope);
        let (message, note) = match fault.detail {
            Null::StoredBy(setter) => (format!("given to {}", routine.described(setter.kind)), "stored here"),
            Null::Returned => ("returned to R".to_owned(), "returns a null pointer"),
        };
        let edit = |fault: &&Fault<Null>| {
            let statement = scope.results.span(fault.location)?;
            scope.package.source(&statement)?.replace_returned(&statement, &["NULL", "nullptr", "0"], "R_NilValue")
        };
        let edits = same.iter().map(edit).collect::<Option<_>>().unwrap_or_default();
        Text {
            message: format!("a C null pointer is {message}"),
            steps: fault.steps(fault.made(), note),
            fix: Fix { edits, .."Use R_NilValue for R's NULL.".into() },
        }
    }
}

/// Whether the pointer is a variable's first value, in code that sets it for each type that it expects, or that skips
/// setting it only when some step has failed.
fn is_placeholder(at: &View, object: Option<ObjectId>) -> bool {
    let is_chosen_by_caller = at.ledger.trace.branches(at.state.trace).next().is_none_or(|last| last.tests_objects);
    let rows = at.function().callees().filter_map(|callee| at.context.rows[callee]);
    object.is_some_and(|id| at.variable_name(id).is_some())
        && (!is_chosen_by_caller || rows.filter(|row| matches!(row.result.source, Source::Test { .. })).count() > 1)
}
