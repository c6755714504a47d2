//! Notices faults as the interpreter passes them.
//!
//! A fault needs evidence. A state on which it shows is enough when that state follows real paths. Where
//! code often guards against the case in ways that are not followed, every state must show it.

use super::call::{Arguments, object_at};
use super::control::Returned;
use super::{Interpreter, RESULT, Site};
use crate::api::Source;
use crate::domain::{Event, Life, Linear, Note, ObjectId, Range, State, Symbol, Variable};
use crate::fault::{Check, Fault, Kind, Subject};
use crate::graph::Counter;
use crate::path::Path;
use crate::program::{Call, FunctionId, Instruction, Location, Operand, Operation, Register};
use crate::shape::Size;
use crate::types::{C_NULL, NIL, TypeSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// One place at which something is checked: the outermost call, the instruction, and which argument.
type Place = (Check, Register, Site, usize);

/// Stands for the argument in a place at which only a change of length clears a suspicion.
const STEADY_LENGTH: usize = 1;

#[derive(Default)]
pub(super) struct Watch {
    faults: Vec<Fault>,
    /// Faults that count only if no state passes the same place cleanly.
    suspected: Vec<(Place, Fault)>,
    passed: FxHashSet<Place>,
    /// The first value of each loop's counter, by function and test.
    starts: FxHashMap<(FunctionId, Register), Option<Linear>>,
    counts: Vec<Count>,
    /// The length that each indexed object had when first seen.
    lengths: FxHashMap<Place, Option<i64>>,
}

/// A symbol that counts the rounds of a loop in progress.
struct Count {
    symbol: Symbol,
    function: FunctionId,
    looped: usize,
    /// Its first and last values.
    extremes: Vec<Linear>,
}

impl Watch {
    pub fn into_faults(mut self) -> Vec<Fault> {
        for (_, fault) in std::mem::take(&mut self.suspected)
            .into_iter()
            .filter(|entry| !self.passed.contains(&entry.0))
            .collect::<Vec<_>>()
        {
            self.add(fault);
        }
        self.faults
    }

    /// Forgets the counters of the loops that `function` has left.
    pub fn leave_loops(&mut self, function: FunctionId, is_inside: impl Fn(usize) -> bool) {
        self.counts.retain(|count| count.function != function || is_inside(count.looped));
    }

    fn add(&mut self, fault: Fault) {
        // The same fault comes from many states in a row, so the latest are the likeliest matches.
        if !self.faults.iter().rev().any(|known| known.is_same(&fault)) {
            self.faults.push(fault);
        }
    }
}

impl Interpreter<'_> {
    fn fault(&self, state: &State, id: ObjectId, kind: Kind) -> Fault {
        let object = state.object(id);
        let subject =
            Subject { variable: object.variable, input: object.inputs.first().cloned(), origins: object.notes.clone() };
        Fault { location: self.outermost(), inner: self.site.location, subject, kind }
    }

    /// A helper that is interpreted in place has had its own faults reported.
    fn belongs_to_helper(&self, fault: &Fault) -> bool {
        let helpers = self.callers.iter().chain([&self.site]).skip(1);
        let is_same = |own: &Fault| match (&own.kind, &fault.kind) {
            (Kind::Unprotected { .. }, Kind::Unprotected { .. }) => {
                own.subject.origins.iter().any(|note| fault.subject.origins.iter().any(|other| other == note))
            }
            (Kind::Mutated { .. }, _) => false,
            _ => own.is_same(fault),
        };
        helpers.flat_map(|site| &self.world.summaries[site.function].faults).any(is_same)
    }

    fn report(&mut self, fault: Fault) {
        if !self.belongs_to_helper(&fault) {
            self.watch.add(fault);
        }
    }

    fn place(&self, check: Check, argument: usize) -> Place {
        (check, self.callers.first().unwrap_or(&self.site).register, self.site, argument)
    }

    fn suspect(&mut self, fault: Fault, argument: usize, is_enough: bool) {
        let place = self.place(fault.kind.check(), argument);
        if is_enough {
            self.report(fault);
        } else if !self.belongs_to_helper(&fault) && !self.watch.suspected.iter().any(|known| known.0 == place) {
            self.watch.suspected.push((place, fault));
        }
    }

    /// The call that is running, as the function being summarised sees it.
    pub(super) fn outermost_call(&self, own: Note) -> Note {
        match (self.callers.first(), self.callers.get(1)) {
            (Some(first), next) => {
                Note { location: first.location, event: Event::Call(next.unwrap_or(&self.site).function) }
            }
            _ => own,
        }
    }

    pub(super) fn watch_use(&mut self, state: &mut State, id: ObjectId) {
        let Life::Stale(collector) = state.object(id).life else {
            if state.blurred || !self.watch.suspected.is_empty() {
                self.watch.passed.insert(self.place(Check::UnprotectedValue, self.variable_of(state, id)));
            }
            return;
        };
        let used = self.outermost();
        let is_passed = collector.location == used && self.site.register != RESULT;
        let fault = self.fault(state, id, Kind::Unprotected { collector, used, is_passed });
        // What an error message is built from is not worth a finding.
        if !self.is_doomed {
            self.suspect(Fault { location: collector.location, ..fault }, self.variable_of(state, id), !state.blurred);
        }
        // Its parts were lost with it, and one PROTECT saves them all.
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            if state.object(id).life != Life::Safe {
                state.object_mut(id).life = Life::Safe;
                waiting.extend(state.object(id).parts());
            }
        }
    }

    /// A new object in one argument may be made before another argument allocates.
    pub(super) fn watch_arguments(
        &mut self,
        state: &mut State,
        call: &Call,
        callee: FunctionId,
        arguments: &Arguments,
    ) {
        if call.arguments.iter().filter(|argument| !argument.nested_calls.is_empty()).count() < 2 {
            return;
        }
        let alive = state.survivors(&[]);
        for (position, argument) in call.arguments.iter().enumerate() {
            let is_made_here =
                argument.nested_calls.first().is_some_and(|made| argument.value == Operand::Register(*made));
            let Some(id) = object_at(arguments, position).filter(|id| is_made_here && !alive[*id]) else { continue };
            let others = call.arguments.iter().enumerate().filter(|other| other.0 != position);
            if let Some(other) = others.flat_map(|other| &other.1.nested_calls).find_map(|inner| self.collector(*inner))
            {
                self.report(self.fault(state, id, Kind::Arguments { callee, other }));
                state.object_mut(id).life = Life::Safe;
            }
        }
    }

    fn collector(&self, register: Register) -> Option<Note> {
        let world = self.world;
        let instruction = world.program.functions[self.site.function].instruction(register)?;
        let call = instruction.as_call()?;
        let callee = call.callee.function()?;
        let name = call.arguments.first().and_then(|argument| world.program.text_at(argument.value));
        let collects = match world.rows[callee] {
            Some(row) => {
                row.collects
                    && !(row.result.source == Source::Permanent && name.is_some_and(|name| world.api.has_symbol(&name)))
            }
            None => world.effects[callee].collects,
        };
        collects.then_some(Note { location: instruction.location, event: Event::Call(callee) })
    }

    /// `argument` tells apart the objects that one call is given.
    pub(super) fn watch_type(&mut self, state: &State, id: ObjectId, wanted: TypeSet, accessor: Note, argument: usize) {
        let found = self.types(state, id);
        if found.overlaps(wanted) || !found.within(TypeSet::OBJECT) {
            self.watch.passed.insert(self.place(Check::WrongAccessor, argument));
        } else {
            // Code that has an accessor for this type too is choosing between them, by some test that is not followed.
            let chooses = self.has_accessor_for(found);
            if chooses && !self.callers.is_empty() {
                return;
            }
            // A lookup that finds nothing gives NULL, and the accessor's error is how the code rejects that.
            let is_enough = !chooses
                && !state.blurred
                && found != TypeSet::of(&[NIL])
                && state.object(id).kind.as_constant().is_some();
            self.suspect(self.fault(state, id, Kind::WrongAccessor { accessor, found, wanted }), argument, is_enough);
        }
    }

    fn has_accessor_for(&self, types: TypeSet) -> bool {
        let calls = self.world.program.functions[self.site.function].instructions().filter_map(Instruction::as_call);
        let mut rows = calls.filter_map(|call| self.world.rows[call.callee.function()?]);
        rows.any(|row| {
            row.parameters.first().is_some_and(|first| first.accepts.is_some() && first.used_as.overlaps(types))
        })
    }

    pub(super) fn watch_stored(&mut self, state: &State, id: ObjectId, setter: Note, argument: usize) {
        if state.object(id).kind.as_constant() == Some(C_NULL) {
            self.suspect(self.fault(state, id, Kind::NullStored { setter }), argument, !state.blurred);
        } else {
            self.watch.passed.insert(self.place(Check::NullReturn, argument));
        }
    }

    pub(super) fn watch_loop(&mut self, counter: Counter, states: &[State]) {
        let mut starts = states.iter().map(|state| state.get(counter.phi)?.number());
        let first = starts.next().flatten().filter(|first| starts.all(|other| other == Some(*first)));
        self.watch.starts.insert((self.site.function, counter.test), first.cloned());
    }

    /// `test` is the comparison at the head of a counting loop.
    pub(super) fn watch_test(&mut self, looped: usize, counter: Counter, test: &Instruction, states: &mut [State]) {
        let Operation::Compare { left, right, kind, .. } = test.operation else { return };
        // A loop's symbols may change their meaning from one pass to the next.
        self.watch.leave_loops(self.site.function, |other| other != looped);
        for state in states {
            let value = self.number(state, if counter.step > 0 { left } else { right }, kind);
            let bound = self.number(state, counter.bound, kind);
            self.watch_counter(looped, counter, &value, &bound);
        }
    }

    fn watch_counter(&mut self, looped: usize, counter: Counter, value: &Linear, bound: &Linear) {
        let Some(symbol) = value.shifted(-value.constant).as_symbol().filter(|_| counter.runs_to_the_end) else {
            return;
        };
        let first = self.watch.starts.get(&(self.site.function, counter.test)).cloned().flatten();
        // In its first round, a counter is still some other variable.
        if first.as_ref().is_some_and(|first| first.terms == value.terms) {
            return;
        }
        let extremes =
            first.into_iter().chain([bound.shifted(counter.last)]).map(|extreme| extreme.shifted(-value.constant));
        self.watch.counts.retain(|count| count.symbol != symbol);
        self.watch.counts.push(Count { symbol, function: self.site.function, looped, extremes: extremes.collect() });
    }

    pub(super) fn watch_index(&mut self, state: &State, id: ObjectId, index: &Linear) {
        let length = state.object(id).length.as_ref().filter(|_| self.types(state, id).within(TypeSet::VECTOR));
        let excess = |index: &Linear| index.minus(length?);
        let is_beyond =
            |index: &Linear| excess(index).and_then(|excess| excess.as_constant()).is_some_and(|excess| excess >= 0);
        let is_negative = |index: &Linear| index.as_constant().is_some_and(|index| index < 0);
        // A loop reaches its counter's first and last values, unless a test on the way excludes them.
        let reached = index.terms.iter().filter(|term| term.1 > 0).find_map(|(symbol, factor)| {
            self.watch.counts.iter().find(|count| count.symbol == *symbol)?.extremes.iter().find_map(|extreme| {
                let distance = extreme.minus(&(*symbol).into())?;
                let index = index
                    .plus_times(i64::from(*factor), &distance)
                    .filter(|index| is_beyond(index) || is_negative(index))?;
                self.assume(&mut state.clone(), &distance, &Range::point(0)).then_some(index)
            })
        });
        let is_plain = reached.is_some() || is_beyond(index);
        // A length that is constant on only some paths is usually a count, on a path that counted too few.
        let (constant, steady) =
            (length.and_then(Linear::as_constant), self.place(Check::IndexOutOfBounds, STEADY_LENGTH));
        if *self.watch.lengths.entry(steady).or_insert(constant) != constant {
            self.watch.passed.insert(steady);
        }
        let index = reached.as_ref().unwrap_or(index);
        let is_below = self.range(state, index).highest().is_some_and(|highest| highest < 0);
        let is_above = excess(index).is_some_and(|excess| self.range(state, &excess).lowest() >= Some(0));
        if !is_below && !is_above {
            self.watch.passed.insert(self.place(Check::IndexOutOfBounds, 0));
            return;
        }
        let size = |value| Size::of(&self.ledger.symbols, &state.facts, value);
        let kind = Kind::OutOfBounds { index: size(index), length: length.and_then(size), is_negative: is_below };
        let is_plain = is_plain && !state.blurred;
        let evidence = if is_plain { STEADY_LENGTH } else { 0 };
        self.suspect(self.fault(state, id, kind), evidence, is_plain && constant.is_none());
    }

    pub(super) fn watch_write(&mut self, state: &State, id: ObjectId, inputs: impl IntoIterator<Item = Path>) {
        for input in inputs {
            let is_converted = state.object(id).group.is_some() && !state.object(id).exact;
            let fault = self.fault(state, id, Kind::Mutated { input, is_converted });
            self.watch.add(fault);
        }
    }

    /// Once an allocation has failed, a leak is the least of the trouble.
    pub(super) fn watch_allocations(&self, state: &mut State) {
        if state.owned.iter().any(|owned| self.types(state, owned.1) == TypeSet::of(&[C_NULL])) {
            state.owned.clear();
        }
    }

    /// An R error may jump out here. The callee looks after `passed`.
    pub(super) fn watch_jump(&mut self, state: &State, raiser: Note, passed: &[ObjectId]) {
        if state.blurred {
            return;
        }
        for (allocated, id) in state.owned.iter().filter(|owned| !passed.contains(&owned.1)) {
            self.report(self.fault(
                state,
                *id,
                Kind::Leak { allocated: *allocated, raiser: self.outermost_call(raiser) },
            ));
        }
    }

    /// Gives the balance with which callers should reckon for each state.
    pub(super) fn watch_returns(&mut self, returned: &[Returned]) -> Vec<Option<i64>> {
        let depths: Vec<Range> = returned.iter().map(|exit| self.range(&exit.0, &exit.0.depth)).collect();
        let balanced: FxHashSet<Location> =
            returned.iter().zip(&depths).filter(|(_, depth)| depth.contains(0)).map(|(exit, _)| exit.1).collect();
        let mut balances = Vec::new();
        for ((state, location), depth) in returned.iter().zip(depths) {
            self.site = Site { register: RESULT, location: *location, ..self.site };
            let is_doubtful = state.blurred && balanced.contains(location);
            balances.push(if is_doubtful { Some(0) } else { depth.as_point() });
            self.is_balance_known &= depth.as_point() == Some(0) || !depth.contains(0) && !is_doubtful;
            if !depth.contains(0) && !is_doubtful {
                let held = state.stack.iter().map(|entry| entry.location).collect();
                let kind = Kind::Imbalance { change: depth.as_point(), is_deeper: depth.lowest() > Some(0), held };
                self.watch.add(Fault { location: *location, inner: *location, subject: Subject::default(), kind });
            }
            let result = state.get(RESULT).and_then(|value| value.object());
            if let Some(id) = result.filter(|id| state.object(*id).kind.as_constant() == Some(C_NULL)) {
                self.suspect(self.fault(state, id, Kind::NullReturned), 0, !state.blurred);
            } else {
                self.watch.passed.insert(self.place(Check::NullReturn, 0));
            }
        }
        balances
    }

    /// Tells apart the objects that one instruction uses. Each assignment to a variable has a register of its own.
    fn variable_of(&self, state: &State, id: ObjectId) -> usize {
        let name = |(function, register): Variable| self.world.program.functions[function].variable(register);
        FxBuildHasher.hash_one(state.object(id).variable.and_then(name)) as usize
    }
}
