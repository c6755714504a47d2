use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Place, Verdicts, place};
use super::paths::{PathCheck, start};
use super::routine::{Routine, Text};
use crate::api::{Model, Source, Writes};
use crate::domain::{Definition, Key, Linear, ObjectId, Origin, OriginKind};
use crate::engine::event::{CallView, Event, Site, View, object_at};
use crate::finding::Severity;
use crate::types::TypeSet;
use rustc_hash::{FxHashMap, FxHashSet};

pub const CHECK: Check = Check {
    name: "uninitialised-result",
    severity: Severity::Error,
    summary: "A new vector is read, returned or given to R code before it is filled.",
    help: "`allocVector()` and `allocMatrix()` leave numbers, logicals and bytes as whatever the memory held, so the \
        result changes from run to run. A vector counts if nothing has written to it, as when `+=` is its first use. \
        One of constant length also counts if it is returned with an element that is never set.\n\n\
        A vector that is filled on some path, or whose data goes to code that is not followed, is taken to be filled.",
    faulty: "SEXP total(SEXP x) {
    SEXP sum = allocVector(REALSXP, 1);
    for (int i = 0; i < LENGTH(x); i++) REAL(sum)[0] += REAL(x)[i];
    return sum;
}",
    correct: "SEXP total(SEXP x) {
    SEXP sum = allocVector(REALSXP, 1);
    REAL(sum)[0] = 0;
    for (int i = 0; i < LENGTH(x); i++) REAL(sum)[0] += REAL(x)[i];
    return sum;
}",
    run: Run::Paths(start::<UninitialisedResult>),
};

/// Writes are noted by the call that made the vector, on whichever path they happen. States need not remember them, and
/// so no loop takes longer to settle.
#[derive(Default)]
struct UninitialisedResult {
    /// The elements that have been written, or `None` if any may have been.
    written: FxHashMap<Origin, Option<FxHashSet<i64>>>,
    /// The latest element that was indexed.
    indexed: Option<(Site, ObjectId, Option<i64>)>,
    /// The line of the latest load from each vector.
    loaded: FxHashMap<Origin, u32>,
    /// The uses that a write later in the same loop would excuse, each with the outermost instruction.
    suspects: Vec<(Origin, Site, Place)>,
}

enum Exposure {
    Read,
    Evaluated,
    /// With the first element that is not set, if others are.
    Returned(Option<i64>),
}

impl Detail for Exposure {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.shares_origin(b)
    }

    /// A helper may leave the filling to its caller.
    fn is_helpers(own: &Fault<Self>, fault: &Fault<Self>) -> bool {
        own.shares_origin(fault) && !matches!(own.detail, Self::Returned(_))
    }
}

impl PathCheck for UninitialisedResult {
    type Detail = Exposure;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Exposure>) {
        match *event {
            Event::Index(id, index) => self.indexed = Some((at.site, id, index.as_constant())),
            Event::Write { object, writes, .. } if writes.contains(Writes::DATA) => self.write(at, object, verdicts),
            // `x[i - 1]` with nothing before it is an index out of bounds.
            Event::Access { address, .. } if address.offset.as_ref().is_some_and(|offset| offset.constant < 0) => {}
            Event::Access { address, is_load: true, .. } if address.interior => self.read(at, address.object, verdicts),
            Event::Call(call) => self.call(at, call, verdicts),
            Event::Return { value: Some(value), .. } if !at.context.calls.is_used(at.site.function) => {
                for id in value.object().into_iter().flat_map(|id| with_parts(at, id)).filter(|id| !is_buffer(at, *id))
                {
                    if let Some(exposure) = self.unset_element(at, id) {
                        verdicts.fault(at, Fault::new(at, Some(id), exposure), Evidence::OnePath);
                    }
                }
            }
            _ => {}
        }
    }

    fn applies(&mut self, fault: &Fault<Exposure>, routine: &Routine) -> bool {
        routine.takes_objects() || !matches!(fault.detail, Exposure::Returned(_))
    }

    fn describe(same: &[&Fault<Exposure>], routine: &Routine) -> Text {
        let (fault, name) = (same[0], routine.name(&same[0].subject));
        let (message, note) = match fault.detail {
            Exposure::Read => (format!("{name} is read before it is filled"), "read here"),
            Exposure::Evaluated => (format!("{name} is given to R code before it is filled"), "evaluated here"),
            Exposure::Returned(None) => (format!("{name} is returned, but never filled"), "returned here"),
            Exposure::Returned(Some(index)) => {
                (format!("{name} is returned, but its index {index} is never set"), "returned here")
            }
        };
        let fix = "Set every element first, with a loop or Memzero(). R does not clear a new vector.".into();
        Text { message, steps: fault.steps(fault.made(), note), fix }
    }
}

impl UninitialisedResult {
    fn write(&mut self, at: &View, id: ObjectId, verdicts: &mut Verdicts<Exposure>) {
        let index = self.indexed.filter(|last| (last.0, last.1) == (at.site, id)).and_then(|last| last.2);
        let is_store = || at.instruction(at.site.register).is_some_and(|one| one.as_call().is_none());
        for origin in at.state.object(id).origins.iter().filter(|origin| leaves_unfilled(at, *origin)) {
            let written = self.written.entry(origin).or_insert_with(|| Some(FxHashSet::default()));
            match written.as_mut().zip(index.filter(|_| is_store())) {
                Some((elements, index)) => drop(elements.insert(index)),
                None => *written = None,
            }
            // An earlier round of a loop may make this write, but `+=` and its like fill nothing.
            if self.loaded.get(&origin) != Some(&at.site.location.line) {
                let is_excused = |suspect: &mut (Origin, Site, _)| suspect.0 == origin && may_repeat(at, suspect.1);
                self.suspects.extract_if(.., is_excused).for_each(|suspect| verdicts.refute(suspect.2));
            }
        }
    }

    fn read(&mut self, at: &View, id: ObjectId, verdicts: &mut Verdicts<Exposure>) {
        // An empty vector has nothing to fill.
        if let Some(origin) = allocation(at, id).filter(|_| at.state.object(id).length != Some(0.into())) {
            self.loaded.insert(origin, at.site.location.line);
            self.expose(at, id, Exposure::Read, verdicts);
        }
    }

    fn call(&mut self, at: &View, call: &CallView, verdicts: &mut Verdicts<Exposure>) {
        // cpp11 allocates through a pointer, and may leave room that is not a part of its vector.
        let origin = Origin { location: at.site.location, kind: OriginKind::Call(call.callee) };
        let callee = || at.instruction(at.site.register)?.as_call()?.callee.function();
        if leaves_unfilled(at, origin) && callee().is_none() {
            self.written.insert(origin, None);
        }
        let Some((row, first)) = at.context.rows[call.callee].zip(object_at(call.arguments, 0)) else { return };
        let gets_element = row.use_of(0).is_some_and(|own| own.index.is_some()) && !row.writes(0);
        if matches!(row.model, Some(Model::Evaluate | Model::TryEvaluate)) {
            with_parts(at, first).into_iter().for_each(|id| self.expose(at, id, Exposure::Evaluated, verdicts));
        } else if gets_element || matches!(row.result.source, Source::ValueOf(_)) {
            self.read(at, first, verdicts);
        }
    }

    fn expose(&mut self, at: &View, id: ObjectId, exposure: Exposure, verdicts: &mut Verdicts<Exposure>) {
        let Some(origin) = allocation(at, id).filter(|origin| !self.written.contains_key(origin)) else { return };
        let which = origin.location.line as usize;
        if matches!(exposure, Exposure::Read) || has_elements(at, id) {
            self.suspects.push((origin, at.outermost(), place(at, which)));
            verdicts.fault(at, Fault::new(at, Some(id), exposure), Evidence::EveryPath(which));
        }
    }

    fn unset_element(&self, at: &View, id: ObjectId) -> Option<Exposure> {
        let Some(written) = self.written.get(&allocation(at, id)?) else {
            return has_elements(at, id).then_some(Exposure::Returned(None));
        };
        let (written, length) = (written.as_ref()?, at.state.object(id).length.as_ref().and_then(Linear::as_constant)?);
        Some(Exposure::Returned(Some((0..length).find(|index| !written.contains(index))?)))
    }
}

/// The wrappers of C++ call the same functions under names of their own, and then fill the vector.
fn leaves_unfilled(at: &View, origin: Origin) -> bool {
    let OriginKind::Call(id) = origin.kind else { return false };
    let function = &at.context.program.functions[id];
    at.context.rows[id].is_some_and(|row| row.result.unfilled) && function.name == function.source_name
}

/// The call that made a vector of numbers, if every write to the vector is seen.
fn allocation(at: &View, id: ObjectId) -> Option<Origin> {
    let object = at.state.object(id);
    let is_followed = object.made_unfilled && !(object.escaped || object.data_escaped || object.alias_set.is_some());
    let mut origins = object.origins.iter().filter(|_| is_followed);
    let origin = origins.next().filter(|origin| origins.next().is_none() && leaves_unfilled(at, *origin))?;
    (at.types(id).within(TypeSet::PLAIN) && !at.state.may_be_infeasible).then_some(origin)
}

/// Code often tests for an empty result in ways that are not followed, so any branch leaves a length in doubt.
fn has_elements(at: &View, id: ObjectId) -> bool {
    let Some(length) = &at.state.object(id).length else { return false };
    let is_given = length.symbols().all(|own| matches!(at.ledger.symbols.definition(own), Definition::Input(..)));
    let (range, has_branched) = (at.range(length), at.ledger.trace.branches(at.state.trace).next().is_some());
    range.lowest() > Some(0) || range.highest().is_none() && is_given && !has_branched
}

/// Whether the data of some vector points to it, so that it serves C code as memory.
fn is_buffer(at: &View, id: ObjectId) -> bool {
    let holders = at.state.objects().filter(|holder| at.types(*holder).within(TypeSet::PLAIN));
    holders
        .flat_map(|holder| &at.state.object(holder).slots)
        .any(|slot| matches!(slot.0, Key::Cell(..)) && slot.1.object() == Some(id))
}

fn with_parts(at: &View, id: ObjectId) -> Vec<ObjectId> {
    let (mut all, mut seen, mut next) = (vec![id], FxHashSet::from_iter([id]), 0);
    while let Some(holder) = all.get(next).copied() {
        all.extend(at.state.object(holder).parts().filter(|part| seen.insert(*part)));
        next += 1;
    }
    all
}

/// Whether `earlier` may run again after the instruction that is running now.
fn may_repeat(at: &View, earlier: Site) -> bool {
    let (now, context) = (at.outermost(), at.context);
    let blocks = &context.program.functions[now.function].blocks;
    let block_of =
        |site: Site| blocks.iter().position(|block| block.instructions.iter().any(|one| one.result == site.register));
    let Some((flow, (a, b))) = context.flow(now.function).zip(block_of(earlier).zip(block_of(now))) else {
        return true;
    };
    let mut loops = std::iter::successors(flow.loop_of[a], |inner| flow.loops[*inner].parent);
    earlier.register == now.register || loops.any(|looped| flow.contains(looped, b))
}
