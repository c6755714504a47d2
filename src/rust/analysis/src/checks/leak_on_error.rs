use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::domain::Origin;
use crate::engine::event::{Event, View};
use crate::finding::Severity;
use crate::program::Location;
use crate::wording::count_of;

pub const CHECK: Check = Check {
    name: "leak-on-error",
    severity: Severity::Warning,
    summary: "Memory is lost when an R error jumps out.",
    help: "Memory from `malloc()` or `R_Calloc()` is lost if `error()`, R code or an interrupt jumps out. Running out of \
        memory does not count as a jump.",
    faulty: r#"SEXP scratch(SEXP n) {
    double *work = R_Calloc(100, double);
    if (asInteger(n) > 100) error("too long");
    R_Free(work);
    return n;
}"#,
    correct: r#"SEXP scratch(SEXP n) {
    double *work = (double *) R_alloc(100, sizeof(double));
    if (asInteger(n) > 100) error("too long");
    return n;
}"#,
    run: Run::Paths(start::<LeakOnError>),
};

#[derive(Default)]
struct LeakOnError;

struct Leak {
    acquired: Location,
    /// A variable that is grown by `realloc()` holds a new block each time.
    name: Option<String>,
    raiser: Origin,
}

impl Detail for Leak {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.detail.acquired == b.detail.acquired
    }
}

impl PathCheck for LeakOnError {
    type Detail = Leak;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Leak>) {
        let Event::Jump { by, released } = *event else { return };
        for held in
            at.state.resources.held().filter(|held| !released.contains(&held.object) && !at.state.may_be_infeasible)
        {
            let name = at.variable_name(held.object).map(str::to_owned);
            let leak = Leak { acquired: held.acquired, name, raiser: at.site.outermost_call(at.callers, by) };
            verdicts.fault(at, Fault::new(at, Some(held.object), leak), Evidence::OnePath);
        }
    }

    fn goes_with(first: &Fault<Leak>, fault: &Fault<Leak>) -> bool {
        let has_one_name = || first.detail.name.is_some() && first.detail.name == fault.detail.name;
        first.location == fault.location || has_one_name()
    }

    fn describe(same: &[&Fault<Leak>], routine: &Routine) -> Text {
        let raiser = same[0].detail.raiser;
        let made = same.iter().flat_map(|fault| fault.subject.origins.iter().take(1));
        let made = made.map(|origin| (origin.location, "allocated here".to_owned()));
        let is_other = |fault: &&&Fault<Leak>| fault.detail.name.is_none() || fault.detail.name != same[0].detail.name;
        let others = match same[1..].iter().filter(is_other).count() {
            0 => "is".to_owned(),
            count => format!("and {} are", count_of(count as i64, "other block")),
        };
        let (name, call) = (routine.name(&same[0].subject), routine.described(raiser.kind));
        Text {
            message: format!("{name} {others} never freed if {call} jumps out"),
            steps: made
                .chain(same.iter().map(|fault| (fault.detail.raiser.location, "may jump out".to_owned())))
                .collect(),
            fix: "Allocate with R_alloc(), which R reclaims, or free the memory before the error.".into(),
        }
    }
}
