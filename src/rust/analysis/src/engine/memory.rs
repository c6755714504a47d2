//! Loads and stores.

use super::{Event, Interpreter};
use crate::access::{Access, AccessPath, Aspect, Name};
use crate::api::Writes;
use crate::domain::{Key, Label, Linear, ObjectId, OriginKind, Pointer, Range, State, Value};
use crate::program::{Kind, Operand};
use crate::summary::GlobalCell;
use crate::types::{C_MEMORY, INTEGER, LOGICAL, TypeSet};

/// An object stops remembering cells beyond this many.
const MOST_CELLS: usize = 256;
const MOST_NAMED_CELLS: usize = 16;

impl Interpreter<'_> {
    pub(super) fn load(
        &mut self,
        state: &mut State,
        address: Operand,
        kind: Kind,
        size: i64,
        volatile: bool,
    ) -> Option<Value> {
        if let Operand::Global(global, offset) = address
            && let Some(value) = self.known_variable(state, (global, offset), kind)
        {
            return Some(value);
        }
        let address = self.pointer(state, address);
        self.access(state, &address, size, true);
        if let Some(header) = self.header(state, &address).filter(|_| kind == Kind::Integer(64)) {
            return Some(header.into());
        }
        if kind == Kind::Float {
            return None;
        }
        // `volatile` on a local only guards against `longjmp`.
        if volatile && state.object(address.object).escaped {
            return Some(self.unknown(state, kind, OriginKind::Load));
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
        state.object_mut(id).sharing_tested = true;
        // The type is the low five bits.
        state.object(id).kind.plus_times(32, &self.ledger.symbols.any())
    }

    fn is_declared_object(&self, path: &AccessPath) -> bool {
        let function = &self.context.program.functions[self.callers.first().unwrap_or(&self.site).function];
        function.parameters[path.parameter].declared.as_ref().is_some_and(|declared| declared.is_sexp())
    }

    /// One of R's variables, or one in which the package keeps a name. States need not remember those.
    fn known_variable(&mut self, state: &mut State, cell: GlobalCell, kind: Kind) -> Option<Value> {
        let (context, id) = (self.context, cell.0);
        let origin = self.origin(OriginKind::Global(id));
        if kind == Kind::Pointer && context.globals.get(cell).is_some_and(|kept| matches!(kept.label, Label::Text(_))) {
            return self.load_kept(state, cell);
        }
        let row = context.api.row(&context.program.globals[id].name).filter(|row| row.is_variable && cell.1 == 0)?;
        let value = self.produce(state, row, &[], origin)?;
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
            return self.child(state, id, Key::Element(index), false, self.origin(OriginKind::Load)).into();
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
                self.ledger.escaped.extend(state.object(id).inputs.iter().map(|path| path.then(Access::Anywhere)));
            }
        }
        let source = if let Label::Global(global) = state.object(id).label {
            OriginKind::Global(global)
        } else {
            OriginKind::Load
        };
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
            _ => {
                let cell = self.global_cell(state, address).filter(|_| kind == Kind::Pointer);
                cell.and_then(|cell| self.load_kept(state, cell)).unwrap_or_else(|| self.unknown(state, kind, source))
            }
        };
        self.note_loaded(state, address, &value);
        if let Some(loaded) = value.object() {
            state.object_mut(loaded).inputs =
                state.object(id).inputs.iter().map(|path| path.then(Access::Anywhere)).collect();
        }
        // An item of an input is known by its name, until the input changes.
        let is_named = value.number().is_some_and(|number| self.depends_on_objects(number));
        self.remember(state, id, key.filter(|_| !is_named || state.object(id).slots.len() < MOST_NAMED_CELLS), &value);
        value
    }

    fn cell(&self, state: &State, address: &Pointer, size: i64) -> Option<Key> {
        Some(Key::Cell(state.facts.simplify(&self.ledger.symbols, address.offset.as_ref()?), size))
    }

    fn element_index(&self, state: &State, address: &Pointer) -> Option<Linear> {
        let is_elements = address.interior && self.types(state, address.object).within(TypeSet::OF_OBJECTS);
        address.offset.as_ref().filter(|_| is_elements)?.divided_by(self.context.program.pointer_size)
    }

    fn remember(&mut self, state: &mut State, id: ObjectId, key: Option<Key>, value: &Value) -> bool {
        let object = state.object(id);
        let key = key.filter(|_| !object.data_escaped && object.slots.len() < MOST_CELLS);
        key.map(|key| state.object_mut(id).set_slot(key, value.clone())).is_some()
    }

    /// Notes that the memory at `address` is read or written.
    pub(super) fn access(&mut self, state: &mut State, address: &Pointer, size: i64, is_load: bool) {
        self.note_use(state, address.object);
        self.raise(state, Event::Access { address, size, is_load });
        if state.object(address.object).unknown_origin && self.types(state, address.object).has(C_MEMORY) {
            // It may be the data of a long vector, so this path does not overrun where another seems to.
            self.raise(state, Event::Index(address.object, &0.into()));
        }
        let Some(offset) = address.offset.as_ref().filter(|_| address.interior) else { return };
        let element = self.types(state, address.object).element_size(self.context.program.pointer_size);
        if let Some(index) = element.filter(|element| *element == size).and_then(|element| offset.divided_by(element)) {
            self.index(state, address.object, &index);
        }
    }

    /// Notes that the element at `index` must exist.
    pub(super) fn index(&mut self, state: &mut State, id: ObjectId, index: &Linear) {
        self.raise(state, Event::Index(id, index));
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
        self.access(state, address, size, false);
        if let (Some(index), Some(element)) =
            (self.element_index(state, address), value.as_ref().and_then(Value::object))
        {
            return self.set_child(state, id, Key::Element(index), element);
        }
        let key = self.cell(state, address, size);
        if let (&Label::Global(global), Some(Value::Pointer(Pointer { object, interior: false, .. }))) =
            (&state.object(id).label, &value)
        {
            let replaced = key.as_ref().and_then(|key| state.object(id).slot(key)?.object());
            self.raise(state, Event::Keep { object: *object, global, replaced });
        }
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
        self.note_kept(state, address, &value);
        if !self.remember(state, id, key, &value) || state.object(id).escaped || state.object(id).alias_set.is_some() {
            state.escape(&mut self.ledger, &value);
        }
    }

    /// Storing a double changes an integer or pointer only in a union, and the data of a vector is none.
    fn may_share_union(&self, state: &State, address: &Pointer) -> Vec<ObjectId> {
        let aliases = state.may_aliases(address.object);
        if address.interior {
            return aliases;
        }
        let may_be_union = |other: &ObjectId| match state.object(*other).label {
            Label::Global(global) => self.context.is_leaked(global),
            _ => self.types(state, *other).has(C_MEMORY),
        };
        let others = self.may_be_same(state, address.object).into_iter();
        others.filter(|other| aliases.contains(other) || may_be_union(other)).collect()
    }

    /// The text of a C string, symbol, CHARSXP or one-string vector.
    pub(super) fn text(&self, state: &State, pointer: &Pointer) -> Option<Name> {
        let object = state.object(pointer.object);
        let offset = pointer.offset.as_ref()?.as_constant()?;
        match &object.label {
            Label::Global(global) if self.context.is_fixed(*global) => {
                self.context.program.text_at(Operand::Global(*global, offset)).map(Name::from)
            }
            Label::Text(text) => (offset == 0).then(|| text.clone()),
            Label::Entry(table, entry) => {
                self.texts_in_table(state, *table, entry).filter(|texts| texts.len() == 1 && offset == 0)?.pop()
            }
            _ if object.length == Some(1.into()) && !pointer.interior => {
                state.object(object.slot(&Key::Element(0.into()))?.object()?).text().cloned()
            }
            _ => None,
        }
    }
}
