use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::domain::{Origin, OriginKind};
use crate::engine::event::{Event, View, object_at};
use crate::finding::Severity;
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
}

impl Detail for Race {}

impl PathCheck for UnprotectedArguments {
    type Detail = Race;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Race>) {
        let Event::Call(call) = event else { return };
        for &(position, collector) in call.at_risk {
            let fault = Fault::new(at, object_at(call.arguments, position), Race { callee: call.callee, collector });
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
        Text {
            message: format!(
                "{} may be collected by {other} in another argument of {call}",
                routine.name(&fault.subject)
            ),
            steps: same
                .iter()
                .map(|fault| (fault.location, "C evaluates these arguments in any order".to_owned()))
                .collect(),
            fix: "Compute the arguments in separate statements, and PROTECT() each new object.".into(),
        }
    }
}
