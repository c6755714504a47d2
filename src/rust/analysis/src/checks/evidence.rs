//! Decides when there is evidence of a fault, and removes repeats.
//!
//! A state on which a fault shows is enough when that state follows real paths. Where code often guards against the
//! case in ways that are not followed, every state that passes the place must show it.

use crate::access::AccessPath;
use crate::domain::{ObjectId, Origins, Variable};
use crate::engine::event::{Site, View};
use crate::program::{FunctionId, Location, Register};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a check records of one fault. The default takes faults at one instruction for the same.
pub trait Detail: Sized {
    /// Whether two faults have one cause, so that one change mends both.
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.inner == b.inner
    }

    /// Whether `fault`, which shows in a helper that is interpreted in place, is the helper's `own`.
    fn is_helpers(own: &Fault<Self>, fault: &Fault<Self>) -> bool {
        Self::is_same(own, fault)
    }
}

impl Detail for () {}

pub struct Fault<D> {
    /// Where it shows in the function that it is held against.
    pub location: Location,
    /// Where it happens, which may be inside a helper.
    pub inner: Location,
    pub subject: Subject,
    pub detail: D,
}

/// The object that a fault concerns.
#[derive(Default)]
pub struct Subject {
    pub variable: Option<Variable>,
    pub input: Option<AccessPath>,
    pub origins: Origins,
}

pub enum Evidence {
    /// This state is enough.
    OnePath,
    /// No state may pass here cleanly. The number tells apart the things that are checked at one instruction.
    EveryPath(usize),
}

/// The outermost call, the instruction, and the number of `Evidence::EveryPath`.
pub type Place = (Register, Site, usize);

/// The faults of one check.
pub struct Verdicts<D> {
    /// For each function that has been run.
    found: FxHashMap<FunctionId, Vec<Fault<D>>>,
    faults: Vec<Fault<D>>,
    suspected: Vec<(Place, Fault<D>)>,
    passed: FxHashSet<Place>,
}

impl<D> Fault<D> {
    pub fn new(at: &View, object: Option<ObjectId>, detail: D) -> Self {
        let subject = object.map(|id| at.state.object(id)).map(|object| Subject {
            variable: object.variable,
            input: object.inputs.first().cloned(),
            origins: object.origins.clone(),
        });
        Self {
            location: at.outermost().location,
            inner: at.site.location,
            subject: subject.unwrap_or_default(),
            detail,
        }
    }

    pub fn shares_origin(&self, other: &Self) -> bool {
        self.subject.origins.iter().any(|own| other.subject.origins.iter().any(|theirs| theirs == own))
    }

    /// Whether the two are at one instruction, or concern one object on one line.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.inner == other.inner || self.shares_origin(other) && self.location.line == other.location.line
    }
}

impl Evidence {
    /// One path if `is_enough` and the state follows real paths, and else every path.
    pub fn one_path_if(at: &View, is_enough: bool, which: usize) -> Self {
        if is_enough && !at.state.may_be_infeasible { Self::OnePath } else { Self::EveryPath(which) }
    }
}

pub fn place(at: &View, which: usize) -> Place {
    (at.outermost().register, at.site, which)
}

impl<D: Detail> Verdicts<D> {
    pub fn new() -> Self {
        Self { found: FxHashMap::default(), faults: Vec::new(), suspected: Vec::new(), passed: FxHashSet::default() }
    }

    pub fn fault(&mut self, at: &View, fault: Fault<D>, evidence: Evidence) {
        let helpers = at.callers.iter().chain([&at.site]).skip(1);
        if helpers.flat_map(|site| self.of(site.function)).any(|own| D::is_helpers(own, &fault)) {
            return;
        }
        match evidence {
            Evidence::OnePath => self.add(fault),
            Evidence::EveryPath(which) if self.suspected.iter().any(|known| known.0 == place(at, which)) => {}
            Evidence::EveryPath(which) => self.suspected.push((place(at, which), fault)),
        }
    }

    /// This state passes without the fault, which refutes one that needs every path.
    pub fn clean(&mut self, at: &View, which: usize) {
        self.refute(place(at, which));
    }

    /// Withdraws a fault that needs every path, from a place that has been left.
    pub fn refute(&mut self, place: Place) {
        self.passed.insert(place);
    }

    /// Takes back faults of this run that have turned out to be another check's.
    pub fn withdraw(&mut self, is_other: impl Fn(&Fault<D>) -> bool) {
        self.faults.retain(|fault| !is_other(fault));
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspected.is_empty()
    }

    fn add(&mut self, fault: Fault<D>) {
        // The same fault comes from many states in a row, so the latest are the likeliest matches.
        if !self.faults.iter().rev().any(|known| D::is_same(known, &fault)) {
            self.faults.push(fault);
        }
    }

    pub fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        let passed = std::mem::take(&mut self.passed);
        for (_, fault) in std::mem::take(&mut self.suspected).into_iter().filter(|entry| !passed.contains(&entry.0)) {
            self.add(fault);
        }
        let faults = std::mem::take(&mut self.faults);
        self.found.remove(&function);
        if is_complete && !faults.is_empty() {
            self.found.insert(function, faults);
        }
    }

    pub fn of(&self, function: FunctionId) -> &[Fault<D>] {
        self.found.get(&function).map_or(&[], Vec::as_slice)
    }
}
