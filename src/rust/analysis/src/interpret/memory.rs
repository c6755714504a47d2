//! Loads and stores, and what a write does to everything else that is known.

use super::Interpreter;
use super::summary::{Condition, Reshapes};
use crate::api::Writes;
use crate::domain::{Event, Key, Label, Linear, Object, ObjectId, Pointer, Range, State, Value};
use crate::path::{Aspect, Name, Path, Step};
use crate::program::{GlobalId, Kind, Operand};
use crate::types::{C_MEMORY, C_NULL, ENVIRONMENT, EXTERNAL_POINTER, INTEGER, LOGICAL, SYMBOL, TypeSet};

/// An object stops remembering cells beyond this many.
const MOST_CELLS: usize = 256;
/// Vectors whose data is their elements.
const HOLDS_OBJECTS: TypeSet = TypeSet::of(&[16, 19, 20]);

impl Interpreter<'_> {
    pub(super) fn load(
        &mut self,
        state: &mut State,
        address: Operand,
        kind: Kind,
        size: i64,
        volatile: bool,
    ) -> Option<Value> {
        if let Operand::Global(global, 0) = address
            && let Some(value) = self.known_variable(state, global, kind)
        {
            return Some(value);
        }
        let address = self.pointer(state, address);
        self.access(state, &address, size);
        if let Some(header) = self.header(state, &address).filter(|_| kind == Kind::Integer(64)) {
            return Some(header.into());
        }
        if kind == Kind::Float {
            return None;
        }
        // `volatile` on a local only guards against `longjmp`.
        if volatile && state.object(address.object).open {
            return Some(self.unknown(state, kind, Event::Load));
        }
        Some(self.read(state, &address, kind, size))
    }

    /// R's private headers read an object's type and reference count straight from its first word.
    fn header(&mut self, state: &mut State, address: &Pointer) -> Option<Linear> {
        let id = address.object;
        if address.interior || address.offset != Some(0.into()) {
            return None;
        }
        let is_declared =
            state.object(id).exact_input().is_some_and(|path| path.is_root() && self.is_declared_object(path));
        if !(is_declared || self.types(state, id).within(TypeSet::OBJECT)) || !self.require(state, id, TypeSet::OBJECT)
        {
            return None;
        }
        state.object_mut(id).checked = true;
        // The type is the low five bits.
        state.object(id).kind.plus_times(32, &self.ledger.symbols.any())
    }

    fn is_declared_object(&self, path: &Path) -> bool {
        let function = &self.world.program.functions[self.callers.first().unwrap_or(&self.site).function];
        function.parameters[path.parameter].declared.as_ref().is_some_and(|declared| declared.is_sexp())
    }

    /// One of R's variables, or one in which the package keeps a symbol.
    fn known_variable(&mut self, state: &mut State, id: GlobalId, kind: Kind) -> Option<Value> {
        let world = self.world;
        let note = self.note(Event::Global(id));
        if let Some(name) = world.symbol_in(id).filter(|_| kind == Kind::Pointer) {
            let kind = self.kind_among(TypeSet::of(&[SYMBOL, C_NULL]));
            return Some(state.add(Object { label: Label::Text(name.clone()), ..Object::foreign(kind, note) }).into());
        }
        let row = world.api.row(&world.program.globals[id].name).filter(|row| row.is_variable)?;
        let value = self.produce(state, row, &[], note)?;
        if let Some(object) = value.object().filter(|_| row.result.source == crate::api::Source::Permanent) {
            state.object_mut(object).address = Some(self.address_in(id, 1));
        }
        Some(value)
    }

    pub(super) fn read(&mut self, state: &mut State, address: &Pointer, kind: Kind, size: i64) -> Value {
        let id = address.object;
        if let Some(value) = self.read_constant(state, address, kind, size) {
            return value;
        }
        if let Some(index) = self.element_index(state, address).filter(|_| kind == Kind::Pointer) {
            return self.child(state, id, Key::Element(index), false, self.note(Event::Load)).into();
        }
        let key = self.cell(state, address, size);
        if let Some(value) = key.as_ref().and_then(|key| state.object(id).slot(key)) {
            return value.clone();
        }
        if !matches!(kind, Kind::Integer(..64)) {
            // The pointer that is read may be any that the object holds.
            let may_be_read = |other: &Key| match (&key, other) {
                (Some(key), Key::Cell(..)) => key.may_overlap(other),
                _ => other.position().is_some(),
            };
            self.escape_parts(state, id, may_be_read);
            // Optimised code moves pointers as integers and vectors, which do not show where they came from.
            if kind != Kind::Pointer && !self.types(state, id).within(TypeSet::PLAIN) {
                self.ledger.escaped.extend(state.object(id).inputs.iter().map(|path| path.then(Step::Anywhere)));
            }
        }
        let event =
            if let Label::Global(global) = state.object(id).label { Event::Global(global) } else { Event::Load };
        let item = address
            .offset
            .as_ref()
            .and_then(|offset| offset.as_constant())
            .filter(|offset| address.interior && offset % 4 == 0)
            .filter(|_| self.types(state, id).within(TypeSet::of(&[INTEGER, LOGICAL])));
        let value = match (self.unchanged_input(state, id), item, kind) {
            (Some(path), Some(offset), Kind::Integer(32)) => {
                self.ledger.symbols.input(&path, Aspect::Item(offset / 4)).into()
            }
            _ => self.unknown(state, kind, event),
        };
        if let Some(loaded) = value.object() {
            state.object_mut(loaded).inputs =
                state.object(id).inputs.iter().map(|path| path.then(Step::Anywhere)).collect();
        }
        self.remember(state, id, key, &value);
        value
    }

    fn read_constant(&mut self, state: &mut State, address: &Pointer, kind: Kind, size: i64) -> Option<Value> {
        let Label::Global(global) = state.object(address.object).label else { return None };
        let contents = self.world.program.globals[global].contents.as_ref().filter(|_| self.world.is_fixed(global))?;
        let offset = address.offset.as_ref()?;
        if let Some(offset) = self.range(state, offset).as_point() {
            return Some(self.value(state, contents.cell(offset, size)?, kind));
        }
        // The optimiser turns a `switch` that picks constants into such a table.
        let entry = |known: &[i64]| {
            if let Operand::Integer(entry) = contents.cell(known[0], size)? { Some(entry) } else { None }
        };
        self.tabulate(state, &[offset], entry).map(Value::from)
    }

    fn cell(&self, state: &State, address: &Pointer, size: i64) -> Option<Key> {
        Some(Key::Cell(state.facts.simplify(&self.ledger.symbols, address.offset.as_ref()?), size))
    }

    fn element_index(&self, state: &State, address: &Pointer) -> Option<Linear> {
        let is_elements = address.interior && self.types(state, address.object).within(HOLDS_OBJECTS);
        address.offset.as_ref().filter(|_| is_elements)?.divided_by(self.world.program.pointer_size)
    }

    fn remember(&mut self, state: &mut State, id: ObjectId, key: Option<Key>, value: &Value) -> bool {
        let object = state.object(id);
        let key = key.filter(|_| !object.volatile && object.slots.len() < MOST_CELLS);
        key.map(|key| state.object_mut(id).set_slot(key, value.clone())).is_some()
    }

    /// Notes that the memory at `address` is read or written.
    pub(super) fn access(&mut self, state: &mut State, address: &Pointer, size: i64) {
        self.touch(state, address.object);
        let Some(offset) = address.offset.as_ref().filter(|_| address.interior) else { return };
        let element = self.types(state, address.object).element_size(self.world.program.pointer_size);
        if let Some(index) = element.filter(|element| *element == size).and_then(|element| offset.divided_by(element)) {
            self.index(state, address.object, &index);
        }
    }

    /// Notes that the element at `index` must exist.
    pub(super) fn index(&mut self, state: &mut State, id: ObjectId, index: &Linear) {
        self.watch_index(state, id, index);
        let length = state.object(id).length.as_ref().and_then(Linear::as_symbol);
        if let Some(crate::domain::Definition::Input(path, Aspect::Length)) =
            length.map(|length| self.ledger.symbols.definition(length).clone())
            && let Some(index) = index.as_constant()
        {
            let needed = self.ledger.symbols.input(&path, Aspect::LengthNeeded);
            self.assume(state, &needed, &Range::at_least(index + 1));
        }
    }

    pub(super) fn store(&mut self, state: &mut State, address: &Pointer, value: Option<Value>, kind: Kind, size: i64) {
        let id = address.object;
        self.access(state, address, size);
        if let (Some(index), Some(element)) =
            (self.element_index(state, address), value.as_ref().and_then(Value::object))
        {
            return self.set_child(state, id, Key::Element(index), element);
        }
        let key = self.cell(state, address, size);
        self.note_write(state, id, Writes::DATA);
        let others =
            if kind == Kind::Float { self.may_share_union(state, address) } else { self.may_be_same(state, id) };
        let may_be_elements = !matches!(kind, Kind::Float | Kind::Integer(..64)) && address.interior;
        for other in others.into_iter().chain([id]) {
            let key = key.as_ref().filter(|_| other == id);
            if let Some(key) = key.filter(|key| state.object(id).slot(key).is_some()) {
                state.object_mut(id).slots.retain(|slot| slot.0 != *key);
            }
            self.drop_slots(state, other, |old| {
                matches!(old, Key::Cell(..)) && key.is_none_or(|key| key.may_overlap(old))
            });
            if may_be_elements {
                self.forget_elements(state, other);
            }
        }
        let Some(value) = value.filter(|_| kind != Kind::Float) else { return };
        if !self.remember(state, id, key, &value) || state.object(id).open || state.object(id).group.is_some() {
            state.escape(&mut self.ledger, &value);
        }
    }

    /// Storing a double changes an integer or pointer only in a union, and the data of a vector is none.
    fn may_share_union(&self, state: &State, address: &Pointer) -> Vec<ObjectId> {
        let twins = state.twins(address.object);
        if address.interior {
            return twins;
        }
        let may_be_union = |other: &ObjectId| match state.object(*other).label {
            Label::Global(global) => self.world.is_leaked(global),
            _ => self.types(state, *other).has(C_MEMORY),
        };
        let others = self.may_be_same(state, address.object).into_iter();
        others.filter(|other| twins.contains(other) || may_be_union(other)).collect()
    }

    /// The other objects that a write to `id` may change.
    pub(super) fn may_be_same(&self, state: &State, id: ObjectId) -> Vec<ObjectId> {
        let own = state.object(id);
        let mut others = state.twins(id);
        if own.open {
            let types = self.types(state, id);
            let is_given = |object: &Object| object.foreign || !object.inputs.is_empty();
            let knows_something =
                |object: &Object| !object.slots.is_empty() || object.all_attributes || object.rest != TypeSet::OBJECT;
            others.extend(state.objects().filter(|other| {
                let object = state.object(*other);
                let may_alias =
                    is_given(own) || is_given(object) || own.label != Label::None && own.label == object.label;
                // C memory may be the data of any vector.
                let may_match =
                    || (self.types(state, *other) | types).has(C_MEMORY) || self.types(state, *other).overlaps(types);
                *other != id && object.open && knows_something(object) && may_alias && may_match()
            }));
        }
        others
    }

    pub(super) fn note_write(&mut self, state: &State, id: ObjectId, writes: Writes) {
        let object = state.object(id);
        if object.open {
            self.writes_open |= writes - Writes::DOUBTFUL;
            self.writes_foreign |= object.foreign;
        }
        self.writes_input |= !object.inputs.is_empty();
        // A helper that takes flags and asks about sharing has a policy on copying, which merges may have blurred.
        let is_asked_about =
            |path: &Path| self.usage.get(&Path::root(path.parameter)).is_some_and(|usage| usage.reference_checked);
        let is_checked = object.checked
            || writes.contains(Writes::DOUBTFUL)
            || object.inputs.is_empty()
            || self.types(state, id).within(TypeSet::REFERENCE)
            || !self.flags.is_empty() && object.inputs.iter().all(is_asked_about);
        // A copy of an environment or external pointer is the original.
        if let Some(original) = self.type_source(state, id).filter(|_| self.types(state, id).within(TypeSet::REFERENCE))
        {
            self.usage.entry(original).or_default().note_write(writes, true, &Condition::new());
        }
        self.watch_write(state, id, object.inputs.iter().filter(|_| !is_checked).cloned());
        if !object.inputs.is_empty() {
            let when = self.write_condition(state);
            self.record(state, id, |usage| usage.note_write(writes, is_checked, &when));
        }
    }

    pub(super) fn write_condition(&self, state: &State) -> Condition {
        let facts = self.facts_at_write.as_ref().unwrap_or(&state.facts);
        let ranges = self.flags.iter().map(|(position, flag)| (*position, facts.range(&self.ledger.symbols, flag)));
        ranges.filter(|entry| entry.1 != Range::all()).collect()
    }

    pub(super) fn escape_parts(&mut self, state: &mut State, id: ObjectId, chosen: impl Fn(&Key) -> bool) {
        let object = state.object(id);
        let parts = object.slots.iter().filter(|slot| chosen(&slot.0) && slot.1.object().is_some());
        let (parts, is_open): (Vec<Value>, _) = (parts.map(|slot| slot.1.clone()).collect(), object.open);
        for part in parts {
            // What an open object holds has escaped already.
            match part.object().filter(|_| is_open) {
                Some(part) => state.make_safe(part),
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

    fn forget_elements(&mut self, state: &mut State, id: ObjectId) {
        self.drop_slots(state, id, |key| matches!(key, Key::Element(_)));
        if state.object(id).rest != TypeSet::OBJECT && self.types(state, id).overlaps(HOLDS_OBJECTS) {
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
            true if self.types(state, id).overlaps(HOLDS_OBJECTS) => Writes::DATA | Writes::PARTS | doubt,
            true => Writes::DATA | doubt,
            false => writes,
        };
        self.note_write(state, id, writes);
        for other in self.may_be_same(state, id).into_iter().chain([id]) {
            self.forget(state, other, writes);
        }
        if writes.intersects(Writes::SHAPE) {
            let (object, reshapes) = (state.object(id), Reshapes::of(writes, self.types(state, id) & TypeSet::OBJECT));
            if object.foreign || object.inputs.iter().any(|path| !path.is_root()) {
                self.reshape_open(state, reshapes);
            } else if !object.inputs.is_empty() && self.is_helper() {
                self.forget_open_shapes(state, reshapes);
            }
            state.twins(id).into_iter().chain([id]).for_each(|other| self.forget_shape(state, other, writes));
        }
    }

    /// Some open object gets a new type or length, and callers cannot tell which.
    pub(super) fn reshape_open(&mut self, state: &mut State, reshapes: Reshapes) {
        self.reshapes_open.retyped |= reshapes.retyped;
        self.reshapes_open.resized |= reshapes.resized;
        self.forget_open_shapes(state, reshapes);
    }

    fn forget_open_shapes(&mut self, state: &mut State, reshapes: Reshapes) {
        for id in state.objects().filter(|_| reshapes != Reshapes::default()) {
            if state.object(id).open {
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
        self.disturb(state, Writes::DATA);
        for id in state.objects() {
            let types = self.types(state, id);
            if types.has(ENVIRONMENT) || types.has(EXTERNAL_POINTER) {
                self.forget(state, id, Writes::ATTRIBUTES);
            }
        }
    }

    /// Forgets what a write to any open object may have changed.
    pub(super) fn disturb(&mut self, state: &mut State, writes: Writes) {
        self.writes_open |= writes;
        for id in state.objects().filter(|_| !writes.is_empty()) {
            if state.object(id).open {
                self.forget(state, id, writes);
            }
        }
    }

    pub(super) fn write_anywhere(&mut self, state: &mut State, writes: Writes) {
        self.writes_foreign = true;
        self.disturb(state, writes);
    }

    /// The text of a C string, symbol, CHARSXP or one-string vector.
    pub(super) fn text(&self, state: &State, pointer: &Pointer) -> Option<Name> {
        let object = state.object(pointer.object);
        let offset = pointer.offset.as_ref()?.as_constant()?;
        match &object.label {
            Label::Global(global) if self.world.is_fixed(*global) => {
                self.world.program.text_at(Operand::Global(*global, offset)).map(Name::from)
            }
            Label::Text(text) => (offset == 0).then(|| text.clone()),
            _ if object.length == Some(1.into()) && !pointer.interior => {
                state.object(object.slot(&Key::Element(0.into()))?.object()?).text().cloned()
            }
            _ => None,
        }
    }
}
