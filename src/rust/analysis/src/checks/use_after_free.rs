use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::api::{Contract, Source};
use crate::domain::{ObjectId, Origin, OriginKind};
use crate::engine::event::{Event, View};
use crate::finding::Severity;
use crate::program::Location;
use crate::types::TypeSet;

pub const CHECK: Check = Check {
    name: "use-after-free",
    severity: Severity::Error,
    summary: "Memory or a file is used after its release, or memory that R owns is freed.",
    help: "After `free()`, `R_Free()`, `realloc()`, `delete` or `fclose()`, the old pointer may be neither used nor \
        released again. R itself frees its objects and what `R_alloc()` gives. Each of these faults damages the heap.",
    faulty: "SEXP halved(SEXP x) {
    double *work = R_Calloc(1, double), *first = work;
    *first = asReal(x) / 2;
    R_Free(work);
    return ScalarReal(*first);
}",
    correct: "SEXP halved(SEXP x) {
    double *work = R_Calloc(1, double), *first = work;
    *first = asReal(x) / 2;
    double half = *first;
    R_Free(work);
    return ScalarReal(half);
}",
    run: Run::Paths(start::<UseAfterFree>),
};

#[derive(Default)]
struct UseAfterFree;

enum Misuse {
    Used { released: Location, is_second_release: bool },
    OwnedByR(Origin),
}

impl Detail for Misuse {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        match (&a.detail, &b.detail) {
            (Misuse::Used { released: ours, .. }, Misuse::Used { released: theirs, .. }) => ours == theirs,
            _ => a.inner == b.inner,
        }
    }
}

impl PathCheck for UseAfterFree {
    type Detail = Misuse;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Misuse>) {
        match *event {
            Event::Use(object) => {
                let Some(released) = at.state.object(object).released else { return };
                // A local stands in for a block that a flag says was never allocated.
                let is_local = at.state.object(object).origins.iter().any(|one| one.kind == OriginKind::Computed);
                let is_doubtful = at.state.may_be_infeasible || at.state.is_last_resort || is_local;
                // The caller of a helper may drop its result.
                let is_handed_on = at.is_at_terminator() && !at.callers.is_empty();
                if !is_doubtful && !is_handed_on && !at.types(object).within(TypeSet::NULL_POINTER) {
                    let misuse = Misuse::Used { released, is_second_release: is_at_release(at) };
                    verdicts.fault(at, Fault::new(at, Some(object), misuse), Evidence::OnePath);
                }
            }
            // A flag often says whether a pointer is R's or a copy, so every path must agree.
            Event::Release { object, by } if is_owned_by_r(at, object) => {
                verdicts.fault(at, Fault::new(at, Some(object), Misuse::OwnedByR(by)), Evidence::EveryPath(0));
            }
            Event::Release { .. } => verdicts.clean(at, 0),
            _ => {}
        }
    }

    fn goes_with(first: &Fault<Misuse>, fault: &Fault<Misuse>) -> bool {
        first.location == fault.location
    }

    fn describe(same: &[&Fault<Misuse>], routine: &Routine) -> Text {
        let (fault, name) = (same[0], routine.name(&same[0].subject));
        let after = |released, note| fault.steps(vec![(released, "released here".to_owned())], note);
        match fault.detail {
            Misuse::Used { released, is_second_release: true } => Text {
                message: format!("{name} is released twice"),
                steps: after(released, "released again here"),
                fix: "Release it once on each path, or set the pointer to NULL after the first release.".into(),
            },
            Misuse::Used { released, .. } => Text {
                message: format!("{name} is used after it is released"),
                steps: after(released, "used here"),
                fix: "Release it after its last use.".into(),
            },
            Misuse::OwnedByR(by) => Text {
                message: format!("{name} belongs to R, but is given to {}", routine.described(by.kind)),
                steps: fault.steps(fault.made(), "freed here"),
                fix: "Remove the call: R frees this memory itself.".into(),
            },
        }
    }
}

fn is_at_release(at: &View) -> bool {
    let callee = at.instruction(at.site.register).and_then(|one| one.as_call()?.callee.function());
    callee.and_then(|id| at.context.rows[id]).is_some_and(Contract::frees)
}

fn is_owned_by_r(at: &View, id: ObjectId) -> bool {
    let is_transient = |origin| at.context.row_of(origin).is_some_and(|row| row.result.source == Source::Memory);
    at.types(id).within(TypeSet::OBJECT) || at.state.object(id).origins.iter().all(is_transient)
}
