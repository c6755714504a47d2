use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::api::{Model, Source};
use crate::domain::{Linear, ObjectId, Origin};
use crate::engine::event::{Event, View};
use crate::finding::Severity;
use crate::program::{Function, FunctionId, Instruction};
use crate::summary::Shape;
use crate::types::{NIL, S4, TypeSet};

pub const CHECK: Check = Check {
    name: "wrong-accessor",
    severity: Severity::Error,
    summary: "An accessor or setter contradicts the type of its object.",
    help: "R raises an error, or the data is misread. The type may follow from that of another object, as \
        after `coerceVector(y, TYPEOF(x))`. In a function that also has an accessor for the type that the \
        object has, every path must show the fault, since the code is choosing between the two.",
    faulty: r#"SEXP letter(void) {
    SEXP out = PROTECT(allocVector(STRSXP, 1));
    SET_STRING_ELT(out, 0, mkString("a"));
    UNPROTECT(1);
    return out;
}"#,
    correct: r#"SEXP letter(void) {
    SEXP out = PROTECT(allocVector(STRSXP, 1));
    SET_STRING_ELT(out, 0, mkChar("a"));
    UNPROTECT(1);
    return out;
}"#,
    run: Run::Paths(start::<WrongAccessor>),
};

#[derive(Default)]
struct WrongAccessor;

struct Mismatch {
    accessor: Origin,
    found: TypeSet,
    wanted: TypeSet,
}

impl Detail for Mismatch {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.is_beside(b)
    }
}

impl PathCheck for WrongAccessor {
    type Detail = Mismatch;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Mismatch>) {
        let Event::Demand { object, wanted, by: accessor, position } = *event else { return };
        let found = tied_types(at, object);
        if found.overlaps(wanted) || !found.within(TypeSet::OBJECT) {
            return verdicts.clean(at, position);
        }
        // Code that has an accessor for this type too is choosing between them, by some test that is not followed.
        let chooses = has_accessor_for(at, found);
        let last_choice = at.ledger.trace.branches(at.state.trace).next();
        if chooses && !at.callers.is_empty() && last_choice.is_some_and(|branch| branch.depth > 0) {
            return;
        }
        // A lookup that finds nothing gives NULL, and the accessor's error is how the code rejects that.
        // A helper that makes several types of object follows the type of what it is given.
        let is_one_of_several = || {
            let running = at.callers.iter().chain([&at.site]).map(|site| &at.context.program.functions[site.function]);
            let mut helpers = running.flat_map(Function::callees).map(|id| &at.context.summaries[id]);
            let is_made_there = |shape: &Shape| shape.types() == found && !is_made_here(at, object);
            helpers.any(|helper| {
                let mut shapes = helper.exits.iter().filter_map(|exit| exit.value.as_ref()?.shape());
                shapes.clone().any(is_made_there) && shapes.any(|shape| shape.types().overlaps(wanted))
            })
        };
        let is_enough = !is_one_of_several()
            && !walks_cells(at)
            && !chooses
            && found != TypeSet::of(&[NIL])
            && at.state.object(object).kind.as_constant().is_some();
        let fault = Fault::new(at, Some(object), Mismatch { accessor, found, wanted });
        verdicts.fault(at, fault, Evidence::one_path_if(at, is_enough, position));
    }

    fn describe(same: &[&Fault<Mismatch>], routine: &Routine) -> Text {
        let (fault, Mismatch { accessor, found, wanted }) = (same[0], &same[0].detail);
        let found = if found.is_informative() { found.to_string() } else { "of another type".to_owned() };
        let (name, call) = (routine.name(&fault.subject), routine.described(accessor.kind));
        Text {
            message: format!("{name} is {found}, but {call} needs {wanted}"),
            steps: fault.steps(fault.made(), &format!("used as {wanted}")),
            fix: "Use the accessor for its type, or give it the type that is needed.".into(),
        }
    }
}

/// The types of an object, given those of any other whose type it was found to have, or was converted to.
fn tied_types(at: &View, object: ObjectId) -> TypeSet {
    let own = at.types(object);
    let Some(kind) = at.state.object(object).kind.as_symbol().filter(|_| own.count() > 1) else { return own };
    let equals = at.state.facts.iter().filter_map(|(terms, difference)| match terms[..] {
        [(a, 1), (b, -1)] if difference.as_point() == Some(0) && (a == kind || b == kind) => {
            Some(Linear::from(if a == kind { b } else { a }))
        }
        _ => None,
    });
    let others = equals.chain(at.ledger.asked_types.get(&kind).cloned()).map(|other| at.range(&other).types());
    others.filter(|other| other.within(TypeSet::ATOMIC) && other.overlaps(own)).fold(own, |all, other| all & other)
}

/// Whether a loop takes the object from a pairlist, and may be followed for more rounds than it has.
fn walks_cells(at: &View) -> bool {
    let row = |one: &Instruction| at.context.rows[one.as_call()?.callee.function()?];
    let source = |one: &Instruction| at.instruction(one.as_call()?.arguments.first()?.value.register()?);
    let getter = at.instruction(at.site.register).and_then(source);
    getter.is_some_and(|getter| {
        row(getter).is_some_and(|row| matches!(row.result.source, Source::Child(..))) && {
            let cell = getter.as_call().and_then(|call| call.arguments.first()?.value.register());
            cell.is_some_and(|cell| at.is_phi(cell))
        }
    })
}

fn is_made_here(at: &View, object: ObjectId) -> bool {
    let is_own = |origin: Origin| at.function().instructions().any(|one| one.location == origin.location);
    at.state.object(object).origins.iter().any(is_own)
}

/// Whether the running function, or a helper that called it, has one. It may be behind a wrapper.
fn has_accessor_for(at: &View, types: TypeSet) -> bool {
    let callees = |id: FunctionId| at.context.program.functions[id].callees();
    let direct = at.callers.iter().skip(1).chain([&at.site]).flat_map(|site| callees(site.function));
    let all = direct.flat_map(|id| callees(id).filter(move |_| at.context.is_inlined(id)).chain([id]));
    all.filter_map(|callee| at.context.rows[callee]).any(|row| {
        // An S4 object has no accessor of its own: code finds its class, and takes its slots.
        types.has(S4) && row.model == Some(Model::FindClass)
            || row.parameters.first().is_some_and(|first| first.accepts.is_some() && first.used_as.overlaps(types))
    })
}
