//! Applies a callee's summary at a call.

use super::arguments::{Arguments, pointer_at, pointers};
use super::rebuild::Binding;
use super::{Event, Interpreter};
use crate::access::{Access, AccessPath};
use crate::api::Writes;
use crate::domain::{Facts, ObjectId, Origin, Pointer, Reason, State, Value};
use crate::program::{FunctionId, Kind};
use crate::summary::{Exit, Jump, Summary, Usage, add_name};
use std::collections::BTreeMap;

/// For each input that a callee writes only under a condition, the caller's facts then. `None` if that is never.
pub(super) type WriteFacts<'a> = BTreeMap<&'a AccessPath, Option<Facts>>;

impl Interpreter<'_> {
    /// A state and a result for each way in which the callee returns.
    pub(super) fn apply_summary(
        &mut self,
        mut state: State,
        callee: FunctionId,
        arguments: &Arguments,
        origin: Origin,
    ) -> Vec<(State, Option<Value>)> {
        let context = self.context;
        let specialised = self.specialised(&state, callee, arguments);
        let summary = specialised.as_deref().unwrap_or(&context.summaries[callee]);
        if !context.program.functions[callee].is_defined() {
            return self
                .call_external(state, callee, arguments, origin)
                .into_iter()
                .map(|state| (state, None))
                .collect();
        }
        for (position, pointer) in pointers(arguments) {
            self.note_use(&mut state, pointer.object);
            if let Some(wanted) = summary.usage.get(&AccessPath::root(position)).and_then(|usage| usage.accepts) {
                self.raise(&state, Event::Demand { object: pointer.object, wanted, by: origin, position });
            }
            if !self.pass_on(&mut state, summary, position, pointer.object) {
                return Vec::new();
            }
        }
        // Each condition is on the arguments as they are given.
        let mut binding = Binding::new(arguments, &state, origin);
        let exits: Vec<(&Exit, Facts)> = summary
            .exits_for_callers()
            .iter()
            .filter_map(|exit| Some((exit, self.facts_when(&exit.when, &binding)?)))
            .collect();
        let is_conditional = |entry: &(&AccessPath, &Usage)| !entry.1.written_when.always_holds();
        let written = summary.usage.iter().filter(is_conditional);
        let written = written.map(|(path, usage)| (path, self.facts_when(&usage.written_when, &binding))).collect();
        self.apply_jumps(&state, summary, &binding);
        self.apply_generator_uses(&state, summary, &binding);
        if exits.iter().any(|exit| exit.0.collects) {
            self.collect_in_callee(&mut state, summary, arguments, origin);
        }
        self.apply_side_effects(&mut state, callee, summary, arguments, &written);

        binding.after = Some(state.clone());
        let mut outcomes = Vec::new();
        for (exit, facts) in exits {
            let mut state = state.clone();
            state.facts = facts;
            state.is_last_resort |= exit.is_last_resort;
            state.may_be_infeasible |= exit.may_be_infeasible;
            state.resources.generator = state.resources.generator.then(exit.generator);
            for pointer in exit.released.iter().filter_map(|position| pointer_at(arguments, *position)) {
                self.release(&mut state, pointer, origin);
            }
            match exit.balance {
                Some(released @ ..0) => self.unprotect(&mut state, &(-released).into()),
                Some(held) => state.depth = state.depth.shifted(held),
                None => state.depth = self.ledger.symbols.any(),
            }
            if exit.balance.is_none_or(|held| held > 0) {
                // The entries that it left may hold any argument.
                pointers(arguments).for_each(|(_, pointer)| {
                    state.assume_rooted(&mut self.ledger, pointer.object, Reason::StackUnknown)
                });
            }
            let value = exit
                .value
                .as_ref()
                .filter(|_| self.result_is_used())
                .map(|part| self.rebuild(&mut state, part, &binding));
            if value != Some(None) {
                outcomes.push((state, value.flatten()));
            }
        }
        outcomes
    }

    fn apply_jumps(&mut self, state: &State, summary: &Summary, binding: &Binding) {
        // A callee that frees what it is given may do so before it jumps.
        let frees = |(position, _)| inputs_of(summary, position).any(|entry| entry.1.freed);
        let is_freeing = !summary.jumps.is_empty() && pointers(binding.arguments).any(frees);
        let freed: Vec<ObjectId> = state.resources.held().map(|held| held.object).filter(|_| is_freeing).collect();
        for Jump { when, from } in &summary.jumps {
            if let Some(facts) = self.facts_when(when, binding) {
                let mut state = state.clone();
                state.facts = facts;
                self.jump(&state, binding.origin, from.filter(|_| !summary.exits.is_empty()), &freed);
            }
        }
    }

    /// What a callee with a body writes and lets escape, however it ends.
    pub(super) fn apply_side_effects(
        &mut self,
        state: &mut State,
        callee: FunctionId,
        summary: &Summary,
        arguments: &Arguments,
        written: &WriteFacts,
    ) {
        let context = self.context;
        let (function, effects) = (&context.program.functions[callee], &context.effects[callee]);
        let reason = if summary.is_interpreted || !context.program.is_library(callee) {
            Reason::Escaped
        } else {
            Reason::Library
        };
        for (position, pointer) in pointers(arguments) {
            self.apply_writes(state, summary, written, position, pointer);
            // An address that travels as an integer is not followed in the callee.
            if function.parameters.get(position).is_some_and(|parameter| parameter.kind != Kind::Pointer) {
                state.escape(&mut self.ledger, &Value::Pointer(pointer.clone()));
            }
            for path in summary.escaped.iter().filter(|path| path.parameter == position) {
                match path.is_root() {
                    true if summary.lent.contains(path) && !pointer.interior => {
                        state.lend(&mut self.ledger, pointer.object)
                    }
                    true => state.escape_for(&mut self.ledger, &Value::Pointer(pointer.clone()), reason),
                    false => self.share_parts(state, pointer.object),
                }
            }
        }
        if let Some(extra) = arguments.get(function.parameters.len()..).filter(|extra| pointers(extra).next().is_some())
        {
            pointers(extra).for_each(|(_, pointer)| state.escape(&mut self.ledger, &Value::Pointer(pointer.clone())));
        }
        let is_handed_on = |(position, pointer): (usize, &Pointer)| {
            summary.escaped.iter().any(|path| path.parameter == position)
                && !pointer.interior
                && state.object(pointer.object).exposes_objects()
        };
        if !summary.is_interpreted && effects.calls_unknown && pointers(arguments).any(is_handed_on) {
            self.invalidate_escaped(state, Writes::CONTENTS);
        }
        self.reshape_escaped(state, summary.reshapes_escaped);
        if summary.evaluates {
            self.run_r_code(state);
        }
        self.writes_unknown |= summary.writes_unknown;
        let may_reach_ours = summary.writes_unknown
            || summary.usage.iter().any(|(path, usage)| !path.is_root() && !usage.writes.is_empty());
        self.invalidate_escaped(
            state,
            summary.writes_escaped & if may_reach_ours { Writes::CONTENTS } else { Writes::DATA },
        );
    }

    fn call_external(
        &mut self,
        mut state: State,
        callee: FunctionId,
        arguments: &Arguments,
        origin: Origin,
    ) -> Option<State> {
        let function = &self.context.program.functions[callee];
        self.lend_generator(&mut state, arguments);
        if self.callback_raises(&state, arguments) {
            // The callback may release what the arguments lead to.
            let mut state = state.clone();
            pointers(arguments).for_each(|(_, pointer)| state.escape(&mut self.ledger, &pointer.object.into()));
            self.jump(&state, origin, None, &[]);
        }
        if self.callback_collects(&state, arguments) {
            let given: Vec<ObjectId> = pointers(arguments).map(|(_, pointer)| pointer.object).collect();
            self.collect(&mut state, &given, origin);
        }
        if !function.only_reads || function.result == Kind::Pointer {
            self.call_unknown(&mut state, arguments);
        }
        (!function.never_returns).then_some(state)
    }

    /// Notes how the callee reads an argument, for the inputs that the argument may be.
    pub(super) fn inherit_usage(&mut self, state: &State, summary: &Summary, position: usize, id: ObjectId) {
        for (path, inner) in inputs_of(summary, position) {
            let object = state.object(id);
            let own: Vec<AccessPath> = object
                .inputs
                .iter()
                .map(|own| if object.exact || path.is_root() { own.join(path) } else { own.then(Access::Anywhere) })
                .collect();
            for own in own {
                let usage = self.usage.entry(own).or_default();
                usage.used_as |= inner.used_as;
                usage.tested |= inner.tested;
                usage.sharing_tested |= inner.sharing_tested;
                usage.evidence.extend(&inner.evidence);
                inner.fields.iter().for_each(|name| add_name(&mut usage.fields, name));
                inner.slots.iter().for_each(|name| add_name(&mut usage.slots, name));
            }
        }
    }

    /// Takes on what the callee needs of an argument. False if the argument cannot meet it.
    fn pass_on(&mut self, state: &mut State, summary: &Summary, position: usize, id: ObjectId) -> bool {
        self.inherit_usage(state, summary, position, id);
        let Some(usage) = summary.usage.get(&AccessPath::root(position)) else { return true };
        if usage.least_length > 0 && state.object(id).exact {
            self.index(state, id, &(usage.least_length - 1).into());
        }
        usage.accepts.is_none_or(|accepted| self.require(state, id, accepted))
    }

    fn collect_in_callee(&mut self, state: &mut State, summary: &Summary, arguments: &Arguments, origin: Origin) {
        let usage = |position| summary.usage.get(&AccessPath::root(position));
        let is_kept = |position| summary.escaped.contains(&AccessPath::root(position));
        // A pointer to an object's data cannot keep the object alive.
        let is_guarded = |(position, pointer): &(usize, &Pointer)| {
            !pointer.interior && (usage(*position).is_none_or(|usage| usage.protected) || is_kept(*position))
        };
        let guarded: Vec<ObjectId> = pointers(arguments).filter(is_guarded).map(|entry| entry.1.object).collect();
        self.collect(state, &guarded, origin);
        for (position, pointer) in pointers(arguments).filter(|entry| !is_guarded(entry)) {
            if is_kept(position) || usage(position).is_some_and(|usage| usage.used_after_collection) {
                self.note_use(state, pointer.object);
            }
        }
    }

    fn apply_writes(
        &mut self,
        state: &mut State,
        summary: &Summary,
        written: &WriteFacts,
        position: usize,
        pointer: &Pointer,
    ) {
        let id = pointer.object;
        for (path, usage) in inputs_of(summary, position).filter(|entry| !entry.1.writes.is_empty()) {
            self.facts_at_write = match written.get(path) {
                Some(None) => continue,
                facts => facts.cloned().flatten(),
            };
            let was_tested = state.object(id).sharing_tested;
            state.object_mut(id).sharing_tested |= !usage.is_written_unasked;
            if path.is_root() {
                // A doubtful write may reach the cells or environments that follow.
                let doubted = if usage.is_surely_written { Vec::new() } else { self.chain(state, id) };
                doubted.iter().skip(1).for_each(|link| self.write(state, &(*link).into(), usage.as_write()));
                self.write(state, pointer, usage.as_write());
            } else {
                self.write_inside(state, id, path, usage);
            }
            self.facts_at_write = None;
            state.object_mut(id).sharing_tested = was_tested;
            if usage.freed {
                self.disown(state, id);
            }
        }
    }

    fn write_inside(&mut self, state: &mut State, id: ObjectId, path: &AccessPath, usage: &Usage) {
        self.escape_parts(state, id, |_| true);
        let object = state.object(id);
        // The parts of anything but an input are reached through pointers that have just escaped.
        self.writes_unknown |= !object.exact;
        self.writes_input |= object.exact;
        let when = self.write_condition(state);
        for own in &object.inputs {
            let written = if object.exact { own.join(path) } else { own.then(Access::Anywhere) };
            if !object.sharing_tested {
                self.raise(
                    state,
                    Event::Write { object: id, writes: Writes::PARTS, unasked: std::slice::from_ref(&written) },
                );
            }
            self.usage.entry(written).or_default().note_write(usage.as_write(), object.sharing_tested, &when);
        }
    }
}

fn inputs_of(summary: &Summary, position: usize) -> impl Iterator<Item = (&AccessPath, &Usage)> {
    summary.usage.range(AccessPath::root(position)..AccessPath::root(position + 1))
}
