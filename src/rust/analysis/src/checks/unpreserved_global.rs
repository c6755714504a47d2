use super::check::{Check, Run};
use super::evidence::Fault;
use super::paths::AnyPathCheck;
use super::routine::{Draft, Routine, Scope, Text};
use crate::access::AccessPath;
use crate::api::{Model, Source};
use crate::domain::{ObjectId, Origin, OriginKind, Rooting};
use crate::engine::event::{CallView, Event, Observer, View, object_at};
use crate::finding::Severity;
use crate::graph::Edge;
use crate::program::{FunctionId, GlobalId, Location, Operand, Operation};
use crate::types::{CHAR, NIL, TypeSet};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

pub const CHECK: Check = Check {
    name: "unpreserved-global",
    severity: Severity::Error,
    summary: "An object is kept for a later call, and nothing keeps it from the collector.",
    help: "R's garbage collector does not look in C's variables. A new object in a global or static variable counts \
        when it is made only if the variable is still unset, or when a routine reads the variable and never sets it. \
        `PROTECT()` lasts only until the routine returns.\n\n\
        Symbols are never collected. An object that is put into another is taken to be safe, and so is one that stays \
        protected while R code runs, since that code may be what calls the other routine.",
    faulty: r#"SEXP label(void) {
    static SEXP text = NULL;
    if (text == NULL) text = mkString("total");
    return text;
}"#,
    correct: r#"SEXP label(void) {
    static SEXP text = NULL;
    if (text == NULL) R_PreserveObject(text = mkString("total"));
    return text;
}"#,
    run: Run::Paths(|| Box::<UnpreservedGlobal>::default()),
};

#[derive(Default)]
struct UnpreservedGlobal {
    running: Seen,
    finished: BTreeMap<FunctionId, Seen>,
}

/// What one run does on any of its paths. Objects are known by their origins.
#[derive(Default)]
struct Seen {
    stores: Vec<Fault<Store>>,
    preserved: FxHashSet<OriginKind>,
    /// Something else may keep these alive.
    held: FxHashSet<Origin>,
    /// R code gets these, or runs while they are protected.
    lent: FxHashSet<Origin>,
}

struct Store {
    global: GlobalId,
    /// The code has just found the variable unset, and so counts on its staying set.
    is_once: bool,
}

/// The functions that load a global, each with a place, and those that may store in it.
#[derive(Default)]
struct Users {
    loads: FxHashMap<FunctionId, Location>,
    stores: FxHashSet<FunctionId>,
}

impl Observer for UnpreservedGlobal {
    fn on(&mut self, at: &View, event: &Event) {
        let seen = &mut self.running;
        match *event {
            Event::Keep { object, global, replaced } if is_new_and_loose(at, object) => {
                let is_unset = |old: ObjectId| {
                    at.types(old).within(TypeSet::NULL_POINTER | TypeSet::of(&[NIL]))
                        && at.state.object(old).origins.iter().all(|origin| origin.kind == OriginKind::Global(global))
                };
                let store = Fault::new(at, Some(object), Store { global, is_once: replaced.is_some_and(is_unset) });
                if seen.stores.iter().all(|known| (known.inner, known.detail.global) != (store.inner, global)) {
                    seen.stores.push(store);
                }
            }
            Event::Store { object, .. } if !seen.stores.is_empty() => {
                seen.held.extend(at.state.object(object).origins.iter());
            }
            Event::Call(call) => seen.call(at, call),
            Event::Return { value: Some(value), .. } if !seen.stores.is_empty() => {
                seen.lent.extend(value.object().iter().flat_map(|id| at.state.object(*id).origins.iter()));
            }
            _ => {}
        }
    }

    fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        let seen = std::mem::take(&mut self.running);
        self.finished.remove(&function);
        if is_complete && !(seen.stores.is_empty() && seen.preserved.is_empty()) {
            self.finished.insert(function, seen);
        }
    }
}

impl Seen {
    fn call(&mut self, at: &View, call: &CallView) {
        let (context, origins) = (at.context, |id| at.state.object(id).origins.iter());
        let row = context.rows[call.callee];
        let is_followed = context.is_inlined(call.callee);
        let summary = &context.summaries[call.callee];
        for (position, id) in (0..call.arguments.len()).filter_map(|at| Some((at, object_at(call.arguments, at)?))) {
            let keeps = match row {
                Some(row) => {
                    row.use_of(position).is_none_or(|own| own.stored) || matches!(row.model, Some(Model::Wrapper(_)))
                }
                None if !context.program.functions[call.callee].is_defined() => true,
                None => !is_followed && summary.escaped.contains(&AccessPath::root(position)),
            };
            if keeps {
                self.preserved
                    .extend(origins(id).map(|origin| origin.kind).filter(|kind| matches!(kind, OriginKind::Global(_))));
                self.held.extend(origins(id).filter(|_| !self.stores.is_empty()));
            }
        }
        let own = &context.effects[at.outermost().function];
        if (own.evaluates || own.calls_back) && !self.stores.is_empty() {
            self.lent.extend(at.state.stack.iter().flat_map(|entry| origins(entry.object)));
        }
    }

    fn is_safe(&self, store: &Fault<Store>) -> bool {
        // That may be long enough, though hardly for a value that is made once.
        let is_safe = |origin| self.held.contains(&origin) || !store.detail.is_once && self.lent.contains(&origin);
        // A name that is read back from its variable is another object to the engine.
        let is_read_back = |origin: &Origin| origin.kind == OriginKind::Global(store.detail.global);
        store.subject.origins.iter().any(is_safe) || self.held.iter().any(is_read_back)
    }
}

/// Whether the object is certainly new, and at most the protect stack keeps it alive.
fn is_new_and_loose(at: &View, id: ObjectId) -> bool {
    let object = at.state.object(id);
    let is_new = |origin| {
        at.context
            .row_of(origin)
            .is_some_and(|row| matches!(row.result.source, Source::Fresh | Source::Copy(_)) && !row.evaluates)
    };
    object.rooting != Rooting::Rooted
        && object.alias_set.is_none()
        && object.origins.iter().all(is_new)
        && at.types(id).within(TypeSet::VECTOR | TypeSet::CONS | TypeSet::REFERENCE | TypeSet::of(&[CHAR]))
        && at.state.objects().all(|holder| at.state.object(holder).parts().all(|part| part != id))
}

impl AnyPathCheck for UnpreservedGlobal {
    fn drafts(&self, scope: &Scope) -> Vec<Draft> {
        let preserved: FxHashSet<_> = self.finished.values().flat_map(|seen| &seen.preserved).collect();
        let mut by_global: BTreeMap<GlobalId, Vec<(FunctionId, &Fault<Store>)>> = BTreeMap::new();
        // A helper's own run cannot see its caller keep the object, so every run must agree.
        let stores =
            || self.finished.iter().flat_map(|(id, seen)| seen.stores.iter().map(move |store| (*id, seen, store)));
        let safe: FxHashSet<Location> = stores().filter(|one| one.1.is_safe(one.2)).map(|one| one.2.inner).collect();
        for (id, _, store) in stores().filter(|one| !safe.contains(&one.2.inner)) {
            if !preserved.contains(&OriginKind::Global(store.detail.global)) {
                by_global.entry(store.detail.global).or_default().push((id, store));
            }
        }
        if by_global.is_empty() {
            return Vec::new();
        }
        let (mut users, callers) = (users(scope), callers(scope));
        let draft = |(global, stores): (GlobalId, Vec<(FunctionId, &Fault<Store>)>)| {
            let mut users = users.remove(&global)?;
            users.stores.extend(stores.iter().map(|store| store.0));
            let (id, store) =
                *stores.iter().min_by_key(|(_, store)| (!store.detail.is_once, store.location != store.inner))?;
            let later = match store.detail.is_once {
                true => None,
                false => Some(later_load(scope, &users, &callers)?),
            };
            Some(describe(&scope.routine(id), store, later))
        };
        by_global.into_iter().filter_map(draft).collect()
    }

    fn gap(&self, _: &Routine) -> Option<&'static str> {
        None
    }
}

fn users(scope: &Scope) -> FxHashMap<GlobalId, Users> {
    let mut all: FxHashMap<GlobalId, Users> = FxHashMap::default();
    for (id, function) in scope.results.program.functions.iter().enumerate() {
        for instruction in function.instructions() {
            instruction.for_each_operand(|operand| match (operand, &instruction.operation) {
                (Operand::Global(global, _), Operation::Load { .. }) => {
                    all.entry(global).or_default().loads.entry(id).or_insert(instruction.location);
                }
                (Operand::Global(global, _), _) => drop(all.entry(global).or_default().stores.insert(id)),
                _ => {}
            });
        }
    }
    all
}

fn callers(scope: &Scope) -> Vec<Vec<FunctionId>> {
    let mut callers = vec![Vec::new(); scope.results.program.functions.len()];
    for id in 0..callers.len() {
        scope.results.calls.targets(id, Edge::all()).for_each(|callee| callers[callee].push(id));
    }
    callers
}

/// A routine that leads to a load of the global and to no store, and the place of that load.
fn later_load(scope: &Scope, users: &Users, callers: &[Vec<FunctionId>]) -> Option<(FunctionId, Location)> {
    let leading_to = |first: Vec<(FunctionId, Location)>| {
        let (mut waiting, mut reached) = (first, FxHashMap::default());
        waiting.sort_unstable();
        while let Some((id, place)) = waiting.pop() {
            if let Entry::Vacant(entry) = reached.entry(id) {
                entry.insert(place);
                waiting.extend(callers[id].iter().map(|caller| (*caller, place)));
            }
        }
        reached
    };
    let loads = leading_to(users.loads.iter().map(|(id, place)| (*id, *place)).collect());
    let stores = leading_to(users.stores.iter().map(|id| (*id, Location::default())).collect());
    let mut routines = scope.entries.iter().map(|entry| entry.function).filter(|id| !stores.contains_key(id));
    routines.find_map(|id| Some((id, *loads.get(&id)?)))
}

fn describe(routine: &Routine, store: &Fault<Store>, later: Option<(FunctionId, Location)>) -> Draft {
    let program = &routine.scope.results.program;
    // A static local is named after its function, and linking may add a number.
    let mut parts = program.globals[store.detail.global].name.rsplit('.');
    let name = parts.find(|part| part.parse::<u32>().is_err()).unwrap_or_default();
    let mut steps =
        store.steps(store.made(), if later.is_some() { "kept here" } else { "kept here, in the first call only" });
    steps.extend(
        later.map(|(id, place)| (place, format!("{}() reads it in a later call", program.functions[id].source_name))),
    );
    let message = format!("`{name}` keeps a new object for later calls, but nothing preserves it");
    let fix = "Call R_PreserveObject() on it, and R_ReleaseObject() when it is replaced.".into();
    routine.draft(store.location, Text { message, steps, fix })
}
