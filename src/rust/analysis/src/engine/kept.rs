//! Objects on their way into and out of globals.

use super::Interpreter;
use crate::api::Writes;
use crate::domain::{Key, Label, Lattice, Object, ObjectId, OriginKind, Pointer, State, Value};
use crate::summary::{GlobalCell, Kept};
use crate::types::{CHAR, TypeSet, UNINITIALISED};

impl Interpreter<'_> {
    pub(super) fn global_cell(&self, state: &State, address: &Pointer) -> Option<GlobalCell> {
        let Label::Global(global) = state.object(address.object).label else { return None };
        Some((global, address.offset.as_ref()?.as_constant()?))
    }

    pub(super) fn load_kept(&mut self, state: &mut State, cell: GlobalCell) -> Option<Value> {
        let (kept, origin) = (self.context.globals.get(cell)?, self.origin(OriginKind::Global(cell.0)));
        let kind = self.kind_among(kept.kinds | TypeSet::of(&[UNINITIALISED]));
        let mut object =
            Object { length: kept.length.map(Into::into), label: kept.label.clone(), ..Object::unknown(kind, origin) };
        for (index, text) in (0_i64..).zip(kept.strings.iter().flatten()) {
            let element = Object { label: Label::Text(text.clone()), ..Object::unknown(CHAR.into(), origin) };
            object.set_slot(Key::Element(index.into()), state.add(element).into());
        }
        Some(state.add(object).into())
    }

    /// A global that is put into an R object has been set.
    pub(super) fn take_as_set(&mut self, state: &mut State, id: ObjectId) {
        let set = self.types(state, id) - TypeSet::of(&[UNINITIALISED]);
        if !set.is_empty() {
            self.require(state, id, set);
        }
    }

    pub(super) fn note_kept(&mut self, state: &mut State, address: &Pointer, value: &Value) {
        let Some(cell) = self.global_cell(state, address).filter(|cell| self.context.globals.is_followed(*cell)) else {
            return;
        };
        // A helper's own run covers all its callers.
        if self.callers.is_empty() {
            self.stores.entry(cell).or_default().include(&Kept::of(&self.ledger.symbols, state, value));
        }
        let origin = self.origin(OriginKind::Global(cell.0)).into();
        for id in
            value.object().into_iter().flat_map(|id| state.may_aliases(id).into_iter().chain([id])).collect::<Vec<_>>()
        {
            state.object_mut(id).origins = state.object(id).origins.join(&origin);
        }
    }

    /// Records a write to an object that a global may hold.
    pub(super) fn note_change_of_kept(&mut self, state: &State, id: ObjectId, writes: Writes) {
        let object = state.object(id);
        for origin in object.origins.iter().filter(|_| !matches!(object.label, Label::Global(_))) {
            if let OriginKind::Global(global) = origin.kind {
                *self.changes_kept.entry(global).or_default() |= writes;
            }
        }
    }
}
