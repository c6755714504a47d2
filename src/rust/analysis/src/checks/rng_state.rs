use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Scope, Text};
use crate::api::Handling;
use crate::domain::{GeneratorUse, Origin, OriginKind, Phase};
use crate::engine::event::{Event, View};
use crate::entries::callers;
use crate::finding::{Cause, Severity};
use crate::program::{FunctionId, Location};

pub const CHECK: Check = Check {
    name: "rng-state",
    severity: Severity::Warning,
    summary: "Random numbers are drawn, but the generator's state is not loaded or not saved.",
    help: "R keeps the state in `.Random.seed`. A draw before `GetRNGstate()` ignores that variable, and in a new \
        session is not random. Draws are repeated if no `PutRNGstate()` follows them before the routine returns, calls \
        `GetRNGstate()` again, or calls an R function that it was given and that draws too. Rcpp's `RNGScope` loads and \
        saves the state.",
    faulty: "SEXP toss(void) {
    return ScalarLogical(unif_rand() < 0.5);
}",
    correct: "SEXP toss(void) {
    GetRNGstate();
    int is_heads = unif_rand() < 0.5;
    PutRNGstate();
    return ScalarLogical(is_heads);
}",
    run: Run::Paths(start::<RngState>),
};

#[derive(Default)]
struct RngState;

struct Misuse {
    draw: Location,
    /// `None` is a return.
    call: Option<(GeneratorUse, Origin)>,
}

impl Misuse {
    /// A helper may leave loading and saving to its caller.
    fn is_only_of_routines(&self) -> bool {
        matches!(self.call, None | Some((GeneratorUse::Draw, _)))
    }
}

impl Detail for Misuse {
    fn is_helpers(own: &Fault<Self>, fault: &Fault<Self>) -> bool {
        !own.detail.is_only_of_routines() && Self::is_same(own, fault)
    }
}

impl PathCheck for RngState {
    type Detail = Misuse;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Misuse>) {
        let generator = at.state.resources.generator;
        let (call, draw) = match *event {
            Event::Generator { action: action @ GeneratorUse::Draw, by } => {
                let inner = if let OriginKind::Call(id) = by.kind { own_draw(at, id) } else { None };
                (Some((action, by)), (generator.phase == Phase::Given).then(|| inner.unwrap_or(by.location)))
            }
            Event::Generator { action, by } => (Some((action, by)), generator.unsaved_draw),
            Event::Return { .. } if at.state.is_last_resort => return,
            Event::Return { .. } => (None, generator.unsaved_draw.filter(|_| generator.phase == Phase::Loaded)),
            _ => return,
        };
        let which = call.map_or(0, |call| call.0 as usize);
        match draw {
            Some(draw) => verdicts.fault(at, Fault::new(at, None, Misuse { draw, call }), Evidence::EveryPath(which)),
            // A loop that has not drawn yet is no evidence that the code looks after the state.
            None if generator.phase == Phase::Loaded && !matches!(call, Some((GeneratorUse::Draw, _))) => {}
            None => verdicts.clean(at, which),
        }
    }

    fn applies(&mut self, fault: &Fault<Misuse>, routine: &Routine) -> bool {
        // A file that was not read may hold the functions that load and save.
        !fault.detail.is_only_of_routines()
            || routine.scope.package.unread.is_empty()
                && is_called_by_r(routine)
                && !keeps_state_between_calls(routine.scope)
    }

    fn goes_with(_: &Fault<Misuse>, _: &Fault<Misuse>) -> bool {
        true
    }

    fn cause(fault: &Fault<Misuse>, routine: &Routine) -> Option<Cause> {
        let (_, by) = fault.detail.call.filter(|_| !fault.detail.is_only_of_routines())?;
        let helper =
            if let OriginKind::Call(id) = by.kind { Some(&routine.scope.results.program.functions[id]) } else { None };
        Some(Cause::Place(helper.filter(|helper| helper.is_defined()).map_or(fault.inner, |helper| helper.location)))
    }

    fn describe(same: &[&Fault<Misuse>], routine: &Routine) -> Text {
        let fault = same[0];
        let drawn = vec![(fault.detail.draw, "draws here".to_owned())];
        let (message, note, fix) = match fault.detail.call {
            Some((GeneratorUse::Draw, _)) => {
                let is_inside = fault.location != fault.detail.draw;
                let through = is_inside.then(|| (fault.location, "through this call".to_owned()));
                return Text {
                    message: "a random number is drawn before any GetRNGstate()".to_owned(),
                    steps: through.into_iter().chain(drawn).collect(),
                    fix: "Call GetRNGstate() before the first draw, and PutRNGstate() after the last.".into(),
                };
            }
            Some((GeneratorUse::Load, by)) => (
                format!(
                    "{} loads the generator's old state, so earlier draws are repeated",
                    routine.described(by.kind)
                ),
                "loads the state here",
                "Call PutRNGstate() first, or load and save the state only once, around all the draws.",
            ),
            Some((GeneratorUse::Evaluate, _)) => (
                "R code runs while the generator's state is unsaved, so it would repeat earlier draws".to_owned(),
                "runs R code here",
                "Call PutRNGstate() before the R code, and GetRNGstate() after it.",
            ),
            None => (
                "the routine returns without PutRNGstate(), so its draws are repeated".to_owned(),
                "returns here",
                "Call PutRNGstate() before each return.",
            ),
        };
        Text { message, steps: fault.steps(drawn, note), fix: fix.into() }
    }
}

/// Whether one routine only loads the state and another only saves it, for R code to call around the others.
fn keeps_state_between_calls(scope: &Scope) -> bool {
    let results = scope.results;
    let handlings = |id: FunctionId| {
        let callees = results.program.functions[id].callees();
        callees
            .filter_map(|callee| results.api.row(&results.program.functions[callee].name)?.handling)
            .collect::<Vec<_>>()
    };
    let has_only = |only| scope.entries.iter().any(|entry| handlings(entry.function) == [only]);
    has_only(Handling::LoadsGenerator) && has_only(Handling::SavesGenerator)
}

/// A helper may be registered too, for the C code of other packages.
fn is_called_by_r(routine: &Routine) -> bool {
    let scope = routine.scope;
    let has_r_call = || !callers(&scope.entries, scope.package)[&routine.id].calls.is_empty();
    routine.entry.is_some() && (!scope.results.calls.is_used(routine.id) || has_r_call())
}

/// Where a function of the package's own draws.
fn own_draw(at: &View, id: FunctionId) -> Option<Location> {
    at.context.effects[id].draws.filter(|_| !at.context.program.is_library(id))
}
