//! Reads constant tables, also at an index that is not known.

use super::Interpreter;
use super::instruction::{TABLE_ENTRY, range_of};
use crate::access::Name;
use crate::domain::{Definition, Label, Linear, Object, OriginKind, Pointer, State, Value};
use crate::program::{Contents, GlobalId, Kind, Operand};
use crate::types::{C_MEMORY, C_NULL, TypeSet};

impl<'a> Interpreter<'a> {
    pub(super) fn read_constant(
        &mut self,
        state: &mut State,
        address: &Pointer,
        kind: Kind,
        size: i64,
    ) -> Option<Value> {
        let offset = address.offset.as_ref()?;
        let global = match state.object(address.object).label.clone() {
            Label::Global(global) => global,
            Label::Entry(table, entry) if kind == Kind::Integer(8) => {
                return Some(self.letter(state, table, &entry, self.range(state, offset).as_point()?)?.into());
            }
            _ => return None,
        };
        let contents = self.fixed_contents(global)?;
        if let Some(offset) = self.range(state, offset).as_point() {
            return Some(self.value(state, contents.cell(offset, size)?, kind));
        }
        if kind == Kind::Pointer {
            return self.pointer_in_table(state, global, offset);
        }
        // The optimiser turns a `switch` that picks constants into such a table.
        let entry = |known: &[i64]| {
            if let Operand::Integer(entry) = contents.cell(known[0], size)? { Some(entry) } else { None }
        };
        self.tabulate(state, &[offset], entry).map(Value::from)
    }

    fn fixed_contents(&self, global: GlobalId) -> Option<&'a Contents> {
        self.context.program.globals[global].contents.as_ref().filter(|_| self.context.is_fixed(global))
    }

    /// The pointers of a table that may be at `offset`.
    fn entries_at(&self, state: &State, table: GlobalId, offset: &Linear) -> Option<Vec<Operand>> {
        let (contents, size) = (self.fixed_contents(table)?, self.context.program.pointer_size);
        let [(symbol, stride)] = offset.terms[..] else { return None };
        let (indices, stride) = (self.range(state, &symbol.into()), i64::from(stride));
        let first = offset.constant.rem_euclid(stride);
        let places = (first..contents.size).step_by(stride.unsigned_abs() as usize);
        let places = places.filter(|place| indices.contains((place - offset.constant) / stride));
        places.map(|place| contents.cell(place, size)).collect()
    }

    fn pointer_in_table(&mut self, state: &mut State, table: GlobalId, offset: &Linear) -> Option<Value> {
        let entries = self.entries_at(state, table, offset)?;
        let set = || entries.iter().filter(|entry| **entry != Operand::Null);
        let is_text = |entry: &Operand| matches!(entry, Operand::Global(id, _) if self.context.is_fixed(*id));
        let label = match set().map(|entry| entry.function().map(Label::function)).collect::<Option<Vec<_>>>() {
            Some(functions) => functions.into_iter().reduce(|all, one| all.or(&one))?,
            None => set().all(is_text).then(|| Label::Entry(table, offset.clone()))?,
        };
        let may_be_null = set().count() < entries.len();
        let kind = self.kind_among(TypeSet::of(if may_be_null { &[C_MEMORY, C_NULL] } else { &[C_MEMORY] }));
        Some(state.add(Object { label, ..Object::unknown(kind, self.origin(OriginKind::Global(table))) }).into())
    }

    /// A letter of the string that a table has at `entry`. Reading it again gives the same symbol.
    fn letter(&mut self, state: &State, table: GlobalId, entry: &Linear, at: i64) -> Option<Linear> {
        let (program, contents) = (self.context.program, self.fixed_contents(table)?);
        let letter = |known: &[i64]| {
            let Operand::Global(text, start) = contents.cell(known[0], program.pointer_size)? else { return None };
            let Operand::Integer(letter) = program.globals[text].contents.as_ref()?.cell(start + at, 1)? else {
                return None;
            };
            Some(letter)
        };
        Some(self.tabulate(state, &[entry], letter).unwrap_or_else(|| {
            let operands = vec![(table as i64).into(), entry.clone(), at.into()];
            self.ledger.symbols.define(Definition::Function(TABLE_ENTRY, operands), range_of(Kind::Integer(8)))
        }))
    }

    /// The strings that a table may have at `entry`.
    pub(super) fn texts_in_table(&self, state: &State, table: GlobalId, entry: &Linear) -> Option<Vec<Name>> {
        let entries = self.entries_at(state, table, entry)?.into_iter().filter(|entry| *entry != Operand::Null);
        entries.map(|entry| self.context.program.text_at(entry).map(Name::from)).collect()
    }

    /// How many strings a constant table has before the empty one that ends it.
    pub(super) fn count_of_texts(&self, state: &State, table: &Pointer) -> Option<i64> {
        let (program, (global, start)) = (self.context.program, self.global_cell(state, table)?);
        let text = |index: i64| {
            program
                .text_at(self.fixed_contents(global)?.cell(start + index * program.pointer_size, program.pointer_size)?)
        };
        (0..).map_while(text).position(|text| text.is_empty()).map(|count| count as i64)
    }
}
