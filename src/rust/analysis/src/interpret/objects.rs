//! The types, lengths, parts and attributes of R objects.

use super::Interpreter;
use crate::api::Writes;
use crate::domain::{Definition, Key, Life, Linear, Note, Object, ObjectId, Range, State, Value};
use crate::path::{Aspect, Path, Step};
use crate::types::{C_MEMORY, CHAR, INTEGER, LIST, NIL, STRING, TypeSet};

const NULL: TypeSet = TypeSet::of(&[NIL]);

/// The type to which R converts each attribute that it looks after.
fn attribute_type(name: &str) -> Option<TypeSet> {
    let types: &[i64] = match name {
        "names" | "class" | "comment" => &[STRING],
        "dim" => &[INTEGER],
        "dimnames" => &[LIST],
        "row.names" => &[INTEGER, STRING],
        "tsp" => &[INTEGER, 14],
        _ => return None,
    };
    Some(TypeSet::of(types) | NULL)
}

impl Interpreter<'_> {
    /// Keeps the paths on which the object has one of these types. False if there are none.
    pub(super) fn require(&mut self, state: &mut State, id: ObjectId, accepted: TypeSet) -> bool {
        let kind = state.object(id).kind.clone();
        // Memory that is passed as an object is beyond the model, and no reason to end the path.
        kind.as_constant() == Some(C_MEMORY) || self.assume(state, &kind, &accepted.into())
    }

    /// Records that the object, or the input whose type it shares, is read as one of `types`.
    pub(super) fn used_as(&mut self, state: &State, id: ObjectId, types: TypeSet) {
        self.record(state, id, |usage| usage.used_as |= types);
        if let Some(path) = self.type_source(state, id).filter(|_| !types.is_empty()) {
            self.usage.entry(path).or_default().used_as |= types;
        }
    }

    /// Records a place at which the type of an input is learnt.
    pub(super) fn type_evidence(&mut self, state: &State, id: ObjectId, note: Note) {
        if let Some(path) = self.type_source(state, id).filter(|_| self.types(state, id).count() > 1) {
            self.usage.entry(path).or_default().evidence.insert(note);
        }
    }

    fn type_source(&self, state: &State, id: ObjectId) -> Option<Path> {
        match self.ledger.symbols.definition(state.object(id).kind.as_symbol()?) {
            Definition::Input(path, Aspect::Type) => Some(path.clone()),
            _ => None,
        }
    }

    /// The input that the object is, provided that nothing may have changed it.
    pub(super) fn unchanged_input(&self, state: &State, id: ObjectId) -> Option<Path> {
        let path = state.object(id).exact_input()?;
        let mut related = self.usage.range(Path::root(path.parameter)..Path::root(path.parameter + 1));
        let is_exposed = self.writes_foreign && self.ledger.escaped.iter().any(|escaped| path.starts_with(escaped));
        (!is_exposed && related.all(|(_, usage)| usage.writes.is_empty())).then(|| path.clone())
    }

    pub(super) fn length(&mut self, state: &mut State, id: ObjectId) -> Linear {
        if self.types(state, id) == NULL {
            return 0.into();
        }
        if let Some(length) = &state.object(id).length {
            return length.clone();
        }
        state.object_mut(id).length.insert(self.ledger.symbols.unknown(Range::at_least(0))).clone()
    }

    /// `nrows()` for 0 and `ncols()` for 1.
    pub(super) fn extent(&mut self, state: &State, id: ObjectId, axis: i64) -> Linear {
        let dim = state.object(id).slot(&Key::attribute("dim")).and_then(Value::object);
        if let Some(Value::Number(extent)) =
            dim.and_then(|dim| state.object(dim).slot(&Key::Cell((4 * axis).into(), 4)))
        {
            return extent.clone();
        }
        match self.unchanged_input(state, id) {
            Some(path) => self.ledger.symbols.input(&path, if axis == 0 { Aspect::Rows } else { Aspect::Columns }),
            None => self.ledger.symbols.unknown(Range::at_least(0)),
        }
    }

    pub(super) fn nil(&self, state: &mut State, note: Note) -> ObjectId {
        state.add(Object { length: Some(0.into()), ..Object::new(NIL.into(), note) })
    }

    pub(super) fn child(&mut self, state: &mut State, id: ObjectId, key: Key, note: Note) -> ObjectId {
        let types = self.types(state, id);
        // An attribute is reachable from its owner, so it needs no protection of its own. R builds
        // row names, and the names of a pairlist, afresh.
        let is_built = matches!(&key, Key::Attribute(name) if &**name == "row.names" || &**name == "names" && types.within(TypeSet::CONS));
        if let Some(child) = state.object(id).slot(&key).and_then(Value::object).filter(|_| !is_built) {
            return child;
        }
        let parent = state.object(id);
        let possible = match &key {
            Key::Attribute(_) if parent.all_attributes && types.within(TypeSet::VECTOR) && !is_built => NULL,
            Key::Attribute(name) => attribute_type(name).unwrap_or(TypeSet::OBJECT),
            Key::Element(_) if types == TypeSet::of(&[STRING]) => TypeSet::of(&[CHAR]),
            Key::Element(_) if types.within(TypeSet::LISTS) => {
                let others =
                    parent.slots.iter().filter(|slot| slot.0.may_overlap(&key)).filter_map(|slot| slot.1.object());
                others.fold(parent.rest | NULL, |all, other| all | self.types(state, other))
            }
            _ => TypeSet::OBJECT,
        };
        if possible == NULL {
            return self.nil(state, note);
        }
        let mut child = self.unknown_child(state, id, &key, possible, note);
        if is_built {
            child.life = Life::Mortal;
            return state.add(child);
        }
        self.escape_parts(state, id, |other| other.may_overlap(&key));
        // The part of a twin may be the same object, under another name.
        for twin in state.twins(id) {
            self.escape_parts(state, twin, |other| other.may_overlap(&key));
        }
        let child = state.add(child);
        state.object_mut(id).set_slot(key, child.into());
        child
    }

    fn unknown_child(&mut self, state: &mut State, id: ObjectId, key: &Key, possible: TypeSet, note: Note) -> Object {
        let step = match key {
            Key::Car => Step::Car,
            Key::Cdr => Step::Cdr,
            Key::Tag => Step::Tag,
            Key::Element(index) => index.as_constant().map_or(Step::AnyElement, Step::Element),
            Key::Attribute(name) => Step::Attribute(name.clone()),
            Key::Field(name) => Step::Field(name.clone()),
            Key::Cell(..) => Step::Anywhere,
        };
        let path = self.unchanged_input(state, id).map(|path| path.then(step.clone()));
        if let Some(path) = path.filter(|path| path.is_definite() && !matches!(step, Step::Field(_))) {
            let child = self.input_object(path, note);
            self.assume(state, &child.kind, &possible.into());
            return Object { checked: state.object(id).checked, ..child };
        }
        let kind = self.kind_among(possible);
        let parent = state.object(id);
        let step = if parent.exact { step } else { Step::Anywhere };
        let mut inputs: Vec<Path> = parent.inputs.iter().map(|path| path.then(step.clone())).collect();
        inputs.dedup();
        Object {
            inputs: inputs.into(),
            checked: parent.checked,
            foreign: parent.foreign || !parent.exact,
            life: if parent.life == Life::Safe || !parent.inputs.is_empty() { Life::Safe } else { Life::Mortal },
            ..Object::foreign(kind, note)
        }
    }

    pub(super) fn set_child(&mut self, state: &mut State, id: ObjectId, key: Key, child: ObjectId) {
        let writes = if matches!(key, Key::Attribute(_)) { Writes::ATTRIBUTES } else { Writes::PARTS };
        self.note_write(state, id, writes);
        let types = self.types(state, child) & TypeSet::OBJECT;
        for other in self.may_be_same(state, id) {
            self.drop_slots(state, other, |old| old.may_overlap(&key));
            let object = state.object_mut(other);
            match key {
                Key::Element(_) => object.rest |= types,
                Key::Attribute(_) => object.all_attributes = false,
                _ => {}
            }
        }
        self.drop_slots(state, id, |old| *old != key && old.may_overlap(&key));
        if key == Key::Cdr {
            state.objects().for_each(|other| self.forget_chain_length(state, other));
        }
        self.shelter_twins(state, child);
        if state.object(id).open || state.object(id).group.is_some() {
            state.escape(&mut self.ledger, &child.into());
        }
        if !key.is_fixed() {
            state.object_mut(id).rest |= types;
        }
        state.object_mut(id).set_slot(key, child.into());
    }

    /// `setAttrib()`, which converts the attributes that R looks after.
    pub(super) fn set_attribute(&mut self, state: &mut State, id: ObjectId, name: &str, value: ObjectId, note: Note) {
        let is_kept = |types| matches!(name, "names" | "class" | "dim") && self.types(state, value).within(types);
        let mut stored = value;
        if let Some(types) = attribute_type(name).filter(|types| !is_kept(*types)) {
            state.escape(&mut self.ledger, &value.into());
            stored = self.add_foreign(state, types, note.event);
        }
        let dim = state.object(id).slot(&Key::attribute("dim")).and_then(Value::object);
        let rank = dim.and_then(|dim| state.object(dim).length.as_ref()?.as_constant());
        let outdated = match name {
            "dim" => Some("dimnames"),
            // The names of a one-dimensional array are its dimnames.
            "dimnames" => rank.is_none_or(|rank| rank == 1).then_some("names"),
            "names" => (rank == Some(1) || dim.is_some() && rank.is_none()).then_some("dimnames"),
            _ => None,
        };
        if let Some(other) =
            outdated.filter(|other| name != "dim" || state.object(id).slot(&Key::attribute(other)).is_some())
        {
            let unknown = self.add_foreign(state, attribute_type(other).unwrap_or(TypeSet::OBJECT), note.event);
            self.drop_slots(state, id, |key| *key == Key::attribute(other));
            self.set_child(state, id, Key::attribute(other), unknown);
        }
        self.set_child(state, id, Key::attribute(name), stored);
    }

    /// Something else now holds the object's parts too, and may write to them.
    pub(super) fn share_parts(&mut self, state: &mut State, id: ObjectId) {
        self.escape_parts(state, id, |_| true);
        self.ledger.escaped.extend(state.object(id).inputs.iter().map(|path| path.then(Step::Anywhere)));
    }

    /// A copy whose parts may, or may not, be those of the original.
    pub(super) fn copy(&mut self, state: &mut State, id: ObjectId, note: Note) -> Object {
        let length = Some(self.length(state, id));
        let is_known = |slot: &&(Key, Value)| slot.1.object().is_none_or(|part| state.object(part).inputs.is_empty());
        let mut slots: Vec<(Key, Value)> = state.object(id).slots.iter().filter(is_known).cloned().collect();
        let knows_all = slots.len() == state.object(id).slots.len();
        self.share_parts(state, id);
        for slot in &mut slots {
            if let Some(part) = slot.1.object() {
                let twin = Object {
                    open: true,
                    foreign: true,
                    address: None,
                    group: None,
                    life: Life::Safe,
                    ..state.object(part).clone()
                };
                slot.1 = state.add(twin).into();
            }
        }
        let original = state.object(id);
        Object {
            length,
            slots,
            rest: if knows_all { original.rest } else { TypeSet::OBJECT },
            all_attributes: original.all_attributes && knows_all,
            life: Life::Mortal,
            ..Object::new(original.kind.clone(), note)
        }
    }
}
