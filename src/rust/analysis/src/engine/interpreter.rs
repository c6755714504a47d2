//! One run of one function, and what it has learnt apart from its states.

use super::{Context, Counters, Event, Observer, Site, View};
use crate::access::{AccessPath, Aspect};
use crate::api::Writes;
use crate::domain::{Facts, GeneratorUse, Ledger, Linear, Object, ObjectId, Origin, OriginKind, Range, State};
use crate::program::{Function, FunctionId, GlobalId, Register};
use crate::summary::{Condition, GlobalCell, Jump, Kept, Reshapes, Usage};
use crate::types::TypeSet;
use std::cell::Cell;
use std::collections::BTreeMap;

/// Holds the value that a call returns.
pub(super) const RESULT: Register = Register::MAX;

/// How hard to try. When the fuel runs out, the function is run again with less care.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The states that are kept apart at any point.
    pub states: usize,
    /// Whether helpers are interpreted in place.
    pub expands: bool,
    /// Whether loops of fixed length are unrolled.
    pub unrolls: bool,
    pub fuel_per_instruction: usize,
    /// No other try follows.
    pub is_last: bool,
}

const SPARE_FUEL: usize = 30_000;
const FUEL_BETWEEN_POLLS: usize = 2000;

impl Effort {
    pub fn fuel(self, function: &Function) -> usize {
        SPARE_FUEL + self.fuel_per_instruction * (function.register_count + function.blocks.len())
    }
}

pub(super) struct Interpreter<'a> {
    pub context: &'a Context<'a>,
    pub ledger: Ledger,
    pub effort: Effort,
    pub fuel: usize,
    /// The fuel at which to ask next whether the user wants to stop.
    pub next_poll: usize,
    pub site: Site,
    /// The calls in progress, from the outermost.
    pub callers: Vec<Site>,
    pub usage: BTreeMap<AccessPath, Usage>,
    /// What it writes in objects that others can reach.
    pub writes_escaped: Writes,
    /// It writes through a pointer whose target is not known.
    pub writes_unknown: bool,
    pub reshapes_escaped: Reshapes,
    /// It runs R code.
    pub evaluates: bool,
    pub writes_input: bool,
    /// It is a helper with an integer parameter.
    pub takes_flags: bool,
    pub jumps: Vec<Jump>,
    pub generator_uses: BTreeMap<GeneratorUse, Condition>,
    pub stores: BTreeMap<GlobalCell, Kept>,
    pub changes_kept: BTreeMap<GlobalId, Writes>,
    /// The facts under which a callee makes the write that is being applied.
    pub facts_at_write: Option<Facts>,
    /// How often it has relied on an input's being as it was given.
    pub inputs_trusted: Cell<usize>,
    /// It calls PROTECT or its like itself.
    pub moves_protect_stack: bool,
    pub is_balance_known: bool,
    /// Every path from here ends in an error.
    pub ends_in_error: bool,
    pub counters: Counters,
    pub observer: &'a mut dyn Observer,
}

impl<'a> Interpreter<'a> {
    pub fn new(context: &'a Context, observer: &'a mut dyn Observer, id: FunctionId, effort: Effort) -> Self {
        let function = &context.program.functions[id];
        Self {
            context,
            ledger: Ledger::default(),
            effort,
            fuel: effort.fuel(function),
            next_poll: usize::MAX,
            site: Site { function: id, register: 0, location: function.location },
            callers: Vec::new(),
            usage: BTreeMap::new(),
            writes_escaped: Writes::empty(),
            writes_unknown: false,
            reshapes_escaped: Reshapes::default(),
            evaluates: false,
            writes_input: false,
            takes_flags: false,
            jumps: Vec::new(),
            generator_uses: BTreeMap::new(),
            stores: BTreeMap::new(),
            changes_kept: BTreeMap::new(),
            facts_at_write: None,
            inputs_trusted: Cell::new(0),
            moves_protect_stack: false,
            is_balance_known: true,
            ends_in_error: false,
            counters: Counters::default(),
            observer,
        }
    }

    /// Tells the observer, which can change nothing.
    pub fn raise(&mut self, state: &State, event: Event) {
        let Self { context, ledger, site, callers, counters, ends_in_error, observer, .. } = self;
        let view = View { context, state, ledger, site: *site, callers, counters, ends_in_error: *ends_in_error };
        observer.on(&view, &event);
    }

    pub fn input_object(&mut self, path: AccessPath, origin: Origin) -> Object {
        Object {
            length: Some(self.ledger.symbols.input(&path, Aspect::Length)),
            escaped: true,
            exact: true,
            inputs: [path.clone()].into(),
            ..Object::new(self.ledger.symbols.input(&path, Aspect::Type), origin)
        }
    }

    /// False once the fuel is gone, which it is at once if the user wants to stop.
    pub fn can_go_on(&mut self) -> bool {
        if self.fuel <= self.next_poll {
            self.fuel = if self.context.stop.is_asked() { 0 } else { self.fuel };
            self.next_poll = self.fuel.saturating_sub(FUEL_BETWEEN_POLLS);
        }
        self.fuel > 0
    }

    pub fn origin(&self, source: OriginKind) -> Origin {
        Origin { location: self.site.location, kind: source }
    }

    pub fn range(&self, state: &State, value: &Linear) -> Range {
        state.facts.range(&self.ledger.symbols, value)
    }

    pub fn assume(&self, state: &mut State, value: &Linear, range: &Range) -> bool {
        state.facts.assume(&self.ledger.symbols, value, range)
    }

    /// Only a function that the module calls needs conditions.
    pub fn condition(&self, facts: &Facts) -> Condition {
        if self.is_helper() { Condition::of(&self.ledger.symbols, facts) } else { Condition::default() }
    }

    pub fn types(&self, state: &State, id: ObjectId) -> TypeSet {
        state.types(&self.ledger.symbols, id)
    }

    pub fn kind_among(&mut self, types: TypeSet) -> Linear {
        self.ledger.symbols.unknown(types.into())
    }

    pub fn add_unknown(&mut self, state: &mut State, types: TypeSet, source: OriginKind) -> ObjectId {
        let kind = self.kind_among(types);
        state.add(Object::unknown(kind, self.origin(source)))
    }

    /// Records something about each input that the object may be.
    pub fn record(&mut self, state: &State, id: ObjectId, change: impl Fn(&mut Usage)) {
        for path in &state.object(id).inputs {
            change(self.usage.entry(path.clone()).or_default());
        }
    }
}
