use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::mend::{Remedy, protect_value};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::api::Model;
use crate::domain::{ObjectId, Origin, OriginKind, Rooting};
use crate::engine::event::{Event, View};
use crate::entries::callers;
use crate::finding::{Cause, Fix, Severity};
use crate::program::{Kind, Location};
use crate::types::TypeSet;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub const CHECK: Check = Check {
    name: "unprotected-value",
    severity: Severity::Error,
    summary: "An object is used after a call that may have collected it.",
    help: "A pointer to its data counts as the object, and so does giving a new object to a function that does not \
        protect it, such as `eval()`. An object is safe while a protected one holds it. What only an error message \
        uses is not reported, nor a conversion of an argument to the type that the package's R code always passes.",
    faulty: "SEXP boxed(void) {
    SEXP out = allocVector(VECSXP, 1);
    SEXP item = ScalarReal(1);
    SET_VECTOR_ELT(out, 0, item);
    return out;
}",
    correct: "SEXP boxed(void) {
    SEXP out = PROTECT(allocVector(VECSXP, 1));
    SEXP item = ScalarReal(1);
    SET_VECTOR_ELT(out, 0, item);
    UNPROTECT(1);
    return out;
}",
    run: Run::Paths(start::<UnprotectedValue>),
};

#[derive(Default)]
struct UnprotectedValue;

struct LateUse {
    collector: Origin,
    /// In the same function as the collecting call.
    used: Location,
    /// The collecting call is the one that uses it.
    is_passed: bool,
    /// The types of a conversion, which gives an argument of such a type back as it is.
    converted_to: Option<TypeSet>,
}

impl Detail for LateUse {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.shares_origin(b) && a.subject.variable == b.subject.variable
    }

    fn is_helpers(own: &Fault<Self>, fault: &Fault<Self>) -> bool {
        own.shares_origin(fault)
    }
}

/// That a helper has R code raise an error, and so never returns, shows only in its name.
fn raises_through_r_code(call: Origin, routine: &Routine) -> bool {
    let (OriginKind::Call(id), results) = (call.kind, routine.scope.results) else { return false };
    let function = &results.program.functions[id];
    let mut words = function.source_name.split(|letter: char| !letter.is_alphabetic());
    function.result == Kind::Void
        && results.effects[id].evaluates
        && words.any(|word| ["stop", "abort"].contains(&word))
}

impl PathCheck for UnprotectedValue {
    type Detail = LateUse;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<LateUse>) {
        let Event::Use(id) = *event else { return };
        match at.state.object(id).rooting {
            Rooting::Collected(_) if at.ends_in_error => {}
            Rooting::Collected(collector) => {
                let used = at.outermost().location;
                let is_passed = collector.location == used && !at.is_at_terminator();
                let is_conversion =
                    |origin| at.context.row_of(origin).is_some_and(|row| row.model == Some(Model::Coerce));
                let converted_to = at.state.object(id).origins.iter().all(is_conversion).then(|| at.types(id));
                let fault = Fault::new(at, Some(id), LateUse { collector, used, is_passed, converted_to });
                let evidence = Evidence::one_path_if(at, true, variable_of(at, id));
                verdicts.fault(at, Fault { location: collector.location, ..fault }, evidence);
            }
            // Uses are too many to record them all.
            _ if at.state.may_be_infeasible || verdicts.has_suspects() => verdicts.clean(at, variable_of(at, id)),
            _ => {}
        }
    }

    fn applies(&mut self, fault: &Fault<LateUse>, routine: &Routine) -> bool {
        let scope = routine.scope;
        let is_never_converted = || {
            let (wanted, input) = (fault.detail.converted_to?, fault.subject.input.as_ref()?);
            let is_own = input.is_root() && routine.takes_objects() && !scope.results.calls.is_used(routine.id);
            let passed = callers(&scope.entries, scope.package).get(&routine.id)?.value(input.parameter)?;
            Some(is_own && wanted.count() == 1 && passed.types == wanted)
        };
        is_never_converted() != Some(true) && !raises_through_r_code(fault.detail.collector, routine)
    }

    fn cause(fault: &Fault<LateUse>, routine: &Routine) -> Option<Cause> {
        match protect_value(routine, &fault.subject, fault.detail.collector).0 {
            Remedy::ReleaseLater { released, .. } => Some(Cause::Place(released)),
            _ => None,
        }
    }

    fn describe(same: &[&Fault<LateUse>], routine: &Routine) -> Text {
        let (fault, LateUse { collector, used, is_passed, .. }) = (same[0], &same[0].detail);
        let (name, call, mut steps) = (routine.name(&fault.subject), routine.described(collector.kind), fault.made());
        let (remedy, edits) = protect_value(routine, &fault.subject, *collector);
        let advice = match remedy {
            Remedy::Wrap(made) => format!("Wrap line {} in PROTECT() and release it after its last use.", made.line),
            Remedy::ReleaseLater { protected, released } => {
                if steps.iter().all(|step| step.0.line != protected.line) {
                    steps.push((protected, "protected here".to_owned()));
                }
                steps.push((released, "released here".to_owned()));
                format!("Line {} releases it too soon. Release it after its last use.", released.line)
            }
            Remedy::Reprotect(made) => {
                format!("Use PROTECT_WITH_INDEX() before the loop, and REPROTECT() it on line {}.", made.line)
            }
            Remedy::Protect if collector.location.line == 0 => "PROTECT() it until after its last use.".to_owned(),
            Remedy::Protect => {
                format!("PROTECT() it before line {}, and release it after its last use.", collector.location.line)
            }
        };
        let message = if *is_passed {
            steps.push((*used, format!("{call} may collect it before using it")));
            steps.extend((fault.inner != *used).then(|| (fault.inner, "used here".to_owned())));
            format!("{name} is passed unprotected to {call}, which does not protect it")
        } else {
            steps.extend([(collector.location, "may collect it".to_owned()), (*used, "used here".to_owned())]);
            format!("{name} is not protected when {call} runs")
        };
        Text { message, steps, fix: Fix { advice, edits: edits.unwrap_or_default() } }
    }
}

/// Tells apart the objects that one instruction uses. Each assignment to a variable has a register of its own.
fn variable_of(at: &View, id: ObjectId) -> usize {
    FxBuildHasher.hash_one(at.variable_name(id)) as usize
}
