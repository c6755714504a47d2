//! Reads the tables that a program gives to `R_registerRoutines`.

use super::entry::{Entry, Registration};
use crate::api::{Contract, Model};
use crate::package::Interface;
use crate::program::{Call, Contents, Function, Location, Operand, Operation, Program};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub(crate) fn registered(program: &Program, rows: &[Option<&Contract>]) -> Vec<Entry> {
    let model = |call: &Call| rows[call.callee.function()?]?.model;
    let mut entries = Vec::new();
    for function in &program.functions {
        for instruction in function.instructions() {
            let Some(call) = instruction.as_call().filter(|call| model(call) == Some(Model::Register)) else {
                continue;
            };
            let interfaces = [Interface::C, Interface::Call, Interface::Fortran, Interface::External];
            for (table, interface) in call.arguments.iter().skip(1).zip(interfaces) {
                let (cells, location) = match table.value {
                    Operand::Global(global, start) => {
                        (cells_of(program, global, start).collect(), program.globals[global].location)
                    }
                    local => (local_cells(program, function, local, model), instruction.location),
                };
                let table = Table { program, cells, interface, location };
                entries.extend((0..).map_while(|row| table.row(row)).flatten());
            }
        }
    }
    entries
}

fn cells_of(program: &Program, global: usize, start: i64) -> impl Iterator<Item = (i64, Operand)> {
    let cells = program.globals[global].contents.iter().flat_map(|contents: &Contents| &contents.cells);
    cells.map(move |cell| (cell.0 - start, cell.2))
}

/// A table that is a local variable is copied from a constant, or filled in by stores.
fn local_cells(
    program: &Program,
    function: &Function,
    table: Operand,
    model: impl Fn(&Call) -> Option<Model>,
) -> BTreeMap<i64, Operand> {
    let mut addresses = FxHashMap::default();
    let place = |addresses: &FxHashMap<_, _>, operand: Operand| {
        let register = operand.register()?;
        Some(addresses.get(&register).copied().unwrap_or((register, 0)))
    };
    for instruction in function.instructions() {
        if let Operation::Offset { base, bytes, indices } = &instruction.operation
            && let Some((local, offset)) = place(&addresses, *base).filter(|_| indices.is_empty())
        {
            addresses.insert(instruction.result, (local, offset + bytes));
        }
    }
    let offset_of = |operand| {
        place(&addresses, operand)
            .zip(place(&addresses, table))
            .filter(|(own, start)| own.0 == start.0)
            .map(|(own, start)| own.1 - start.1)
    };
    let mut cells = BTreeMap::new();
    for instruction in function.instructions() {
        match &instruction.operation {
            Operation::Store { address, value, .. } => cells.extend(offset_of(*address).map(|offset| (offset, *value))),
            Operation::Call(call) if model(call) == Some(Model::CopyMemory) => {
                if let [to, from, ..] = &call.arguments[..]
                    && let (Some(offset), Operand::Global(global, start)) = (offset_of(to.value), from.value)
                {
                    cells.extend(cells_of(program, global, start - offset));
                }
            }
            _ => {}
        }
    }
    cells
}

struct Table<'a> {
    program: &'a Program,
    /// By offset. What is missing is zero.
    cells: BTreeMap<i64, Operand>,
    interface: Interface,
    location: Location,
}

impl Table<'_> {
    /// `None` ends the table. `Some(None)` is a row that names no function.
    fn row(&self, row: i64) -> Option<Option<Entry>> {
        let (word, interface) = (self.program.pointer_size, self.interface);
        let columns = if interface.passes_objects() { 3 } else { 4 };
        let cell =
            |column: i64| self.cells.get(&((row * columns + column) * word)).copied().filter(|_| column < columns);
        let integer = |operand| if let Operand::Integer(number) = operand { Some(number) } else { None };
        let name = self.program.text_at(cell(0)?)?;
        let arity = cell(2).map_or(Some(0), integer).and_then(|arity| usize::try_from(arity).ok());
        let types = match cell(3) {
            Some(Operand::Global(types, start)) => Some(
                cells_of(self.program, types, start)
                    .filter(|cell| cell.0 >= 0)
                    .map_while(|cell| integer(cell.1))
                    .collect(),
            ),
            _ => None,
        };
        let registration = Some(Registration { arity, types, location: self.location });
        Some(cell(1).and_then(Operand::function).map(|function| Entry { function, name, interface, registration }))
    }
}
