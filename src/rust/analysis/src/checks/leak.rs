use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::lost::{self, Lost};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::domain::Branch;
use crate::engine::event::{Event, View};
use crate::finding::{Cause, Severity};
use crate::program::{FunctionId, Location};
use crate::source::is_fortran;

pub const CHECK: Check = Check {
    name: "leak",
    severity: Severity::Warning,
    summary: "Memory or a file is lost when a function returns.",
    help: "Memory from `malloc()`, `R_Calloc()` or `new`, or a file from `fopen()`, is neither released, returned nor \
        stored. That includes the members of a struct that is freed. A path on which an allocation has failed does not \
        count.",
    faulty: "SEXP has_room(SEXP n) {
    double *work = R_Calloc(100, double);
    if (asInteger(n) > 100) return ScalarLogical(FALSE);
    R_Free(work);
    return ScalarLogical(TRUE);
}",
    correct: "SEXP has_room(SEXP n) {
    if (asInteger(n) > 100) return ScalarLogical(FALSE);
    double *work = R_Calloc(100, double);
    R_Free(work);
    return ScalarLogical(TRUE);
}",
    run: Run::Paths(start::<Leak>),
};

#[derive(Default)]
struct Leak;

struct Loss {
    lost: Lost,
    /// The last choice on the way to the return, if some other way releases it.
    turn: Option<Location>,
}

impl Detail for Loss {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.detail.lost.acquired == b.detail.lost.acquired
    }
}

impl PathCheck for Leak {
    type Detail = Loss;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Loss>) {
        let Event::Lose { resource, is_ever_released, is_conditional } = *event else { return };
        // Code often acquires and releases under one condition, which need not look the same both times.
        if at.state.may_be_infeasible || is_ever_released && is_conditional {
            return;
        }
        let is_after = |branch: &Branch| is_ever_released && branch.from > resource.acquired.received;
        let turn = at.ledger.trace.branches(at.state.trace).find(|branch| branch.depth == 0).filter(is_after);
        // The status that a helper leaves in memory most often says that it could not allocate.
        let allocates = |id: FunctionId| at.context.effects[id].allocates;
        if turn.is_some_and(|branch| branch.tests_memory) && at.function().callees().any(allocates) {
            return;
        }
        let loss = Loss { lost: Lost::new(at, resource), turn: turn.map(|branch| branch.from) };
        verdicts.fault(at, Fault::new(at, Some(resource.object), loss), Evidence::OnePath);
    }

    fn goes_with(first: &Fault<Loss>, fault: &Fault<Loss>) -> bool {
        first.location == fault.location || first.detail.lost.shares_variable(&fault.detail.lost)
    }

    /// The compiler frees Fortran's arrays, under flags that are not followed.
    fn applies(&mut self, fault: &Fault<Loss>, routine: &Routine) -> bool {
        !routine.scope.results.program.file_of(fault.location).is_some_and(is_fortran)
    }

    fn cause(fault: &Fault<Loss>, _: &Routine) -> Option<Cause> {
        Some(Cause::Place(fault.detail.lost.acquired.received))
    }

    fn describe(same: &[&Fault<Loss>], routine: &Routine) -> Text {
        let all: Vec<_> = same.iter().map(|fault| (*fault, &fault.detail.lost)).collect();
        let (subject, mut steps) = lost::describe(&all, routine);
        let turn = same[0].detail.turn.filter(|turn| turn.line != same[0].location.line);
        steps.extend(turn.map(|turn| (turn, "after this test".to_owned())));
        let fix = match all[0].1.acquired.is_file {
            true => "Close the file on every way out.",
            false => "Free the memory on every way out, or allocate with R_alloc(), which R reclaims.",
        };
        Text {
            message: format!("{subject} when the function returns here"),
            steps: same[0].steps(steps, "lost here"),
            fix: fix.into(),
        }
    }
}
