//! Applies a callee's summary at a call.

use super::arguments::{Arguments, number_at, object_at, pointer_at, pointers};
use super::{Event, Interpreter};
use crate::access::{Access, AccessPath, Aspect};
use crate::api::Writes;
use crate::domain::{Key, Label, Linear, Object, ObjectId, Origin, Pointer, Range, Reason, Rooting, State, Value};
use crate::program::FunctionId;
use crate::summary::{Part, Shape, Size, Summary, Usage, add_name};

/// What a summary's inputs stand for at one call.
struct Binding<'a> {
    arguments: &'a Arguments,
    /// The state before the call.
    before: State,
    /// The state once the callee's writes are allowed for. It may have read an argument after any of them.
    after: State,
    origin: Origin,
}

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
        let (function, summary, effects) =
            (&context.program.functions[callee], &context.summaries[callee], &context.effects[callee]);
        if !function.is_defined() {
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
        let before = state.clone();
        if effects.raises {
            // A callee that frees what it is given may do so before it jumps.
            let frees =
                pointers(arguments).any(|(position, _)| inputs_of(summary, position).any(|entry| entry.1.freed));
            let freed: Vec<ObjectId> = state.resources.held().map(|held| held.object).filter(|_| frees).collect();
            self.raise(&state, Event::Jump { by: origin, released: &freed });
        }
        if summary.collects {
            self.collect_in_callee(&mut state, summary, arguments, origin);
        }
        self.apply_side_effects(&mut state, callee, arguments);

        let binding = Binding { arguments, before, after: state.clone(), origin };
        let mut outcomes = Vec::new();
        for exit in summary.exits_for_callers() {
            let mut state = state.clone();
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
                .map(|part| self.rebuild(&mut state, part, &binding, None));
            if value != Some(None) {
                outcomes.push((state, value.flatten()));
            }
        }
        outcomes
    }

    /// What a callee with a body writes and lets escape, however it ends.
    pub(super) fn apply_side_effects(&mut self, state: &mut State, callee: FunctionId, arguments: &Arguments) {
        let context = self.context;
        let (function, summary, effects) =
            (&context.program.functions[callee], &context.summaries[callee], &context.effects[callee]);
        let reason = if summary.is_interpreted || !context.program.is_library(callee) {
            Reason::Escaped
        } else {
            Reason::Library
        };
        for (position, pointer) in pointers(arguments) {
            self.apply_writes(state, summary, arguments, position, pointer);
            for path in summary.escaped.iter().filter(|path| path.parameter == position) {
                match path.is_root() {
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
        if self.callback_collects(&state, arguments) {
            let given: Vec<ObjectId> = pointers(arguments).map(|(_, pointer)| pointer.object).collect();
            self.collect(&mut state, &given, origin);
        }
        if !function.only_reads || function.result == crate::program::Kind::Pointer {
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
        arguments: &Arguments,
        position: usize,
        pointer: &Pointer,
    ) {
        let id = pointer.object;
        for (path, usage) in inputs_of(summary, position).filter(|entry| !entry.1.writes.is_empty()) {
            let mut facts = state.facts.clone();
            let may_hold = |(flag, range): &(usize, Range)| {
                number_at(arguments, *flag).is_none_or(|given| facts.assume(&self.ledger.symbols, given, range))
            };
            if !usage.written_when.iter().all(may_hold) {
                continue;
            }
            self.facts_at_write = Some(facts);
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
                self.raise(state, Event::Write { object: id, unasked: std::slice::from_ref(&written) });
            }
            self.usage.entry(written).or_default().note_write(usage.as_write(), object.sharing_tested, &when);
        }
    }

    /// `None` when the callee cannot return this, given the arguments. `rooting` is that of the holder.
    fn rebuild(
        &mut self,
        state: &mut State,
        part: &Part,
        binding: &Binding,
        rooting: Option<Rooting>,
    ) -> Option<Value> {
        let shape = match part {
            Part::Object(shape) => shape,
            Part::Number(size, range) => {
                return self.rebuild_number(state, size.as_ref(), range, binding).map(Value::from);
            }
        };
        let mut pointer = match shape
            .inputs
            .first()
            .filter(|path| shape.exact && path.is_root())
            .and_then(|path| pointer_at(binding.arguments, path.parameter))
        {
            Some(given) => self.require(state, given.object, shape.kinds).then(|| given.clone())?,
            None => self.rebuild_object(state, shape, binding, rooting)?.into(),
        };
        let id = pointer.object;
        let rooting =
            Some(if state.object(id).rooting == Rooting::Rooted { Rooting::Rooted } else { Rooting::Unrooted });
        for (key, part) in &shape.slots {
            // An argument may be known better here than in the callee.
            if state.object(id).slot(key).is_none()
                && !(shape.interior && matches!(key, Key::Cell(..)))
                && pointer.offset == Some(0.into())
            {
                let value = self.rebuild(state, part, binding, rooting)?;
                if state.object(id).escaped {
                    state.escape(&mut self.ledger, &value);
                }
                state.object_mut(id).set_slot(key.clone(), value);
            }
        }
        if shape.interior {
            pointer.interior |= !shape.kinds.has(crate::types::C_MEMORY);
            pointer.offset = None;
        }
        Some(Value::Pointer(pointer))
    }

    fn rebuild_object(
        &mut self,
        state: &mut State,
        shape: &Shape,
        binding: &Binding,
        rooting: Option<Rooting>,
    ) -> Option<ObjectId> {
        let kind = self.rebuild_number(state, shape.kind.as_ref(), &shape.kinds.into(), binding)?;
        let mut object = Object {
            length: shape.length.as_ref().and_then(|length| self.evaluate(length, binding)),
            label: shape.text.clone().map_or(Label::None, Label::Text),
            rest: shape.rest,
            all_attributes: shape.all_attributes,
            escaped: shape.escaped,
            unknown_origin: shape.escaped,
            sharing_tested: shape.sharing_tested,
            rooting: if shape.is_unrooted { rooting.unwrap_or(Rooting::Unrooted) } else { Rooting::Rooted },
            origins: shape.origins.clone(),
            ..Object::new(kind, binding.origin)
        };
        for path in &shape.inputs {
            let Some(given) = object_at(binding.arguments, path.parameter) else { continue };
            if path.is_root() {
                let may_match = self.types(state, given).overlaps(shape.kinds);
                if may_match {
                    state.escape(&mut self.ledger, &given.into());
                    object.inputs.extend(state.object(given).inputs.iter().cloned());
                    object.sharing_tested |= state.object(given).sharing_tested;
                }
            } else {
                self.escape_parts(state, given, |_| true);
                object.inputs.extend(state.object(given).inputs.iter().map(|own| own.then(Access::Anywhere)));
            }
        }
        object.inputs.dedup();
        let id = state.add(object);
        if shape.owned {
            state.resources.acquire(binding.origin.location, id);
        }
        Some(id)
    }

    fn rebuild_number(
        &mut self,
        state: &mut State,
        size: Option<&Size>,
        range: &Range,
        binding: &Binding,
    ) -> Option<Linear> {
        match size.and_then(|size| self.evaluate(size, binding)) {
            Some(number) => {
                self.assume(state, &number, range).then(|| state.facts.simplify(&self.ledger.symbols, &number))
            }
            None => Some(self.ledger.symbols.unknown(range.clone())),
        }
    }

    fn evaluate(&mut self, size: &Size, binding: &Binding) -> Option<Linear> {
        match size {
            Size::Sum(terms, constant) => terms.iter().try_fold(Linear::checked(*constant)?, |sum, (factor, term)| {
                sum.plus_times(*factor, &self.evaluate(term, binding)?)
            }),
            Size::Product(a, b) => {
                let (a, b) = (self.evaluate(a, binding)?, self.evaluate(b, binding)?);
                Some(self.ledger.symbols.product(&a, &b))
            }
            Size::Input(path, Aspect::Number) => number_at(binding.arguments, path.parameter).cloned(),
            Size::Input(path, aspect) => {
                let (id, before) = (object_at(binding.arguments, path.parameter)?, &binding.before);
                match aspect {
                    Aspect::Type if path.is_root() => Some(before.object(id).kind.clone()),
                    Aspect::Length if path.is_root() => self.known_length(before, id),
                    Aspect::Rows | Aspect::Columns if path.is_root() => {
                        Some(self.extent(&binding.after, id, i64::from(*aspect == Aspect::Columns)))
                    }
                    _ => {
                        self.unchanged_input(before, id).map(|own| self.ledger.symbols.input(&own.join(path), *aspect))
                    }
                }
            }
        }
    }
}

fn inputs_of(summary: &Summary, position: usize) -> impl Iterator<Item = (&AccessPath, &Usage)> {
    summary.usage.range(AccessPath::root(position)..AccessPath::root(position + 1))
}
