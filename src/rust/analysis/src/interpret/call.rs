//! Calls: through a row of the API table, by interpreting the callee, or through its summary.

use super::summary::Reshapes;
use super::{Interpreter, RESULT};
use crate::api::{Contract, Guard, Place, Role, Source, Use, Writes};
use crate::domain::{Event, Key, Label, Note, Object, ObjectId, Pointer, State, Value};
use crate::program::{Call, FunctionId, Instruction, Kind};
use crate::types::{C_MEMORY, CHAR, NIL, PROMISE, SYMBOL, TypeSet};

/// The values passed to a call. A floating-point number is usually not tracked.
pub(super) type Arguments = [Option<Value>];

impl Interpreter<'_> {
    pub(super) fn call(&mut self, instruction: &Instruction, call: &Call, states: Vec<State>) -> Vec<State> {
        if let Some(callee) = call.callee.function() {
            return self.call_function(instruction, call, callee, states);
        }
        let mut after = Vec::new();
        for mut state in states {
            let target = self.pointer(&mut state, call.callee);
            if let Label::Function(callee) = state.object(target.object).label {
                after.extend(self.call_function(instruction, call, callee, vec![state]));
            } else {
                let arguments = self.arguments(&mut state, call);
                self.call_unknown(&mut state, &arguments);
                self.call_own_unknown(&mut state, Some(arguments.len()));
                self.finish(&mut state, instruction, None, Event::IndirectCall);
                after.push(state);
            }
        }
        after
    }

    /// A callee that is not known may be one of the package's own, which can reach objects through globals.
    pub(super) fn call_own_unknown(&mut self, state: &mut State, arguments: Option<usize>) {
        self.disturb(state, Writes::CONTENTS);
        self.reshape_open(state, Reshapes::of(self.world.reshaped_through_pointer(arguments), TypeSet::OBJECT));
    }

    fn call_function(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        callee: FunctionId,
        states: Vec<State>,
    ) -> Vec<State> {
        let function = &self.world.program.functions[callee];
        let is_running = self.callers.iter().chain([&self.site]).any(|site| site.function == callee);
        let kinds = || call.arguments.iter().map(|argument| argument.kind);
        let matches = || kinds().eq(function.parameters.iter().map(|parameter| parameter.kind));
        if self.effort.expands && self.world.is_inlined(callee) && !is_running && matches() {
            return self.inline(instruction, call, callee, states);
        }
        let note = self.note(Event::Call(callee));
        let before = states.len();
        let mut after = Vec::with_capacity(before);
        for mut state in states {
            let arguments = self.arguments(&mut state, call);
            self.watch_arguments(&mut state, call, callee, &arguments);
            let outcomes = match self.world.rows[callee] {
                Some(row) => self.apply_row(state, row, &arguments, note).into_iter().collect(),
                None => self.replay(state, callee, &arguments, note),
            };
            for (mut state, value) in outcomes {
                self.finish(&mut state, instruction, value, note.event);
                after.push(state);
            }
        }
        if after.len() > before { self.merge(after) } else { after }
    }

    fn arguments(&mut self, state: &mut State, call: &Call) -> Vec<Option<Value>> {
        call.arguments.iter().map(|argument| self.known(state, argument.value, argument.kind)).collect()
    }

    fn finish(&mut self, state: &mut State, instruction: &Instruction, value: Option<Value>, event: Event) {
        let fits = |value: &Value| value.object().is_some() == (instruction.kind == Kind::Pointer);
        let unknown = |this: &mut Self, state| {
            (instruction.kind == Kind::Pointer).then(|| this.unknown(state, Kind::Pointer, event))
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
        let liveness = &self.world.flow(site.function).expect("it is being run").liveness;
        for state in &mut states {
            let arguments = self.arguments(state, call);
            self.watch_arguments(state, call, callee, &arguments);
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
            let value = state.take(RESULT);
            state.pop_frame();
            if is_used {
                self.finish(&mut state, instruction, value, Event::Call(callee));
            }
            state
        };
        let states = returned.into_iter().map(resume).collect();
        self.merge(states)
    }

    pub(super) fn result_is_used(&self) -> bool {
        let flow = self.world.flow(self.site.function).expect("it is being run");
        !flow.liveness.dying_after(self.site.register).contains(&self.site.register)
    }

    /// The state in which a C++ exception from `call` arrives.
    pub(super) fn throw(&mut self, mut state: State, call: &Call) -> State {
        if call.callee.function().is_none_or(|callee| self.world.rows[callee].is_none()) {
            let arguments = self.arguments(&mut state, call);
            // What the callee wrote before it threw is recorded when the call itself is run.
            let recorded = (self.ledger.escaped.clone(), self.writes_foreign, self.writes_open);
            self.call_unknown(&mut state, &arguments);
            (self.ledger.escaped, self.writes_foreign, self.writes_open) = recorded;
        }
        state.blurred = true;
        state
    }

    pub(super) fn call_unknown(&mut self, state: &mut State, arguments: &Arguments) {
        let mut writes = Writes::DATA;
        for pointer in pointers(arguments).map(|(_, pointer)| pointer) {
            self.touch(state, pointer.object);
            state.escape(&mut self.ledger, &Value::Pointer(pointer.clone()));
            let object = state.object(pointer.object);
            if exposes_objects(object) {
                writes |= Writes::CONTENTS;
            }
            if let Label::Function(callback) = object.label
                && self.world.effects[callback].may_change_objects()
            {
                writes |= Writes::CONTENTS | self.world.effects[callback].reshapes;
            }
        }
        self.write_anywhere(state, writes - Writes::SHAPE);
        self.reshape_open(state, Reshapes::of(writes, TypeSet::OBJECT));
    }

    /// `None` when the call does not return.
    fn apply_row(
        &mut self,
        mut state: State,
        row: &Contract,
        arguments: &Arguments,
        note: Note,
    ) -> Option<(State, Option<Value>)> {
        let uses =
            || pointers(arguments).filter_map(|(position, pointer)| Some((position, pointer, row.use_of(position)?)));
        for (position, pointer, parameter) in uses().filter(|entry| entry.2.role != Role::Ignored) {
            if let Some(wanted) = parameter.accepts {
                self.watch_type(&state, pointer.object, wanted, note, position);
            }
            if parameter.into.is_some() {
                self.watch_stored(&state, pointer.object, note, position);
            }
            self.inspect(&mut state, pointer, parameter, arguments, note).then_some(())?;
        }
        self.moves_protect_stack |= self.callers.is_empty() && row.moves_protect_stack();
        self.hand_over_data(&mut state, row, arguments);
        if row.raises {
            self.watch_jump(&state, note, &[]);
        }
        let installed = pointer_at(arguments, 0)
            .filter(|_| row.result.source == Source::Permanent)
            .and_then(|name| self.text(&state, name));
        if row.collects && !installed.is_some_and(|name| self.world.api.has_symbol(&name))
            || self.callback_collects(&state, arguments)
        {
            let guarded: Vec<ObjectId> =
                uses().filter(|entry| entry.2.guard == Guard::Callee).map(|entry| entry.1.object).collect();
            self.collect(&mut state, &guarded, note);
            for (_, pointer, _) in uses()
                .filter(|entry| entry.2.guard == Guard::Caller && entry.2.role == Role::Object && !row.never_returns)
            {
                self.touch(&mut state, pointer.object);
            }
        }
        if row.never_returns {
            return None;
        }
        if let Some(value) = row.model.and_then(|model| self.apply_model(&mut state, model, arguments, note)) {
            let value = value.or_else(|| self.produce(&mut state, row, arguments, note));
            return Some((state, value));
        }
        let unlisted: Vec<Option<Value>> = arguments
            .iter()
            .enumerate()
            .filter(|entry| row.use_of(entry.0).is_none())
            .map(|entry| entry.1.clone())
            .collect();
        if row.calls_back() {
            self.call_back(&mut state, row, arguments, note);
        }
        if pointers(&unlisted).next().is_some() {
            self.call_unknown(&mut state, &unlisted);
        }
        if row.evaluates {
            self.run_r_code(&mut state);
        } else if row.raises {
            // The handler of an interrupt may call back into the package.
            self.disturb(&mut state, Writes::DATA);
        }
        let is_changed = |parameter: &Use| parameter.changeable || !parameter.writes.is_empty();
        // As with `copyMostAttrib()`, an object that is changed may take the parts of another.
        let mixes_parts = uses().all(|entry| entry.2.into.is_none())
            && uses().any(|entry| entry.2.role == Role::Object && is_changed(entry.2));
        for (_, pointer, parameter) in uses().filter(|entry| !row.is_callback_data(entry.0)) {
            if mixes_parts && parameter.role == Role::Object && !is_changed(parameter) {
                self.share_parts(&mut state, pointer.object);
            }
            self.change(&mut state, pointer, parameter);
        }
        let value = self.produce(&mut state, row, arguments, note);
        let made = value.as_ref().and_then(Value::object);
        // The value of a promise or a variable is kept where it was found.
        let is_lookup = |id| self.types(&state, id).within(TypeSet::of(&[PROMISE, SYMBOL]));
        if let Some(made) = made.filter(|_| row.raises && object_at(arguments, 0).is_some_and(is_lookup)) {
            state.make_safe(made);
        }
        let may_be_given = made.is_some_and(|made| {
            matches!(row.result.source, Source::Fresh | Source::Held)
                && state.object(made).foreign
                && !self.types(&state, made).within(TypeSet::of(&[CHAR, SYMBOL, NIL]))
        });
        for (_, pointer, parameter) in uses() {
            if let Some((receiver, places)) = &parameter.into {
                let receiver = receiver.map_or(made, |position| object_at(arguments, position));
                self.put(&mut state, receiver, places, pointer.object, arguments, note);
            }
            if may_be_given && parameter.role == Role::Object && self.result_is_used() {
                let life = state.object(pointer.object).life;
                state.escape(&mut self.ledger, &pointer.object.into());
                state.object_mut(pointer.object).life = life;
            }
        }
        Some((state, value))
    }

    pub(super) fn callback_collects(&self, state: &State, arguments: &Arguments) -> bool {
        let collects =
            |id| matches!(state.object(id).label, Label::Function(callback) if self.world.effects[callback].collects);
        pointers(arguments).any(|(_, pointer)| collects(pointer.object))
    }

    /// What the callee demands of an argument. False if the argument cannot meet it.
    fn inspect(
        &mut self,
        state: &mut State,
        pointer: &Pointer,
        parameter: &Use,
        arguments: &Arguments,
        note: Note,
    ) -> bool {
        let id = pointer.object;
        self.touch(state, id);
        if parameter.role != Role::Object {
            return true;
        }
        self.used_as(state, id, parameter.used_as);
        if let Some(accepted) = parameter.accepts.filter(|accepted| !self.types(state, id).within(*accepted)) {
            self.type_evidence(state, id, note);
            if !self.require(state, id, accepted) {
                return false;
            }
        }
        if let Some(index) = parameter.index.and_then(|position| number_at(arguments, position)) {
            self.index(state, id, index);
        }
        true
    }

    fn change(&mut self, state: &mut State, pointer: &Pointer, parameter: &Use) {
        match parameter.role {
            _ if !parameter.changeable => {}
            Role::Object => {
                for link in self.chain(state, pointer.object) {
                    self.write(state, &link.into(), Writes::CONTENTS | Writes::DOUBTFUL);
                }
            }
            _ => self.write(state, pointer, Writes::DATA | Writes::DOUBTFUL),
        }
        if !parameter.writes.is_empty() {
            // SET_REAL_ELT and its like change only data.
            let is_plain = parameter.index.is_some() && self.types(state, pointer.object).within(TypeSet::PLAIN);
            // R changes environments and external pointers in place, so the caller expects it.
            state.object_mut(pointer.object).checked |= parameter.used_as.overlaps(TypeSet::REFERENCE);
            self.write(state, pointer, if is_plain { Writes::DATA } else { parameter.writes });
        }
        if parameter.role == Role::Freed {
            self.disown(state, pointer.object);
        }
        if parameter.stored {
            state.escape(&mut self.ledger, &Value::Pointer(pointer.clone()));
        }
    }

    pub(super) fn disown(&mut self, state: &mut State, id: ObjectId) {
        self.record(state, id, |usage| usage.freed = true);
        let twins = state.twins(id);
        state.owned.retain(|owned| owned.1 != id && !twins.contains(&owned.1));
    }

    /// Makes `value` the part of `receiver` that `places` lead to.
    fn put(
        &mut self,
        state: &mut State,
        receiver: Option<ObjectId>,
        places: &[Place],
        value: ObjectId,
        arguments: &Arguments,
        note: Note,
    ) {
        let Some((receiver, (last, way))) = receiver.zip(places.split_last()) else {
            return state.escape(&mut self.ledger, &value.into());
        };
        // The cells of a new pairlist are its own.
        let is_new = state.object(receiver).notes.iter().eq([note]) && !state.object(receiver).open;
        let holder = way.iter().fold(receiver, |holder, place| match place {
            Place::Cdr if is_new && state.object(holder).slot(&Key::Cdr).is_none() => {
                self.add_cell(state, holder, note)
            }
            _ => self.part(state, holder, place, arguments, note),
        });
        match self.key(state, last, arguments) {
            // A slot holds a placeholder for NULL, which getAttrib() would give.
            Some(key) if matches!(last, Place::Slot(_)) && self.types(state, value) == TypeSet::of(&[NIL]) => {
                let placeholder = self.add_foreign(state, TypeSet::of(&[NIL, SYMBOL]), note.event);
                self.set_child(state, holder, key, placeholder);
            }
            Some(Key::Attribute(name)) if matches!(last, Place::Attribute(_)) => {
                self.set_attribute(state, holder, &name, value, note)
            }
            Some(key) if key != Key::attribute(".Data") => self.set_child(state, holder, key, value),
            _ => {
                self.write(state, &holder.into(), Writes::ATTRIBUTES);
                state.escape(&mut self.ledger, &value.into());
            }
        }
    }
}

/// Whether code that is not followed can reach R objects through it.
pub(super) fn exposes_objects(object: &Object) -> bool {
    let holds_pointers = || object.slots.iter().any(|slot| slot.1.object().is_some());
    object.open && (object.kind.as_constant() != Some(C_MEMORY) || holds_pointers())
}

pub(super) fn pointers(arguments: &Arguments) -> impl Iterator<Item = (usize, &Pointer)> {
    arguments.iter().enumerate().filter_map(|(position, value)| match value {
        Some(Value::Pointer(pointer)) => Some((position, pointer)),
        _ => None,
    })
}

pub(super) fn pointer_at(arguments: &Arguments, position: usize) -> Option<&Pointer> {
    if let Some(Value::Pointer(pointer)) = arguments.get(position)? { Some(pointer) } else { None }
}

pub(super) fn object_at(arguments: &Arguments, position: usize) -> Option<ObjectId> {
    pointer_at(arguments, position).map(|pointer| pointer.object)
}

pub(super) fn number_at(arguments: &Arguments, position: usize) -> Option<&crate::domain::Linear> {
    arguments.get(position)?.as_ref()?.number()
}
