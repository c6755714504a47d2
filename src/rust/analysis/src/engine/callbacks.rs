//! What happens when a library calls the functions that it is given, any number of times.

use super::Interpreter;
use super::arguments::{Arguments, pointer_at, pointers};
use super::rebuild::Binding;
use crate::api::{Contract, Role};
use crate::domain::{Origin, Pointer, State, Value};
use crate::program::{Function, FunctionId, Kind};
use crate::types::C_MEMORY;

impl Interpreter<'_> {
    /// The callbacks look after their data: they may protect it, or free it when an error jumps out.
    pub(super) fn hand_over_data(&mut self, state: &mut State, row: &Contract, arguments: &Arguments) {
        for (_, data) in pointers(arguments).filter(|argument| row.is_callback_data(argument.0)) {
            if !data.interior && state.object(data.object).inputs.is_empty() {
                state.escape(&mut self.ledger, &Value::Pointer(data.clone()));
            }
        }
    }

    pub(super) fn call_back(&mut self, state: &mut State, row: &Contract, arguments: &Arguments, origin: Origin) {
        let with_role =
            |role| pointers(arguments).filter(move |given| row.use_of(given.0).is_some_and(|own| own.role == role));
        for (position, given) in with_role(Role::Memory) {
            if !row.is_callback_data(position) {
                // A callback may be shown any of the pointers in it.
                self.escape_parts(state, given.object, |key| key.position().is_some());
            } else if !with_role(Role::Callback).any(|callback| row.data_of(callback.0) == Some(position)) {
                self.call_unknown(state, &arguments[position..=position]);
            }
        }
        for (position, callback) in with_role(Role::Callback) {
            let data = row.data_of(position).and_then(|position| pointer_at(arguments, position));
            match self.defined_functions(state, callback) {
                Some(all) => all.into_iter().for_each(|id| self.call_known(state, id, data, origin)),
                _ if self.types(state, callback.object).has(C_MEMORY) => {
                    self.call_unknown(state, &[data.cloned().map(Value::Pointer)]);
                    self.call_own_unknown(state, None);
                }
                _ => {}
            }
        }
    }

    fn defined_functions(&self, state: &State, pointer: &Pointer) -> Option<Vec<FunctionId>> {
        let all = state.object(pointer.object).label.functions();
        let is_defined = |id: &FunctionId| self.context.program.functions[*id].is_defined();
        (!all.is_empty() && all.iter().all(is_defined)).then(|| all.to_vec())
    }

    /// The outcomes of a call that gives what one of its callbacks gave. `None` unless all of them are known.
    pub(super) fn results_of_callbacks(
        &mut self,
        state: &State,
        row: &Contract,
        arguments: &Arguments,
        origin: Origin,
    ) -> Option<Vec<(State, Option<Value>)>> {
        let givers = row.parameters.iter().enumerate().filter(|parameter| parameter.1.gives_result);
        let mut outcomes = Vec::new();
        for (position, _) in givers.filter(|_| self.result_is_used()).collect::<Vec<_>>() {
            for id in self.defined_functions(state, pointer_at(arguments, position)?)? {
                for exit in self.context.summaries[id].exits_for_callers() {
                    // The arguments of a callback are not known, so neither are its sizes.
                    let (mut state, binding) = (state.clone(), Binding::new(&[], state, origin));
                    let value = self.rebuild(&mut state, exit.value.as_ref()?, &binding)?;
                    // Another callback may run after it.
                    self.forget_escaped_from(&mut state, binding.before.objects().end);
                    outcomes.push((state, Some(value)));
                }
            }
        }
        (!outcomes.is_empty()).then_some(outcomes)
    }

    fn call_known(&mut self, state: &mut State, id: FunctionId, data: Option<&Pointer>, origin: Origin) {
        let callback = &self.context.program.functions[id];
        let (receiver, data) = (data_parameter(callback), data.cloned().map(Value::Pointer));
        if let Some(data) = data.as_ref().filter(|_| receiver.is_none()) {
            // Now any of the unknown arguments may be it.
            state.escape(&mut self.ledger, data);
        }
        let argument = |(position, parameter): (usize, &crate::program::Parameter)| match &data {
            Some(data) if receiver == Some(position) => Some(data.clone()),
            _ => (parameter.kind == Kind::Pointer).then(|| self.unknown(state, Kind::Pointer, origin.kind)),
        };
        let arguments: Vec<Option<Value>> = callback.parameters.iter().enumerate().map(argument).collect();
        for (position, pointer) in pointers(&arguments) {
            self.inherit_usage(state, &self.context.summaries[id], position, pointer.object);
        }
        self.apply_side_effects(state, id, &self.context.summaries[id], &arguments, &Default::default());
        // The library may hand on what the callback returns.
        if let Some(data) = data.filter(|_| callback.result == Kind::Pointer && self.result_is_used()) {
            state.escape(&mut self.ledger, &data);
        }
    }
}

/// The one parameter through which a callback can take its data.
fn data_parameter(callback: &Function) -> Option<usize> {
    let pointers = || callback.parameters.iter().enumerate().filter(|parameter| parameter.1.kind == Kind::Pointer);
    let untyped = pointers().filter(|parameter| parameter.1.declared.as_ref().is_some_and(|own| own.base == "void"));
    let only = |positions: Vec<usize>| if let [position] = positions[..] { Some(position) } else { None };
    only(untyped.map(|parameter| parameter.0).collect())
        .or_else(|| only(pointers().map(|parameter| parameter.0).collect()))
}
