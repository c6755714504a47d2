//! Calls: through a row of the API table, by interpreting the callee, or through its summary.

use super::arguments::{Arguments, object_at, pointers};
use super::event::CallView;
use super::{Event, Interpreter, RESULT};
use crate::api::{Model, Source, Writes};
use crate::domain::{Origin, OriginKind, Reason, Rooting, State, Value};
use crate::program::{Argument, Call, FunctionId, Instruction, Kind, Operand, Register};
use crate::summary::Reshapes;
use crate::types::TypeSet;

impl Interpreter<'_> {
    pub(super) fn call(&mut self, instruction: &Instruction, call: &Call, states: Vec<State>) -> Vec<State> {
        if let Some(callee) = call.callee.function() {
            return self.call_function(instruction, call, callee, states);
        }
        let mut after = Vec::new();
        for mut state in states {
            let target = self.pointer(&mut state, call.callee);
            match *state.object(target.object).label.clone().functions() {
                [] => {
                    let arguments = self.arguments(&mut state, call);
                    self.call_unknown(&mut state, &arguments);
                    self.call_own_unknown(&mut state, Some(arguments.len()));
                    self.finish(&mut state, instruction, None, OriginKind::IndirectCall);
                    after.push(state);
                }
                [callee] => after.extend(self.call_function(instruction, call, callee, vec![state])),
                ref callees => after.extend(self.call_any(instruction, call, callees, state)),
            }
        }
        after
    }

    fn call_any(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        callees: &[FunctionId],
        mut state: State,
    ) -> Vec<State> {
        // What chose the callee may have chosen the arguments too.
        let was_doubtful = std::mem::replace(&mut state.may_be_infeasible, true);
        let mut after = Vec::new();
        for callee in callees {
            after.extend(self.call_function(instruction, call, *callee, vec![state.clone()]));
        }
        let is_even = after.iter().all(|one| one.depth == state.depth);
        after.iter_mut().for_each(|state| state.may_be_infeasible = was_doubtful || !is_even);
        self.merge(after)
    }

    /// A callee that is not known may be one of the package's own, which can reach objects through globals.
    pub(super) fn call_own_unknown(&mut self, state: &mut State, arguments: Option<usize>) {
        self.invalidate_escaped(state, Writes::CONTENTS);
        self.reshape_escaped(state, Reshapes::of(self.context.reshaped_through_pointer(arguments), TypeSet::OBJECT));
    }

    fn call_function(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        callee: FunctionId,
        states: Vec<State>,
    ) -> Vec<State> {
        let function = &self.context.program.functions[callee];
        let is_running = self.callers.iter().chain([&self.site]).any(|site| site.function == callee);
        let kinds = || call.arguments.iter().map(|argument| argument.kind);
        let matches = || kinds().eq(function.parameters.iter().map(|parameter| parameter.kind));
        if self.effort.expands && self.context.is_inlined(callee) && !is_running && matches() {
            return self.inline(instruction, call, callee, states);
        }
        let origin = self.origin(OriginKind::Call(callee));
        let before = states.len();
        let mut after = Vec::with_capacity(before);
        for mut state in states {
            let arguments = self.arguments(&mut state, call);
            self.begin_call(&mut state, call, callee, &arguments);
            let outcomes = match self.context.rows[callee] {
                Some(row) => self.apply_row(state, row, &arguments, origin),
                None => self.apply_summary(state, callee, &arguments, origin),
            };
            for (mut state, value) in outcomes {
                self.finish(&mut state, instruction, value, origin.kind);
                after.push(state);
            }
        }
        if after.len() > before { self.merge(after) } else { after }
    }

    fn begin_call(&mut self, state: &mut State, call: &Call, callee: FunctionId, arguments: &Arguments) {
        let at_risk = self.arguments_at_risk(state, call, arguments);
        self.raise(state, Event::Call(&CallView { callee, arguments, at_risk: &at_risk }));
        // Its later uses are no new fault.
        for id in at_risk.iter().filter_map(|risk| object_at(arguments, risk.0)) {
            state.object_mut(id).rooting = Rooting::Rooted;
        }
    }

    /// C may make the new object of one argument before it runs the calls in another.
    fn arguments_at_risk(&self, state: &State, call: &Call, arguments: &Arguments) -> Vec<(usize, Origin)> {
        if call.arguments.iter().filter(|argument| !argument.nested_calls.is_empty()).count() < 2 {
            return Vec::new();
        }
        let alive = state.survivors(&[]);
        let risk = |position: usize| {
            let argument = &call.arguments[position];
            let is_made_here = argument.value == Operand::Register(*argument.nested_calls.first()?);
            let id = object_at(arguments, position).filter(|_| is_made_here)?;
            let is_late =
                |argument| state.object(id).rooting == Rooting::Unrooted && self.protects_new_object(argument);
            let is_rival = |other| !alive[id] || is_late(argument) && is_late(other);
            let others = call.arguments.iter().enumerate().filter(|other| other.0 != position && is_rival(other.1));
            Some((position, others.flat_map(|other| &other.1.nested_calls).find_map(|inner| self.collector(*inner))?))
        };
        (0..call.arguments.len()).filter_map(risk).collect()
    }

    /// Whether the argument is like `PROTECT(mkString(s))`, whose two calls C may separate.
    fn protects_new_object(&self, argument: &Argument) -> bool {
        let function = &self.context.program.functions[self.site.function];
        let call_of = |value: Operand| {
            let register = value.register().filter(|register| argument.nested_calls.contains(register))?;
            let call = self.context.instruction(self.site.function, register)?.as_call()?;
            Some((call, self.context.rows[call.callee.function()?]?))
        };
        let protect = call_of(argument.value).filter(|(_, row)| row.model == Some(Model::Protect));
        let inner = protect.and_then(|(call, _)| call_of(call.arguments.first()?.value));
        // C++17 finishes one argument before it starts another.
        let is_cxx = |file: &str| file.ends_with(".cpp") || file.ends_with(".cc");
        inner.is_some_and(|(_, row)| row.result.source == Source::Fresh)
            && !self.context.program.file_of(function.location).is_some_and(is_cxx)
    }

    /// The call that gives a register its value, if it may collect.
    fn collector(&self, register: Register) -> Option<Origin> {
        let context = self.context;
        let instruction = context.instruction(self.site.function, register)?;
        let call = instruction.as_call()?;
        let callee = call.callee.function()?;
        let name = || context.program.text_at(call.arguments.first()?.value);
        let collects =
            context.rows[callee].map_or(context.summaries[callee].collects, |row| context.api.collects(row, name));
        collects.then_some(Origin { location: instruction.location, kind: OriginKind::Call(callee) })
    }

    fn arguments(&mut self, state: &mut State, call: &Call) -> Vec<Option<Value>> {
        call.arguments.iter().map(|argument| self.known(state, argument.value, argument.kind)).collect()
    }

    fn finish(&mut self, state: &mut State, instruction: &Instruction, value: Option<Value>, source: OriginKind) {
        let fits = |value: &Value| value.object().is_some() == (instruction.kind == Kind::Pointer);
        let unknown = |this: &mut Self, state| {
            (instruction.kind == Kind::Pointer).then(|| this.unknown(state, Kind::Pointer, source))
        };
        if let Some(value) = value.filter(fits).or_else(|| unknown(self, state)) {
            self.assign(state, instruction.result, value);
        }
    }

    fn inline(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        callee: FunctionId,
        mut states: Vec<State>,
    ) -> Vec<State> {
        let site = self.site;
        let liveness = &self.context.flow(site.function).expect("it is being run").liveness;
        for state in &mut states {
            let arguments = self.arguments(state, call);
            self.begin_call(state, call, callee, &arguments);
            if self.context.program.is_library(callee) {
                // A smart pointer takes over what it is given.
                pointers(&arguments).for_each(|(_, pointer)| state.settle(&mut self.ledger, pointer.object));
            }
            liveness.dying_after(instruction.result).iter().for_each(|register| drop(state.take(*register)));
            state.push_frame();
            (0..)
                .zip(arguments)
                .filter_map(|(register, value)| Some((register, value?)))
                .for_each(|(register, value)| state.set(register, value));
        }
        self.callers.push(site);
        let returned = self.run(callee, states);
        self.callers.pop();
        self.site = site;
        let is_used = self.result_is_used();
        let resume = |(mut state, _): (State, _)| {
            self.receive_resources(&mut state);
            let value = state.take(RESULT);
            state.pop_frame();
            if is_used {
                self.finish(&mut state, instruction, value, OriginKind::Call(callee));
            }
            state
        };
        let states = returned.into_iter().map(resume).collect();
        self.merge(states)
    }

    pub(super) fn result_is_used(&self) -> bool {
        let flow = self.context.flow(self.site.function).expect("it is being run");
        !flow.liveness.dying_after(self.site.register).contains(&self.site.register)
    }

    /// The state in which a C++ exception from `call` arrives.
    pub(super) fn throw(&mut self, mut state: State, call: &Call) -> State {
        if call.callee.function().is_none_or(|callee| self.context.rows[callee].is_none()) {
            let arguments = self.arguments(&mut state, call);
            // What the callee wrote before it threw is recorded when the call itself is run.
            let recorded = (self.ledger.escaped.clone(), self.writes_unknown, self.writes_escaped);
            self.call_unknown(&mut state, &arguments);
            (self.ledger.escaped, self.writes_unknown, self.writes_escaped) = recorded;
        }
        state.may_be_infeasible = true;
        state
    }

    pub(super) fn call_unknown(&mut self, state: &mut State, arguments: &Arguments) {
        let mut writes = Writes::DATA;
        for pointer in pointers(arguments).map(|(_, pointer)| pointer) {
            self.note_use(state, pointer.object);
            state.escape_for(&mut self.ledger, &Value::Pointer(pointer.clone()), Reason::UnknownCallee);
            let object = state.object(pointer.object);
            if object.exposes_objects() {
                writes |= Writes::CONTENTS;
            }
            let callbacks = object.label.functions().iter().map(|callback| &self.context.effects[*callback]);
            for callback in callbacks.filter(|callback| callback.may_change_objects()) {
                writes |= Writes::CONTENTS | callback.reshapes;
            }
        }
        self.write_anywhere(state, writes - Writes::SHAPE);
        self.reshape_escaped(state, Reshapes::of(writes, TypeSet::OBJECT));
    }
}
