use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::mend::lift_arguments;
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::domain::{Origin, OriginKind};
use crate::engine::event::{Event, View, object_at};
use crate::finding::{Fix, Severity};
use crate::program::FunctionId;

pub const CHECK: Check = Check {
    name: "unprotected-arguments",
    severity: Severity::Error,
    summary: "One argument of a call may collect another.",
    help: "One argument makes an object, another allocates, and C may evaluate them in either order. `install()` \
        allocates, unless base R already has the symbol. Two arguments like `PROTECT(mkString(s))` count too, \
        since C may make both objects before it protects either.",
    faulty: "SEXP call_of(SEXP f) {
    return lang3(f, ScalarReal(1), ScalarReal(2));
}",
    correct: "SEXP call_of(SEXP f) {
    SEXP one = PROTECT(ScalarReal(1));
    SEXP call = lang3(f, one, ScalarReal(2));
    UNPROTECT(1);
    return call;
}",
    run: Run::Paths(start::<UnprotectedArguments>),
};

#[derive(Default)]
struct UnprotectedArguments;

struct Race {
    callee: FunctionId,
    collector: Origin,
    /// Of all the arguments that are at risk.
    positions: Vec<usize>,
}

impl Detail for Race {}

impl PathCheck for UnprotectedArguments {
    type Detail = Race;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Race>) {
        let Event::Call(call) = event else { return };
        for &(position, collector) in call.at_risk.iter().filter(|_| !at.ends_in_error) {
            let race =
                Race { callee: call.callee, collector, positions: call.at_risk.iter().map(|risk| risk.0).collect() };
            let fault = Fault::new(at, object_at(call.arguments, position), race);
            verdicts.fault(at, fault, Evidence::OnePath);
        }
    }

    fn goes_with(first: &Fault<Race>, fault: &Fault<Race>) -> bool {
        (first.detail.callee, first.detail.collector.kind) == (fault.detail.callee, fault.detail.collector.kind)
    }

    fn describe(same: &[&Fault<Race>], routine: &Routine) -> Text {
        let fault = same[0];
        let [call, other] = [OriginKind::Call(fault.detail.callee), fault.detail.collector.kind]
            .map(|origin| routine.described(origin));
        let calls: Vec<_> = same.iter().map(|fault| (fault.inner, &fault.detail.positions[..])).collect();
        let edits = lift_arguments(routine, fault.detail.callee, &calls).unwrap_or_default();
        Text {
            message: format!(
                "{} may be collected by {other} in another argument of {call}",
                routine.name(&fault.subject)
            ),
            steps: same
                .iter()
                .map(|fault| (fault.location, "C evaluates these arguments in any order".to_owned()))
                .collect(),
            fix: Fix { edits, .."Compute the arguments in separate statements, and PROTECT() each new object.".into() },
        }
    }
}
