//! What a write does to everything else that is known.

use super::{Event, Interpreter};
use crate::access::AccessPath;
use crate::api::{Model, Source, Writes};
use crate::domain::{Key, Label, Object, ObjectId, Pointer, Reason, State, Value};
use crate::summary::{Condition, Reshapes};
use crate::types::{C_MEMORY, ENVIRONMENT, EXTERNAL_POINTER, TypeSet};

impl Interpreter<'_> {
    /// The other objects that a write to `id` may change.
    pub(super) fn may_be_same(&self, state: &State, id: ObjectId) -> Vec<ObjectId> {
        let own = state.object(id);
        let mut others = state.may_aliases(id);
        if own.escaped {
            let types = self.types(state, id);
            let is_given = |object: &Object| object.unknown_origin || !object.inputs.is_empty();
            let knows_something = |object: &Object| {
                !object.slots.is_empty()
                    || object.all_attributes
                    || object.rest != TypeSet::OBJECT
                    || object.elements_of.is_some()
            };
            others.extend(state.objects().filter(|other| {
                let object = state.object(*other);
                let may_alias =
                    is_given(own) || is_given(object) || own.label != Label::None && own.label == object.label;
                // C memory may be the data of any vector.
                let may_match =
                    || (self.types(state, *other) | types).has(C_MEMORY) || self.types(state, *other).overlaps(types);
                *other != id && object.escaped && knows_something(object) && may_alias && may_match()
            }));
        }
        others
    }

    pub(super) fn note_write(&mut self, state: &State, id: ObjectId, writes: Writes) {
        let object = state.object(id);
        // Once an argument has been merged with its copy, the flag that told them apart is lost.
        let is_copy =
            |origin| self.context.row_of(origin).is_some_and(|row| matches!(row.result.source, Source::Copy(_)));
        let writes = if !object.inputs.is_empty() && object.origins.iter().any(is_copy) {
            writes | Writes::DOUBTFUL
        } else {
            writes
        };
        if object.escaped {
            self.writes_escaped |= writes - Writes::DOUBTFUL;
            self.writes_unknown |= object.unknown_origin;
            self.note_change_of_kept(state, id, writes);
        }
        self.writes_input |= !object.inputs.is_empty();
        // A helper that takes flags and asks about sharing has a policy on copying, which merges may have hidden.
        let is_asked_about = |path: &AccessPath| {
            self.usage.get(&AccessPath::root(path.parameter)).is_some_and(|usage| usage.sharing_tested)
        };
        // Code that copies an object on one path and converts it on another knows that the conversion copies.
        let is_conversion = |origin| self.context.row_of(origin).is_some_and(|row| row.model == Some(Model::Coerce));
        let is_copied = |path: &AccessPath| self.usage.get(path).is_some_and(|usage| usage.is_copied);
        let is_knowing = object.sharing_tested
            || object.origins.iter().any(is_conversion) && object.inputs.iter().all(is_copied)
            || writes.contains(Writes::DOUBTFUL)
            || object.inputs.is_empty()
            || self.types(state, id).within(TypeSet::REFERENCE)
            || self.takes_flags && object.inputs.iter().all(is_asked_about);
        // A copy of an environment or external pointer is the original.
        if let Some(original) = self.type_source(state, id).filter(|_| self.types(state, id).within(TypeSet::REFERENCE))
        {
            self.usage.entry(original).or_default().note_write(writes, true, &Condition::default());
        }
        self.raise(state, Event::Write { object: id, writes, unasked: if is_knowing { &[] } else { &object.inputs } });
        if !object.inputs.is_empty() {
            let when = self.write_condition(state);
            self.record(state, id, |usage| usage.note_write(writes, is_knowing, &when));
        }
    }

    pub(super) fn write_condition(&self, state: &State) -> Condition {
        self.condition(self.facts_at_write.as_ref().unwrap_or(&state.facts))
    }

    pub(super) fn escape_parts(&mut self, state: &mut State, id: ObjectId, chosen: impl Fn(&Key) -> bool) {
        let object = state.object(id);
        let parts = object.slots.iter().filter(|slot| chosen(&slot.0) && slot.1.object().is_some());
        let (parts, has_escaped): (Vec<Value>, _) = (parts.map(|slot| slot.1.clone()).collect(), object.escaped);
        for part in parts {
            // What an escaped object holds has escaped already.
            match part.object().filter(|_| has_escaped) {
                Some(part) => state.assume_rooted(&mut self.ledger, part, Reason::Escaped),
                None => state.escape(&mut self.ledger, &part),
            }
        }
    }

    /// Forgets some parts of an object, which may or may not still be there.
    pub(super) fn drop_slots(&mut self, state: &mut State, id: ObjectId, chosen: impl Fn(&Key) -> bool) {
        if !state.object(id).slots.iter().any(|slot| chosen(&slot.0)) {
            return;
        }
        self.escape_parts(state, id, &chosen);
        let elements =
            state.object(id).slots.iter().filter(|slot| matches!(slot.0, Key::Element(_)) && chosen(&slot.0));
        let types = elements
            .filter_map(|slot| slot.1.object())
            .fold(TypeSet::NONE, |all, element| all | self.types(state, element));
        let object = state.object_mut(id);
        object.rest |= types;
        object.all_attributes &=
            !object.slots.iter().any(|slot| matches!(slot.0, Key::Attribute(_)) && chosen(&slot.0));
        object.slots.retain(|slot| !chosen(&slot.0));
    }

    pub(super) fn forget_elements(&mut self, state: &mut State, id: ObjectId) {
        self.drop_slots(state, id, |key| matches!(key, Key::Element(_)));
        if state.object(id).elements_of.is_some() {
            state.object_mut(id).elements_of = None;
        }
        if state.object(id).rest != TypeSet::OBJECT && self.types(state, id).overlaps(TypeSet::OF_OBJECTS) {
            state.object_mut(id).rest = TypeSet::OBJECT;
        }
    }

    fn forget(&mut self, state: &mut State, id: ObjectId, writes: Writes) {
        self.drop_slots(state, id, |key| {
            writes.contains(match key {
                Key::Cell(..) => Writes::DATA,
                Key::Attribute(_) => Writes::ATTRIBUTES,
                _ => Writes::PARTS,
            })
        });
        if writes.contains(Writes::PARTS) {
            self.forget_elements(state, id);
            self.forget_chain_length(state, id);
        }
        if writes.contains(Writes::ATTRIBUTES) && state.object(id).all_attributes {
            state.object_mut(id).all_attributes = false;
        }
    }

    /// The length of a pairlist or an environment changes with its parts.
    pub(super) fn forget_chain_length(&self, state: &mut State, id: ObjectId) {
        let types = self.types(state, id);
        if state.object(id).length.is_some() && types.overlaps(TypeSet::CONS | TypeSet::REFERENCE) {
            state.object_mut(id).length = None;
        }
    }

    /// A write to one object, of which only the kind is known.
    pub(super) fn write(&mut self, state: &mut State, pointer: &Pointer, writes: Writes) {
        let id = pointer.object;
        let doubt = writes & Writes::DOUBTFUL;
        let writes = match pointer.interior {
            true if self.types(state, id).overlaps(TypeSet::OF_OBJECTS) => Writes::DATA | Writes::PARTS | doubt,
            true => Writes::DATA | doubt,
            false => writes,
        };
        self.note_write(state, id, writes);
        for other in self.may_be_same(state, id).into_iter().chain([id]) {
            self.forget(state, other, writes);
        }
        if writes.intersects(Writes::SHAPE) {
            let (object, reshapes) = (state.object(id), Reshapes::of(writes, self.types(state, id) & TypeSet::OBJECT));
            if object.unknown_origin || object.inputs.iter().any(|path| !path.is_root()) {
                self.reshape_escaped(state, reshapes);
            } else if !object.inputs.is_empty() && self.is_helper() {
                self.forget_escaped_shapes(state, reshapes);
            }
            state.may_aliases(id).into_iter().chain([id]).for_each(|other| self.forget_shape(state, other, writes));
        }
    }

    /// Some escaped object gets a new type or length, and callers cannot tell which.
    pub(super) fn reshape_escaped(&mut self, state: &mut State, reshapes: Reshapes) {
        self.reshapes_escaped.retyped |= reshapes.retyped;
        self.reshapes_escaped.resized |= reshapes.resized;
        self.forget_escaped_shapes(state, reshapes);
    }

    fn forget_escaped_shapes(&mut self, state: &mut State, reshapes: Reshapes) {
        for id in state.objects().filter(|_| reshapes != Reshapes::default()) {
            if state.object(id).escaped {
                self.forget_shape(state, id, reshapes.in_object(self.types(state, id)));
            }
        }
    }

    fn forget_shape(&mut self, state: &mut State, id: ObjectId, writes: Writes) {
        if writes.contains(Writes::TYPE) {
            state.object_mut(id).kind = self.kind_among(TypeSet::POINTER);
        }
        if writes.intersects(Writes::SHAPE) {
            state.object_mut(id).length = None;
        }
    }

    /// R code runs. It may call back into the package, and it changes environments and external pointers in place.
    pub(super) fn run_r_code(&mut self, state: &mut State) {
        self.evaluates = true;
        self.invalidate_escaped(state, Writes::DATA);
        for id in state.objects() {
            let types = self.types(state, id);
            if types.has(ENVIRONMENT) || types.has(EXTERNAL_POINTER) {
                self.forget(state, id, Writes::ATTRIBUTES);
            }
        }
    }

    /// Forgets what a write to any escaped object may have changed.
    pub(super) fn invalidate_escaped(&mut self, state: &mut State, writes: Writes) {
        self.writes_escaped |= writes;
        for id in state.objects().filter(|_| !writes.is_empty()) {
            if state.object(id).escaped {
                self.forget(state, id, writes);
            }
        }
    }

    /// Forgets the contents of the escaped objects that were added from `first` on.
    pub(super) fn forget_escaped_from(&mut self, state: &mut State, first: ObjectId) {
        for id in first..state.objects().end {
            if state.object(id).escaped {
                self.forget(state, id, Writes::CONTENTS);
            }
        }
    }

    pub(super) fn write_anywhere(&mut self, state: &mut State, writes: Writes) {
        self.writes_unknown = true;
        self.invalidate_escaped(state, writes);
    }
}
