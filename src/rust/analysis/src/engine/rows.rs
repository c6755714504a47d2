//! Applies a row of the API table at a call.

use super::arguments::{Arguments, callbacks, number_at, object_at, pointer_at, pointers};
use super::objects::is_built_afresh;
use super::{Event, Interpreter};
use crate::api::{Contract, Guard, Model, Place, Role, Source, Use, Writes};
use crate::domain::{Key, ObjectId, Origin, Pointer, Rooting, State, Value};
use crate::types::{CHAR, COMPLEX, DOUBLE, INTEGER, NIL, PROMISE, SYMBOL, TypeSet};

impl Interpreter<'_> {
    /// A state and a result for each way in which the call returns.
    pub(super) fn apply_row(
        &mut self,
        state: State,
        row: &Contract,
        arguments: &Arguments,
        origin: Origin,
    ) -> Vec<(State, Option<Value>)> {
        let Some((state, value)) = self.apply_words(state, row, arguments, origin) else { return Vec::new() };
        self.results_of_callbacks(&state, row, arguments, origin).unwrap_or_else(|| vec![(state, value)])
    }

    /// `None` when the call does not return.
    fn apply_words(
        &mut self,
        mut state: State,
        row: &Contract,
        arguments: &Arguments,
        origin: Origin,
    ) -> Option<(State, Option<Value>)> {
        let uses =
            || pointers(arguments).filter_map(|(position, pointer)| Some((position, pointer, row.use_of(position)?)));
        for (position, pointer, parameter) in uses().filter(|entry| entry.2.role != Role::Ignored) {
            if let Some(wanted) = parameter.accepts {
                self.raise(&state, Event::Demand { object: pointer.object, wanted, by: origin, position });
            }
            if parameter.into.is_some() {
                self.take_as_set(&mut state, pointer.object);
                self.raise(&state, Event::Store { object: pointer.object, by: origin, position });
            }
            self.inspect(&mut state, pointer, parameter, arguments, origin).then_some(())?;
        }
        self.moves_protect_stack |= self.callers.is_empty() && row.moves_protect_stack();
        self.move_generator(&mut state, row, arguments, origin);
        self.hand_over_data(&mut state, row, arguments);
        if row.raises || !row.catches && self.callback_raises(&state, arguments) {
            self.jump(&state, origin, None, &[]);
        }
        let name = || self.text(&state, pointer_at(arguments, 0)?);
        let builds = self.builds_result(&state, row, arguments);
        if builds {
            self.collect(&mut state, object_at(arguments, 0).as_slice(), origin);
        } else if self.context.api.collects(row, name) || self.callback_collects(&state, arguments) {
            let guarded: Vec<ObjectId> =
                uses().filter(|entry| entry.2.guard == Guard::Callee).map(|entry| entry.1.object).collect();
            self.collect(&mut state, &guarded, origin);
            for (_, pointer, _) in uses()
                .filter(|entry| entry.2.guard == Guard::Caller && entry.2.role == Role::Object && !row.never_returns)
            {
                self.note_use(&mut state, pointer.object);
            }
        }
        if row.never_returns || row.model == Some(Model::Evaluate) && self.is_call_of_stop(&state, arguments) {
            return None;
        }
        if let Some(value) = row.model.and_then(|model| self.apply_model(&mut state, model, arguments, origin)) {
            let value = value.or_else(|| self.produce(&mut state, row, arguments, origin));
            return Some((state, value));
        }
        let unlisted: Vec<Option<Value>> = arguments
            .iter()
            .enumerate()
            .filter(|entry| row.use_of(entry.0).is_none())
            .map(|entry| entry.1.clone())
            .collect();
        if row.calls_back() {
            self.call_back(&mut state, row, arguments, origin);
        }
        if pointers(&unlisted).next().is_some() {
            self.call_unknown(&mut state, &unlisted);
        }
        if row.evaluates {
            self.run_r_code(&mut state);
        } else if row.raises {
            // The handler of an interrupt may call back into the package.
            self.invalidate_escaped(&mut state, Writes::DATA);
        }
        let is_changed = |parameter: &Use| parameter.changeable || !parameter.writes.is_empty();
        // As with `copyMostAttrib()`, an object that is changed may take the parts of another.
        let mixes_parts = uses().all(|entry| entry.2.into.is_none())
            && uses().any(|entry| entry.2.role == Role::Object && is_changed(entry.2));
        for (_, pointer, parameter) in uses().filter(|entry| !row.is_callback_data(entry.0)) {
            if mixes_parts && parameter.role == Role::Object && !is_changed(parameter) {
                self.share_parts(&mut state, pointer.object);
            }
            // `realloc()` moves the members to its result.
            if parameter.role == Role::Freed && row.result.source != Source::Heap {
                self.detach_members(&mut state, pointer.object);
            }
            self.change(&mut state, pointer, parameter);
            // Whether a helper grows a block often depends on memory that is not followed.
            if parameter.role == Role::Freed && (row.result.source != Source::Heap || self.callers.is_empty()) {
                self.release(&mut state, pointer, origin);
            }
        }
        let value = self.produce(&mut state, row, arguments, origin);
        let made = value.as_ref().and_then(Value::object);
        if let Some(made) = made.filter(|_| builds) {
            state.object_mut(made).rooting = Rooting::Unrooted;
        }
        if let (Some(Model::TryEvaluate), Some(made), Some(flag)) = (row.model, made, pointer_at(arguments, 2)) {
            self.report_failure(&mut state, made, flag);
        }
        // The value of a promise or a variable is kept where it was found.
        let is_lookup = |id| self.types(&state, id).within(TypeSet::of(&[PROMISE, SYMBOL]));
        if let Some(made) = made.filter(|_| row.raises && object_at(arguments, 0).is_some_and(is_lookup)) {
            state.root(made);
        }
        let may_be_given = made.is_some_and(|made| {
            matches!(row.result.source, Source::Fresh | Source::Held)
                && state.object(made).unknown_origin
                && !self.types(&state, made).within(TypeSet::of(&[CHAR, SYMBOL, NIL]))
        });
        for (_, pointer, parameter) in uses() {
            if let Some((receiver, places)) = &parameter.into {
                let receiver = receiver.map_or(made, |position| object_at(arguments, position));
                self.put(&mut state, receiver, places, pointer.object, arguments, origin);
            }
            if may_be_given && parameter.role == Role::Object && self.result_is_used() {
                state.lend(&mut self.ledger, pointer.object);
            }
        }
        Some((state, value))
    }

    /// Whether a getter that seldom allocates does so for these arguments.
    fn builds_result(&self, state: &State, row: &Contract, arguments: &Arguments) -> bool {
        let types = || object_at(arguments, 0).map_or(TypeSet::OBJECT, |id| self.types(state, id));
        match &row.result.source {
            Source::Child(_, places) => match &places[..] {
                [place @ (Place::Attribute(name) | Place::Slot(name))] => {
                    let is_slot = matches!(place, Place::Slot(_));
                    self.word(state, name, arguments).is_some_and(|name| is_built_afresh(&name, is_slot, types()))
                }
                _ => false,
            },
            _ => row.model == Some(Model::AsText) && types().within(TypeSet::of(&[INTEGER, DOUBLE, COMPLEX])),
        }
    }

    pub(super) fn callback_collects(&self, state: &State, arguments: &Arguments) -> bool {
        callbacks(state, arguments).any(|callback| self.context.effects[callback].collects)
    }

    pub(super) fn callback_raises(&self, state: &State, arguments: &Arguments) -> bool {
        callbacks(state, arguments).any(|callback| !self.context.summaries[callback].jumps.is_empty())
    }

    /// What the callee demands of an argument. False if the argument cannot meet it.
    fn inspect(
        &mut self,
        state: &mut State,
        pointer: &Pointer,
        parameter: &Use,
        arguments: &Arguments,
        origin: Origin,
    ) -> bool {
        let id = pointer.object;
        self.note_use(state, id);
        if parameter.role != Role::Object {
            return true;
        }
        self.used_as(state, id, parameter.used_as);
        if let Some(accepted) = parameter.accepts.filter(|accepted| !self.types(state, id).within(*accepted)) {
            self.type_evidence(state, id, origin);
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
            state.object_mut(pointer.object).sharing_tested |=
                parameter.used_as.overlaps(TypeSet::REFERENCE) || parameter.role == Role::Freed;
            self.write(state, pointer, if is_plain { Writes::DATA } else { parameter.writes });
        }
        if parameter.role == Role::Freed {
            self.disown(state, pointer.object);
        }
        if parameter.stored {
            state.escape(&mut self.ledger, &Value::Pointer(pointer.clone()));
        }
    }

    /// Makes `value` the part of `receiver` that `places` lead to.
    fn put(
        &mut self,
        state: &mut State,
        receiver: Option<ObjectId>,
        places: &[Place],
        value: ObjectId,
        arguments: &Arguments,
        origin: Origin,
    ) {
        let Some((receiver, (last, way))) = receiver.zip(places.split_last()) else {
            return state.escape(&mut self.ledger, &value.into());
        };
        // The cells of a new pairlist are its own.
        let is_new = state.object(receiver).origins.iter().eq([origin]) && !state.object(receiver).escaped;
        let holder = way.iter().fold(receiver, |holder, place| match place {
            Place::Cdr if is_new && state.object(holder).slot(&Key::Cdr).is_none() => {
                self.add_cell(state, holder, origin)
            }
            _ => self.part(state, holder, place, arguments, origin),
        });
        match self.key(state, last, arguments) {
            // A slot holds a placeholder for NULL, which getAttrib() would give.
            Some(key) if matches!(last, Place::Slot(_)) && self.types(state, value) == TypeSet::of(&[NIL]) => {
                let placeholder = self.add_unknown(state, TypeSet::of(&[NIL, SYMBOL]), origin.kind);
                self.set_child(state, holder, key, placeholder);
            }
            Some(Key::Attribute(name)) if matches!(last, Place::Attribute(_)) => {
                self.set_attribute(state, holder, &name, value, origin)
            }
            Some(key) if key != Key::attribute(".Data") => self.set_child(state, holder, key, value),
            _ => {
                self.write(state, &holder.into(), Writes::ATTRIBUTES);
                state.escape(&mut self.ledger, &value.into());
            }
        }
    }
}
