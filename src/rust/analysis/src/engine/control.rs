//! Moves states through a function's blocks until its loops settle.

use super::forecast::Forecast;
use super::loop_head::LoopHead;
use super::trend::LoopVariables;
use super::unrolling::Unrolling;
use super::{Interpreter, RESULT, Site};
use crate::domain::{Branch, Linear, Range, State, Value};
use crate::graph::{Counter, Fixed, Flow, Stop};
use crate::program::{BlockId, Function, FunctionId, Instruction, Kind, Location, Operation, Terminator};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;

/// A state that has returned, with the `return` statement.
pub(super) type Returned = (State, Location);

/// One call of a function.
struct Activation<'a> {
    id: FunctionId,
    function: &'a Function,
    flow: &'a Flow,
    /// The states that wait at each position of the flow.
    waiting: BTreeMap<usize, Vec<State>>,
    heads: FxHashMap<usize, LoopHead>,
    unrolling: FxHashMap<usize, Unrolling>,
    forecast: Forecast,
    returned: Vec<Returned>,
    /// The caller is on its way to an error.
    ends_in_error: bool,
}

impl Interpreter<'_> {
    /// Runs a function on states whose top frame holds its arguments.
    pub(super) fn run(&mut self, id: FunctionId, states: Vec<State>) -> Vec<Returned> {
        let context = self.context;
        let mut call = Activation {
            id,
            function: &context.program.functions[id],
            flow: context.flow(id).expect("only functions with a flow are run"),
            waiting: BTreeMap::from([(0, states)]),
            heads: FxHashMap::default(),
            unrolling: FxHashMap::default(),
            forecast: Forecast::default(),
            returned: Vec::new(),
            ends_in_error: self.ends_in_error,
        };
        while let Some((position, states)) = call.waiting.pop_first().filter(|_| self.can_go_on()) {
            call.forecast.move_to(call.flow, call.flow.stops[position]);
            if self.callers.is_empty() && !self.effort.is_last && call.forecast.is_hopeless(self.fuel) {
                self.fuel = 0;
                break;
            }
            let (block, states) = match call.flow.stops[position] {
                Stop::Block(block) => match call.flow.loop_headed_by(block) {
                    Some(id) => (block, self.enter_loop(&mut call, id, states)),
                    // The value of `a && b` is tested at once, and a merge would forget what made it true.
                    None if call.function.blocks[block].tests_own_phi() && states.len() <= 2 * self.effort.states => {
                        (block, states)
                    }
                    // Inside a loop that only computes, a constant is no flag.
                    None if call.flow.loop_of[block].is_some_and(|id| call.flow.loops[id].is_numeric) => {
                        (block, self.merge_numbers(states))
                    }
                    None => (block, self.merge(states)),
                },
                Stop::Repeat(id) => (call.flow.loops[id].head, self.repeat_loop(&mut call, id, states)),
            };
            self.run_block(&mut call, block, states, None);
        }
        self.counters.leave_loops(id, |_| false);
        self.ends_in_error = call.ends_in_error;
        call.returned
    }

    fn enter_loop(&mut self, call: &mut Activation, id: usize, states: Vec<State>) -> Vec<State> {
        let looped = &call.flow.loops[id];
        if looped.parent.is_none() {
            // The loops before it have settled.
            call.heads.clear();
        }
        let states = self.merge(states);
        self.site.function = call.id;
        looped
            .counter
            .or(looped.search)
            .into_iter()
            .for_each(|counter| self.counters.enter_loop(call.id, counter, &states));
        // A search of unknown length cannot be unrolled, and its first round needs no state of its own.
        let is_open = |search: &Counter| {
            let bound = |state: &State| state.get(search.bound.register()?)?.number().cloned();
            states.iter().all(|state| bound(state).is_some_and(|bound| !bound.terms.is_empty()))
        };
        let counter = looped.counter.or(looped.search.filter(is_open));
        let variables = LoopVariables::of(call.function, looped);
        if let Some(unrolling) = Unrolling::of(looped, counter, &states).filter(|_| self.effort.unrolls) {
            call.unrolling.insert(id, unrolling);
        } else {
            call.unrolling.remove(&id);
            if looped.is_numeric {
                return call.heads.entry(id).or_default().start_after_some_rounds(self, states, variables, counter);
            }
        }
        call.forecast.enter_loop(id, self.fuel);
        call.heads.entry(id).or_default().start(self, states)
    }

    fn repeat_loop(&mut self, call: &mut Activation, id: usize, states: Vec<State>) -> Vec<State> {
        let head = call.heads.entry(id).or_default();
        if call.unrolling.get_mut(&id).is_some_and(Unrolling::begin_round) {
            let states = self.merge(states);
            return head.start(self, states);
        }
        call.unrolling.remove(&id);
        head.absorb(self, states, LoopVariables::of(call.function, &call.flow.loops[id]))
    }

    /// `from` is the `return` statement that jumped to an epilogue.
    fn run_block(&mut self, call: &mut Activation, id: BlockId, mut states: Vec<State>, from: Option<Location>) {
        let block = &call.function.blocks[id];
        self.ends_in_error = call.ends_in_error || !call.flow.can_return[id];
        if !call.flow.can_return[id] && self.reports_no_ordinary_error(block) {
            states.iter_mut().for_each(|state| state.is_last_resort = true);
        }
        let counter = call.flow.loop_headed_by(id).and_then(|looped| Some((looped, call.flow.loops[looped].counter?)));
        let search = call.flow.loop_headed_by(id).and_then(|looped| call.flow.loops[looped].search);
        // An epilogue is run at once, before the rest of the loop that returns.
        if !matches!(block.terminator, Terminator::Return(_)) {
            self.counters.leave_loops(call.id, |looped| call.flow.contains(looped, id));
        }
        for instruction in &block.instructions {
            self.fuel = self.fuel.saturating_sub(states.len());
            if states.is_empty() || !self.can_go_on() {
                return;
            }
            self.move_to(call.id, instruction.result, instruction.location);
            if let Some((invoke, handler)) = instruction.as_call().and_then(|invoke| Some((invoke, invoke.unwind?))) {
                for state in states.clone() {
                    let thrown = self.throw(state, invoke);
                    self.follow(call, id, handler, thrown);
                }
            }
            if let Some((looped, counter)) = counter.filter(|(_, counter)| counter.test == instruction.result) {
                self.test_counter(looped, counter, instruction, &mut states);
            }
            if let Some(search) = search.filter(|search| search.test == instruction.result) {
                self.counters.search(call.id, search, instruction, &states);
            }
            states = self.execute(instruction, states);
            for state in &mut states {
                for register in call.flow.liveness.dying_after(instruction.result) {
                    state.take(*register);
                }
                self.tidy(state);
            }
        }
        self.fuel = self.fuel.saturating_sub(states.len());
        self.move_to(call.id, RESULT, from.unwrap_or(block.location));
        for state in states {
            self.leave(call, id, state);
        }
    }

    fn move_to(&mut self, function: FunctionId, register: u32, location: Location) {
        let known = if location.line > 0 { location } else { self.site.location };
        self.site = Site { function, register, location: known };
        self.ledger.here = known;
    }

    /// `test` is the comparison at the head of a counting loop.
    fn test_counter(&mut self, looped: usize, counter: Counter, test: &Instruction, states: &mut [State]) {
        let Operation::Compare { left, right, kind, .. } = test.operation else { return };
        // A loop's symbols may change their meaning from one pass to the next.
        self.counters.leave_loops(self.site.function, |other| other != looped);
        for state in states {
            let value = self.number(state, if counter.step > 0 { left } else { right }, kind);
            let bound = self.number(state, counter.bound, kind);
            self.counters.count(self.site.function, looped, counter, &value, &bound);
            self.bound_counter(state, counter, &value, &bound);
        }
    }

    /// A counter that starts before its end stops exactly there, which `UNPROTECT(n)` after a loop relies on.
    fn bound_counter(&mut self, state: &mut State, counter: Counter, value: &Linear, bound: &Linear) {
        let is_fixed = match counter.fixed {
            Fixed::No => false,
            Fixed::Yes => true,
            Fixed::IfLengthsAre => bound.symbols().all(|symbol| self.ledger.symbols.unknowns(symbol).is_empty()),
        };
        let end = bound.shifted(counter.last + counter.step);
        let left = |from: &Linear| end.minus(from)?.times(counter.step);
        let start = self.counters.start(self.site.function, counter).and_then(left);
        // A negative count of objects to release is beyond the model.
        let counts_protections = || value.symbols().any(|own| state.depth.symbols().any(|other| own == other));
        if let Some((start, left)) = start.zip(left(value)).filter(|_| is_fixed && !value.terms.is_empty())
            && (self.range(state, &start).lowest() >= Some(0) || counts_protections())
        {
            let mut facts = state.facts.clone();
            if facts.assume(&self.ledger.symbols, &left, &Range::at_least(0)) {
                state.facts = facts;
            }
        }
    }

    fn leave(&mut self, call: &mut Activation, id: BlockId, mut state: State) {
        let (value, mut edges): (Linear, SmallVec<[(BlockId, Range); 2]>) = match &call.function.blocks[id].terminator {
            Terminator::Unreachable => return,
            Terminator::Return(value) => {
                let value = value.map(|value| self.value(&mut state, value, call.function.result));
                if let Some(returned) = value.as_ref().and_then(Value::object) {
                    self.note_use(&mut state, returned);
                }
                state.keep_registers(&[]);
                value.into_iter().for_each(|value| state.set(RESULT, value));
                return call.returned.push((state, self.site.location));
            }
            Terminator::Jump(target) => return self.follow(call, id, *target, state),
            Terminator::Any(targets) => (0.into(), targets.iter().map(|target| (*target, Range::all())).collect()),
            Terminator::Branch { condition, yes, no } => (
                self.number(&mut state, *condition, Kind::Integer(1)),
                smallvec![(*yes, Range::point(1)), (*no, Range::point(0))],
            ),
            Terminator::Switch { value, cases, default } => {
                let mut values: BTreeMap<BlockId, Vec<i64>> = BTreeMap::new();
                cases.iter().for_each(|(value, target)| values.entry(*target).or_default().push(*value));
                let others = (*default, Range::of(cases.iter().map(|case| case.0)).complement());
                let edges = values.into_iter().map(|(target, values)| (target, Range::of(values)));
                (self.number(&mut state, *value, Kind::Integer(64)), edges.chain([others]).collect())
            }
        };
        let default = match call.function.blocks[id].terminator {
            Terminator::Switch { default, .. } => Some(default).filter(|default| !call.flow.can_return[*default]),
            _ => None,
        };
        let possible = self.range(&state, &value);
        let mut taken = Vec::new();
        edges.retain(|edge| !edge.1.meet(&possible).is_empty());
        let forks = edges.len() > 1;
        // The last edge gets the state itself, which it can then change in place.
        for (mut state, (target, range)) in std::iter::repeat_n(state, edges.len()).zip(edges) {
            if self.assume(&mut state, &value, &range) {
                state.is_last_resort |= forks && self.has_failed_to_allocate(&state, &value);
                if forks && !self.ends_in_error && !call.flow.can_return[target] {
                    state.has_failed_assertion = self.is_test_of_memory(&value);
                }
                state.is_last_resort |= forks && Some(target) == default && self.is_own_code(&value);
                self.drop_unopened(&mut state);
                taken.push((target, state));
            }
        }
        for looped in std::iter::successors(call.flow.loop_of[id], |inner| call.flow.loops[*inner].parent) {
            let stays = |target: BlockId| call.flow.contains(looped, target);
            let may_leave = taken.iter().any(|edge| !stays(edge.0) && call.flow.can_return[edge.0]);
            if may_leave && taken.iter().any(|edge| stays(edge.0)) {
                call.unrolling.remove(&looped);
            } else if may_leave && let Some(unrolling) = call.unrolling.get_mut(&looped) {
                unrolling.note_exit();
            }
        }
        let (site, forks) = (self.site, taken.len() > 1);
        for (target, mut state) in taken {
            self.site = site;
            if forks {
                let branch = Branch {
                    from: site.location,
                    to: call.function.blocks[target].start(),
                    depth: self.callers.len(),
                    tests_objects: self.depends_on_objects(&value),
                    tests_memory: self.is_test_of_memory(&value),
                };
                state.trace = self.ledger.trace.extend(state.trace, branch);
            }
            self.follow(call, id, target, state);
        }
    }

    fn follow(&mut self, call: &mut Activation, from: BlockId, to: BlockId, mut state: State) {
        let block = &call.function.blocks[to];
        let is_live = |register| call.flow.liveness.is_live(to, register);
        let phis = block.phis.iter().filter(|phi| is_live(phi.result));
        let values: SmallVec<[(_, Option<Value>); 4]> =
            phis.map(|phi| (phi.result, self.known(&mut state, phi.from(from), phi.kind))).collect();
        state.keep_registers(call.flow.liveness.on_entry(to));
        for (register, value) in values {
            match value {
                Some(value) => self.assign(&mut state, register, value),
                None => drop(state.take(register)),
            }
        }
        if self.callers.is_empty() && !block.is_epilogue {
            let statement = state.resources.leaving.unwrap_or(self.site.location);
            state.resources.leaving = block.is_cleanup.then_some(statement);
        }
        // Each way of returning is kept apart, so that the alternatives stay distinct.
        if matches!(block.terminator, Terminator::Return(_))
            && block.instructions.iter().all(|one| one.as_call().is_none())
        {
            return self.run_block(call, to, vec![state], block.is_epilogue.then_some(self.site.location));
        }
        call.waiting.entry(call.flow.stop_after(from, to)).or_default().push(state);
    }
}
