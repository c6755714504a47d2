use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::lost::{self, Lost};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::domain::{Origin, OriginKind};
use crate::engine::event::{Event, View};
use crate::finding::{Cause, Severity};
use crate::program::{Location, Owner};
use crate::wording::count_of;

pub const CHECK: Check = Check {
    name: "leak-on-error",
    severity: Severity::Warning,
    summary: "Memory or a file is lost when an R error jumps out.",
    help: "Memory from `malloc()`, `R_Calloc()` or `new`, or a file from `fopen()`, is lost if `error()`, R code or an \
        interrupt jumps out. So is the memory of a C++ object such as a `std::vector`, because the jump runs no \
        destructor. Running out of memory does not count as a jump, nor does the `default` of a `switch` on the \
        package's own codes, or a helper's test of C memory, such as of an index against a size. The functions that one error leaves are one finding.",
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
    what: What,
    raiser: Origin,
    from: Location,
}

enum What {
    Resource(Lost),
    Object(Owner),
}

impl Leak {
    fn resource(&self) -> Option<&Lost> {
        if let What::Resource(lost) = &self.what { Some(lost) } else { None }
    }

    fn object(&self) -> Option<&Owner> {
        if let What::Object(owner) = &self.what { Some(owner) } else { None }
    }
}

impl Detail for Leak {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        match (&a.detail.what, &b.detail.what) {
            (What::Resource(a), What::Resource(b)) => a.acquired == b.acquired,
            (What::Object(a), What::Object(b)) => a.name == b.name,
            _ => false,
        }
    }

    fn is_helpers(own: &Fault<Self>, fault: &Fault<Self>) -> bool {
        own.detail.resource().is_some() && Self::is_same(own, fault)
    }
}

impl PathCheck for LeakOnError {
    type Detail = Leak;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Leak>) {
        match *event {
            _ if at.state.may_be_infeasible => {}
            Event::Jump { by, from, released } => {
                let raiser = at.site.outermost_call(at.callers, by);
                for held in at.state.resources.held().filter(|held| !released.contains(&held.object)) {
                    let leak = Leak { what: What::Resource(Lost::new(at, held)), raiser, from };
                    verdicts.fault(at, Fault::new(at, Some(held.object), leak), Evidence::OnePath);
                }
                // A helper that skips its own destructors too is where to throw instead.
                let skips_own = |id| verdicts.of(id).iter().any(|fault| fault.detail.object().is_some());
                let is_helpers = matches!(raiser.kind, OriginKind::Call(id) if skips_own(id));
                for owner in at.context.owners.get(&raiser.location).filter(|_| !is_helpers).into_iter().flatten() {
                    let leak = Leak { what: What::Object(owner.clone()), raiser, from };
                    verdicts.fault(at, Fault::new(at, None, leak), Evidence::OnePath);
                }
            }
            // It is lost with or without an error, which `leak` reports.
            Event::Lose { resource, is_ever_released: false, .. } => {
                verdicts
                    .withdraw(|fault| fault.detail.resource().is_some_and(|lost| lost.acquired == resource.acquired));
            }
            _ => {}
        }
    }

    fn goes_with(first: &Fault<Leak>, fault: &Fault<Leak>) -> bool {
        first.location == fault.location || first.detail.resource().is_some() == fault.detail.resource().is_some()
    }

    fn cause(fault: &Fault<Leak>, _: &Routine) -> Option<Cause> {
        Some(Cause::Place(fault.detail.from))
    }

    fn describe(same: &[&Fault<Leak>], routine: &Routine) -> Text {
        let resources: Vec<_> = same.iter().filter_map(|fault| Some((*fault, fault.detail.resource()?))).collect();
        let objects: Vec<_> = same.iter().filter_map(|fault| fault.detail.object()).collect();
        let ((subject, mut steps), fix) = match &same[0].detail.what {
            What::Object(first) => {
                let others = match objects.len() - 1 {
                    0 => "is".to_owned(),
                    count => format!("and {} are", count_of(count as i64, "other object")),
                };
                let fix = "Throw a C++ exception, as Rcpp::stop() and Rcpp::checkUserInterrupt() do, or end the \
                    object's scope before the call.";
                ((format!("`{}` {others} never destroyed", first.name), Vec::new()), fix)
            }
            What::Resource(first) if first.acquired.is_file => (
                lost::describe(&resources, routine),
                "Close the file before the error, or in the cleanup function of R_ExecWithCleanup().",
            ),
            What::Resource(_) => (
                lost::describe(&resources, routine),
                "Allocate with R_alloc(), which R reclaims, or free the memory before the error.",
            ),
        };
        steps.extend(objects.iter().map(|owner| (owner.filled, format!("`{}` gets memory here", owner.name))));
        steps.extend(same.iter().map(|fault| (fault.detail.raiser.location, "may jump out".to_owned())));
        let Leak { raiser, from, .. } = same[0].detail;
        steps.extend((from != raiser.location).then(|| (from, "the jump starts here".to_owned())));
        let call = routine.described(raiser.kind);
        Text { message: format!("{subject} if {call} jumps out"), steps, fix: fix.into() }
    }
}
