//! The types, lengths, parts and attributes of R objects.

use super::Interpreter;
use crate::access::{Access, AccessPath, Aspect};
use crate::api::Writes;
use crate::domain::{Definition, Key, Linear, Object, ObjectId, Origin, Range, Rooting, State, Value};
use crate::types::{C_MEMORY, C_NULL, CHAR, DOUBLE, ENVIRONMENT, INTEGER, LIST, NIL, STRING, TypeSet};

const NULL: TypeSet = TypeSet::of(&[NIL]);
const MOST_COPIED_PARTS: usize = 200;
/// A list with more known elements than this forgets which is where.
const MOST_ELEMENTS: usize = 1024;
const DEEPEST_COPY: usize = 4;

/// The type to which R converts each attribute that it looks after.
fn attribute_type(name: &str) -> Option<TypeSet> {
    let types: &[i64] = match name {
        "names" | "class" | "comment" => &[STRING],
        "dim" => &[INTEGER],
        "dimnames" => &[LIST],
        "row.names" => &[INTEGER, STRING],
        "tsp" => &[INTEGER, DOUBLE],
        _ => return None,
    };
    Some(TypeSet::of(types) | NULL)
}

/// Whether R makes a new vector each time that an object of these types is asked for this attribute or slot.
pub(super) fn is_built_afresh(name: &str, is_slot: bool, types: TypeSet) -> bool {
    name == "row.names" || name == ".Data" && is_slot || name == "names" && types.within(TypeSet::CONS)
}

impl Interpreter<'_> {
    /// Keeps the paths on which the object has one of these types. False if there are none.
    pub(super) fn require(&mut self, state: &mut State, id: ObjectId, accepted: TypeSet) -> bool {
        let kind = state.object(id).kind.clone();
        let accepted = if accepted.has(C_NULL) { accepted | TypeSet::NULL_POINTER } else { accepted };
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
    pub(super) fn type_evidence(&mut self, state: &State, id: ObjectId, origin: Origin) {
        if let Some(path) = self.type_source(state, id).filter(|_| self.types(state, id).count() > 1) {
            self.usage.entry(path).or_default().evidence.insert(origin);
        }
    }

    pub(super) fn type_source(&self, state: &State, id: ObjectId) -> Option<AccessPath> {
        match self.ledger.symbols.definition(state.object(id).kind.as_symbol()?) {
            Definition::Input(path, Aspect::Type) => Some(path.clone()),
            _ => None,
        }
    }

    /// The input that the object is, provided that nothing may have changed it.
    pub(super) fn unchanged_input(&self, state: &State, id: ObjectId) -> Option<AccessPath> {
        let path = state.object(id).exact_input()?;
        // A caller in the module may have other names for what it passes.
        if (self.writes_input || self.writes_unknown) && self.is_helper() {
            return None;
        }
        let mut related = self.usage.range(AccessPath::root(path.parameter)..AccessPath::root(path.parameter + 1));
        let is_exposed = self.writes_unknown && self.ledger.escaped.iter().any(|escaped| path.starts_with(escaped));
        let is_unchanged = !is_exposed && related.all(|(_, usage)| usage.writes.is_empty());
        self.inputs_trusted.set(self.inputs_trusted.get() + usize::from(is_unchanged));
        is_unchanged.then(|| path.clone())
    }

    pub(super) fn is_helper(&self) -> bool {
        self.context.calls.is_used(self.callers.first().unwrap_or(&self.site).function)
    }

    /// Grows whenever `unchanged_input` may have come to trust less.
    pub(super) fn input_changes(&self) -> usize {
        let written = || self.usage.values().filter(|usage| !usage.writes.is_empty()).count();
        match self.is_helper() {
            true => usize::from(self.writes_input || self.writes_unknown),
            false => written() + if self.writes_unknown { self.ledger.escaped.len() } else { 0 },
        }
    }

    pub(super) fn length(&mut self, state: &mut State, id: ObjectId) -> Linear {
        if self.types(state, id) == NULL {
            return 0.into();
        }
        if let Some(length) = self.known_length(state, id) {
            return length;
        }
        state.object_mut(id).length.insert(self.ledger.symbols.unknown(Range::at_least(0))).clone()
    }

    /// Asked for a vector of type `NULL`, R gives `NULL` whatever the length.
    pub(super) fn known_length(&mut self, state: &State, id: ObjectId) -> Option<Linear> {
        // R code may have added to an environment.
        if self.evaluates && self.types(state, id).has(ENVIRONMENT) {
            return Some(self.ledger.symbols.unknown(Range::at_least(0)));
        }
        let Object { kind, length, .. } = state.object(id);
        let length = length.as_ref()?;
        let is_own = match length.as_symbol().map(|length| self.ledger.symbols.definition(length)) {
            Some(Definition::Input(path, Aspect::Length)) => self.type_source(state, id).as_ref() == Some(path),
            _ => false,
        };
        if is_own {
            return Some(length.clone());
        }
        let exists = self.lies_in(state, kind, Range::point(NIL).complement());
        Some(self.ledger.symbols.product(length, &exists))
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

    pub(super) fn nil(&self, state: &mut State, origin: Origin) -> ObjectId {
        state.add(Object { length: Some(0.into()), ..Object::new(NIL.into(), origin) })
    }

    /// A slot is an attribute that R stores and gives as it is, whatever its name.
    pub(super) fn child(
        &mut self,
        state: &mut State,
        id: ObjectId,
        key: Key,
        is_slot: bool,
        origin: Origin,
    ) -> ObjectId {
        let types = self.types(state, id);
        // An attribute is reachable from its owner, so it needs no protection of its own.
        let is_built = matches!(&key, Key::Attribute(name) if is_built_afresh(name, is_slot, types));
        if let Some(child) = state.object(id).slot(&key).and_then(Value::object).filter(|_| !is_built) {
            return child;
        }
        let parent = state.object(id);
        let possible = match &key {
            Key::Attribute(_) if parent.all_attributes && types.within(TypeSet::VECTOR) && !is_built => NULL,
            Key::Attribute(name) => attribute_type(name).filter(|_| !is_slot).unwrap_or(TypeSet::OBJECT),
            Key::Element(_) if types == TypeSet::of(&[STRING]) => TypeSet::of(&[CHAR]),
            Key::Element(_) if types.within(TypeSet::LISTS) => {
                let others =
                    parent.slots.iter().filter(|slot| slot.0.may_overlap(&key)).filter_map(|slot| slot.1.object());
                others.fold(parent.rest | NULL, |all, other| all | self.types(state, other))
            }
            _ => TypeSet::OBJECT,
        };
        if possible == NULL {
            return self.nil(state, origin);
        }
        let mut child = self.unknown_child(state, id, &key, possible, origin);
        if is_built {
            child.rooting = Rooting::Unrooted;
            return state.add(child);
        }
        self.escape_parts(state, id, |other| other.may_overlap(&key));
        // The part of an alias may be the same object, under another name.
        for alias in state.may_aliases(id) {
            self.escape_parts(state, alias, |other| other.may_overlap(&key));
        }
        let child = state.add(child);
        state.object_mut(id).set_slot(key, child.into());
        child
    }

    fn unknown_child(
        &mut self,
        state: &mut State,
        id: ObjectId,
        key: &Key,
        possible: TypeSet,
        origin: Origin,
    ) -> Object {
        let step = match key {
            Key::Car => Access::Car,
            Key::Cdr => Access::Cdr,
            Key::Tag => Access::Tag,
            Key::Element(index) if possible == TypeSet::of(&[CHAR]) => {
                index.as_constant().map_or(Access::AnyElement, Access::Text)
            }
            Key::Element(index) => index.as_constant().map_or(Access::AnyElement, Access::Element),
            Key::Attribute(name) => Access::Attribute(name.clone()),
            Key::Field(name) => Access::Field(name.clone()),
            Key::Cell(..) => Access::Anywhere,
        };
        let path = self.unchanged_input(state, id).map(|path| path.then(step.clone()));
        if let Some(path) = path.filter(|path| path.is_definite() && !matches!(step, Access::Field(_))) {
            if step == Access::Car {
                // Even if it is only passed on, it is an argument of a `.External` routine.
                self.usage.entry(path.clone()).or_default();
            }
            let child = self.input_object(path, origin);
            self.assume(state, &child.kind, &possible.into());
            return Object { sharing_tested: state.object(id).sharing_tested, ..child };
        }
        let kind = self.kind_among(possible);
        let parent = state.object(id);
        let step = if parent.exact { step } else { Access::Anywhere };
        let mut inputs: Vec<AccessPath> = parent.inputs.iter().map(|path| path.then(step.clone())).collect();
        inputs.dedup();
        let original = parent.elements_of.as_ref().filter(|_| matches!(key, Key::Element(_)) && possible.count() > 1);
        inputs.extend(original.map(|path| path.then(Access::AnyElement)));
        Object {
            inputs: inputs.into(),
            sharing_tested: parent.sharing_tested,
            unknown_origin: parent.unknown_origin || !parent.exact,
            rooting: if parent.rooting == Rooting::Rooted || !parent.inputs.is_empty() {
                Rooting::Rooted
            } else {
                Rooting::Unrooted
            },
            ..Object::unknown(kind, origin)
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
                Key::Element(_) => (object.rest, object.elements_of) = (object.rest | types, None),
                Key::Attribute(_) => object.all_attributes = false,
                _ => {}
            }
        }
        self.drop_slots(state, id, |old| *old != key && old.may_overlap(&key));
        if state.object(id).slots.len() > MOST_ELEMENTS {
            self.drop_slots(state, id, |old| matches!(old, Key::Element(_)));
        }
        let receiver = state.object(id);
        if matches!(key, Key::Car | Key::Cdr | Key::Tag) && receiver.unknown_origin && receiver.inputs.is_empty() {
            // The cell may be one of those in which an object keeps its attributes.
            self.invalidate_escaped(state, Writes::ATTRIBUTES);
        }
        if key == Key::Cdr {
            state.objects().for_each(|other| self.forget_chain_length(state, other));
        }
        self.shelter_aliases(state, child);
        if state.object(id).escaped || state.object(id).alias_set.is_some() {
            state.escape(&mut self.ledger, &child.into());
        }
        if !key.is_fixed() {
            state.object_mut(id).rest |= types;
        }
        state.object_mut(id).elements_of.take_if(|_| matches!(key, Key::Element(_)));
        state.object_mut(id).set_slot(key, child.into());
    }

    /// `setAttrib()`, which converts the attributes that R looks after.
    pub(super) fn set_attribute(
        &mut self,
        state: &mut State,
        id: ObjectId,
        name: &str,
        value: ObjectId,
        origin: Origin,
    ) {
        // The names of a one-dimensional array are its dimnames.
        let may_be_flat = match state.object(id).slot(&Key::attribute("dim")).and_then(Value::object) {
            Some(dim) => self.types(state, dim) != NULL && self.may_have_length(state, dim, &1.into(), Range::point(0)),
            None => !state.object(id).all_attributes,
        };
        if name == "names" && self.types(state, id).overlaps(TypeSet::CONS) {
            self.retag(state, id);
        }
        let given = self.types(state, value);
        let is_kept = match name {
            "names" if given == NULL => !may_be_flat,
            // R pads a copy of names that are too few, and drops an empty class.
            "names" => {
                let length = state.object(id).length.clone();
                length.is_some_and(|length| !self.may_have_length(state, value, &length, Range::at_most(-1)))
            }
            "class" => given == NULL || !self.may_have_length(state, value, &0.into(), Range::point(0)),
            _ => name == "dim",
        };
        let mut stored = value;
        if let Some(types) = attribute_type(name).filter(|types| !(is_kept && given.within(*types))) {
            state.escape(&mut self.ledger, &value.into());
            stored = self.add_unknown(state, types, origin.kind);
        }
        let has = |other| state.object(id).slot(&Key::attribute(other)).is_some();
        let outdated = [
            ("names", may_be_flat && (name == "dimnames" || name == "dim" && has("names"))),
            ("dimnames", may_be_flat && name == "names" || name == "dim" && has("dimnames")),
        ];
        for (other, _) in outdated.into_iter().filter(|other| other.1) {
            let unknown = self.add_unknown(state, attribute_type(other).unwrap_or(TypeSet::OBJECT), origin.kind);
            self.drop_slots(state, id, |key| *key == Key::attribute(other));
            self.set_child(state, id, Key::attribute(other), unknown);
        }
        self.set_child(state, id, Key::attribute(name), stored);
    }

    /// The names of a pairlist are the tags of its cells, which another pairlist may share.
    fn retag(&mut self, state: &mut State, id: ObjectId) {
        for cell in self.chain(state, id) {
            self.drop_slots(state, cell, |key| *key == Key::Tag);
            if cell != id && state.object(cell).escaped {
                self.write(state, &cell.into(), Writes::PARTS);
            }
        }
    }

    /// An object, and the cells or enclosing environments that are known to follow it.
    pub(super) fn chain(&self, state: &State, id: ObjectId) -> Vec<ObjectId> {
        let enclosure = Key::Field("enclosure".into());
        let next = |link: &ObjectId| {
            let link = state.object(*link);
            link.slot(&Key::Cdr).or(link.slot(&enclosure))?.object().filter(|next| self.types(state, *next) != NULL)
        };
        // A pairlist may be circular.
        std::iter::successors(Some(id), next).take(state.objects().len()).collect()
    }

    /// Whether the object's length may differ from `length` by an amount in `excess`.
    fn may_have_length(&self, state: &State, id: ObjectId, length: &Linear, excess: Range) -> bool {
        let difference = state.object(id).length.as_ref().and_then(|own| own.minus(length));
        difference.is_none_or(|difference| !self.range(state, &difference).meet(&excess).is_empty())
    }

    /// Something else now holds the object's parts too, and may write to them.
    pub(super) fn share_parts(&mut self, state: &mut State, id: ObjectId) {
        self.escape_parts(state, id, |_| true);
        self.ledger.escaped.extend(state.object(id).inputs.iter().map(|path| path.then(Access::Anywhere)));
    }

    /// A copy whose parts may, or may not, be those of the original.
    pub(super) fn copy(&mut self, state: &mut State, id: ObjectId, origin: Origin) -> Object {
        let length = Some(self.length(state, id));
        self.share_parts(state, id);
        let Object { kind, slots, rest, all_attributes, .. } = copy_parts(state, id, &mut { MOST_COPIED_PARTS }, 0);
        Object { length, slots, rest, all_attributes, rooting: Rooting::Unrooted, ..Object::new(kind, origin) }
    }
}

/// The object, holding stand-ins for its parts at every depth, so that a write to one is never taken
/// for a certain write to the original. Parts that are inputs, or beyond the limits, are forgotten.
fn copy_parts(state: &mut State, id: ObjectId, budget: &mut usize, depth: usize) -> Object {
    let mut copy = state.object(id).clone();
    for (key, value) in std::mem::take(&mut copy.slots) {
        match value.object() {
            None => copy.slots.push((key, value)),
            Some(part) if *budget > 0 && depth < DEEPEST_COPY && state.object(part).inputs.is_empty() => {
                *budget -= 1;
                let part = copy_parts(state, part, budget, depth + 1);
                let part = Object {
                    escaped: true,
                    unknown_origin: true,
                    address: None,
                    alias_set: None,
                    rooting: Rooting::Rooted,
                    ..part
                };
                copy.slots.push((key, state.add(part).into()));
            }
            Some(_) => (copy.rest, copy.all_attributes) = (TypeSet::OBJECT, false),
        }
    }
    copy
}
