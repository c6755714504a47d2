//! C memory that is copied, cleared or compared.

use crate::access::{Access, AccessPath};
use crate::api::Writes;
use crate::domain::{Key, Label, Linear, Pointer, Range, State, Value};
use crate::engine::Interpreter;
use crate::program::{Kind, Operand};
use crate::summary::add_name;
use crate::types::TypeSet;

const MOST_COPIED: usize = 200;

impl Interpreter<'_> {
    pub(super) fn clear_memory(&mut self, state: &mut State, target: &Pointer, size: &Linear) {
        let id = target.object;
        let span = target.offset.clone().zip(size.as_constant()).map(|(offset, size)| Key::Cell(offset, size));
        match span.filter(|_| !target.interior && !state.object(id).escaped && state.object(id).alias_set.is_none()) {
            Some(span) => self.drop_slots(state, id, |key| key.may_overlap(&span)),
            None => self.write(state, target, Writes::DATA),
        }
    }

    pub(super) fn copy_memory(&mut self, state: &mut State, target: &Pointer, source: &Pointer, size: &Linear) {
        let cells = self.cells_in(state, source, size).filter(|_| target.offset.is_some());
        if cells.is_none() && !self.types(state, source.object).within(TypeSet::PLAIN) {
            self.share_parts(state, source.object);
        }
        self.clear_memory(state, target, size);
        for (offset, size, value) in cells.into_iter().flatten() {
            let address =
                Pointer { offset: target.offset.as_ref().map(|start| start.shifted(offset)), ..target.clone() };
            self.store(state, &address, Some(value), Kind::Other, size);
        }
    }

    /// Everything of interest in a stretch of constant or private memory, by distance from its start.
    fn cells_in(&mut self, state: &mut State, source: &Pointer, size: &Linear) -> Option<Vec<(i64, i64, Value)>> {
        let (start, size) = (source.offset.as_ref()?.as_constant()?, size.as_constant()?);
        let is_inside = |offset: i64, width: i64| start <= offset && offset + width <= start + size;
        let object = state.object(source.object);
        if let Label::Global(global) = object.label
            && self.context.is_fixed(global)
        {
            let contents = self.context.program.globals[global].contents.as_ref()?;
            let cells: Vec<&(i64, i64, Operand)> =
                contents.cells.iter().filter(|cell| is_inside(cell.0, cell.1)).take(MOST_COPIED).collect();
            let kind = |operand| if let Operand::Integer(_) = operand { Kind::Integer(64) } else { Kind::Pointer };
            return Some(
                cells
                    .into_iter()
                    .map(|cell| (cell.0 - start, cell.1, self.value(state, cell.2, kind(cell.2))))
                    .collect(),
            );
        }
        let cell = |(key, value): &(Key, Value)| match key {
            Key::Cell(offset, width) => Some((offset.as_constant()?, *width, value.clone())),
            _ => None,
        };
        let cells: Vec<_> = (!object.escaped).then(|| object.slots.iter().map(cell).collect::<Option<_>>())??;
        Some(
            cells
                .into_iter()
                .filter(|cell| is_inside(cell.0, cell.1))
                .map(|cell| (cell.0 - start, cell.1, cell.2))
                .collect(),
        )
    }

    /// Comparing one of a list's names with a constant is how C code looks up a field.
    pub(super) fn compare_text(
        &mut self,
        state: &mut State,
        pointers: [&Pointer; 2],
        arity: usize,
    ) -> Option<Option<Value>> {
        let texts = pointers.map(|pointer| self.text(state, pointer));
        if let ([Some(a), Some(b)], 2) = (&texts, arity) {
            let order = if a == b { Range::point(0) } else { Range::point(0).complement() };
            return Some(Some(self.ledger.symbols.unknown(order).into()));
        }
        for (text, other) in texts.iter().zip([pointers[1], pointers[0]]) {
            for (path, text) in state.object(other.object).inputs.iter().filter_map(|path| Some((path, text.as_ref()?)))
            {
                if let [list @ .., Access::Attribute(name), Access::Text(_) | Access::AnyElement] = &path.steps[..]
                    && &**name == "names"
                {
                    let usage =
                        self.usage.entry(AccessPath { parameter: path.parameter, steps: list.into() }).or_default();
                    add_name(&mut usage.fields, text);
                }
            }
        }
        None
    }
}
