use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::access::{Access, AccessPath};
use crate::engine::event::{Event, View};
use crate::finding::Severity;
use crate::program::FunctionId;
use rustc_hash::FxHashSet;

pub const CHECK: Check = Check {
    name: "mutated-argument",
    severity: Severity::Warning,
    summary: "The caller's object is changed in place.",
    help: "A `.Call` or `.External` routine writes into an argument, and has neither copied it nor asked whether it is \
        shared. Every R variable that shares the object then changes. `coerceVector()` is no copy when the type already \
        matches. Environments and external pointers are exempt, and so is a write in a large helper that takes an \
        integer flag and asks about sharing on some path.",
    faulty: "SEXP first_to_one(SEXP x) {
    x = coerceVector(x, REALSXP);
    REAL(x)[0] = 1;
    return x;
}",
    correct: "SEXP first_to_one(SEXP x) {
    x = isReal(x) ? duplicate(x) : coerceVector(x, REALSXP);
    REAL(x)[0] = 1;
    return x;
}",
    run: Run::Paths(start::<MutatedArgument>),
};

#[derive(Default)]
struct MutatedArgument {
    reported: FxHashSet<(FunctionId, AccessPath)>,
}

struct Mutation {
    input: AccessPath,
    /// It is the result of a conversion, which may be the input itself.
    is_converted: bool,
}

impl Detail for Mutation {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.detail.input == b.detail.input
    }

    /// A helper may change its arguments: the fault is that of the routine which lends it R's.
    fn is_helpers(_: &Fault<Self>, _: &Fault<Self>) -> bool {
        false
    }
}

impl PathCheck for MutatedArgument {
    type Detail = Mutation;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Mutation>) {
        let Event::Write { object, unasked } = *event else { return };
        for input in unasked.iter().cloned() {
            let is_converted = at.state.object(object).alias_set.is_some() && !at.state.object(object).exact;
            verdicts.fault(at, Fault::new(at, Some(object), Mutation { input, is_converted }), Evidence::OnePath);
        }
    }

    fn applies(&mut self, fault: &Fault<Mutation>, routine: &Routine) -> bool {
        let argument = argument_of(&fault.detail.input, routine).filter(|_| routine.takes_objects());
        argument.is_some_and(|argument| self.reported.insert((routine.id, argument)))
    }

    fn describe(same: &[&Fault<Mutation>], routine: &Routine) -> Text {
        let (fault, Mutation { input, is_converted }) = (same[0], &same[0].detail);
        let argument = argument_of(input, routine).unwrap_or_else(|| input.clone());
        let part = if argument == *input { "" } else { "a part of " };
        let conversions = fault.made().into_iter().filter(|_| *is_converted);
        let earlier = conversions.map(|(location, _)| (location, "may be the argument itself".to_owned())).collect();
        Text {
            message: format!("{part}the caller's `{}` is changed in place", routine.wording.input(&argument)),
            steps: fault.steps(earlier, "written here"),
            fix: "Change a copy from duplicate(), or copy it when MAYBE_REFERENCED() is true.".into(),
        }
    }
}

/// The argument of the routine in which a written input lies.
fn argument_of(input: &AccessPath, routine: &Routine) -> Option<AccessPath> {
    // What hangs from an external pointer is there to be changed.
    if input.steps.iter().any(|step| matches!(step, Access::Field(_))) {
        return None;
    }
    match routine.wording.pairlist {
        Some(pairlist) => Some(AccessPath::external(pairlist, routine.wording.external(input)?.0)),
        None => Some(AccessPath::root(input.parameter)),
    }
}
