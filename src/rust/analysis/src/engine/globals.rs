//! What the package's globals hold: the join of all that is ever stored in each.

use crate::api::{Contract, Model, Source, Writes};
use crate::domain::Label;
use crate::program::{Function, FunctionId, GlobalId, Instruction, Kind, Operand, Operation, Program};
use crate::summary::{GlobalCell, Kept, Summary};
use crate::types::{C_MEMORY, SYMBOL, TypeSet};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Globals {
    /// The cells to which only plain stores can write, with the functions that make them.
    storers: BTreeMap<GlobalCell, Vec<FunctionId>>,
    /// The functions that are stored by name.
    constants: FxHashMap<GlobalCell, Kept>,
    known: FxHashMap<GlobalCell, Kept>,
}

impl Globals {
    pub fn new(program: &Program, rows: &[Option<&Contract>]) -> Self {
        let mut globals = Self::default();
        let mut exposed: FxHashSet<GlobalId> = FxHashSet::default();
        // Stretches of bytes that get values which are not worth following.
        let mut spoilt: Vec<(GlobalId, i64, i64)> = Vec::new();
        for (id, function) in program.functions.iter().enumerate() {
            let mut expose = |operand| exposed.extend(global_of(operand));
            for block in &function.blocks {
                block.phis.iter().flat_map(|phi| &phi.incoming).for_each(|edge| expose(edge.1));
                block.terminator.operand().into_iter().for_each(&mut expose);
            }
            for instruction in function.instructions() {
                match instruction.operation {
                    Operation::Load { .. } | Operation::Compare { .. } => {}
                    Operation::Store { address: Operand::Global(global, offset), value, kind, size } => {
                        expose(value);
                        match value {
                            Operand::Null => {}
                            Operand::Function(target) => globals.store_function((global, offset), target),
                            _ if kind == Kind::Pointer && may_be_known(function, rows, value) => {
                                globals.storers.entry((global, offset)).or_default().push(id);
                            }
                            _ => spoilt.push((global, offset, size)),
                        }
                    }
                    _ => match filled_stretch(instruction, rows) {
                        Some((stretch, source)) => {
                            spoilt.push(stretch);
                            expose(source);
                        }
                        None => instruction.for_each_operand(&mut expose),
                    },
                }
            }
        }
        spoilt.sort_unstable();
        spoilt.dedup();
        for cell in globals.storers.keys().copied().collect::<Vec<_>>() {
            let global = &program.globals[cell.0];
            let own = &spoilt[spoilt.partition_point(|one| one.0 < cell.0)..];
            let mut own = own.iter().take_while(|one| one.0 == cell.0);
            let is_spoilt = own.any(|(_, start, size)| *start < cell.1 + program.pointer_size && cell.1 < start + size);
            let is_hidden = global.is_in_constant || exposed.contains(&cell.0) || is_spoilt;
            match global.contents.as_ref().filter(|_| !is_hidden).map(|first| first.cell(cell.1, program.pointer_size))
            {
                Some(None | Some(Operand::Null)) => {}
                Some(Some(Operand::Function(first))) => globals.store_function(cell, first),
                _ => drop(globals.storers.remove(&cell)),
            }
        }
        globals
    }

    fn store_function(&mut self, cell: GlobalCell, id: FunctionId) {
        let function = Kept { kinds: TypeSet::of(&[C_MEMORY]), label: Label::function(id), ..Kept::default() };
        self.constants.entry(cell).or_default().include(&function);
        self.storers.entry(cell).or_default();
    }

    /// The functions whose summaries `learn` reads.
    pub fn storers(&self) -> impl Iterator<Item = FunctionId> {
        self.storers.values().flatten().copied()
    }

    /// No edge of the call graph leads from their callers to these.
    pub fn stored_functions(&self) -> impl Iterator<Item = FunctionId> {
        self.constants.values().flat_map(|kept| kept.label.functions()).copied()
    }

    pub fn is_followed(&self, cell: GlobalCell) -> bool {
        self.storers.contains_key(&cell)
    }

    pub fn get(&self, cell: GlobalCell) -> Option<&Kept> {
        self.known.get(&cell)
    }

    pub fn is_read_by(&self, function: &Function) -> bool {
        function.instructions().any(|one| loaded_cell(one).is_some_and(|cell| self.known.contains_key(&cell)))
    }

    pub fn learn(&mut self, program: &Program, summaries: &[Summary]) {
        for (cell, storers) in &self.storers {
            let mut kept = self.constants.get(cell).cloned().unwrap_or_default();
            for summary in storers.iter().map(|id| &summaries[*id]) {
                match summary.stores.get(cell) {
                    Some(stored) => kept.include(stored),
                    None if summary.is_interpreted => {}
                    None => kept = Kept::anything(),
                }
            }
            // Code outside the module may store in it too, but no package keeps two symbols in one variable.
            let is_symbol = kept.kinds == TypeSet::of(&[SYMBOL]) && kept.label != Label::None;
            if kept.is_informative() && (program.is_whole || !program.globals[cell.0].external || is_symbol) {
                self.known.insert(*cell, kept);
            }
        }
        self.allow_for_changes(program, summaries);
    }

    /// Forgets what some function changes in an object that it has from a global. False if nothing was known of that.
    pub fn allow_for_changes(&mut self, program: &Program, summaries: &[Summary]) -> bool {
        let mut changes: FxHashMap<GlobalId, Writes> = FxHashMap::default();
        for (function, summary) in program.functions.iter().zip(summaries) {
            for (global, writes) in &summary.changes_kept {
                *changes.entry(*global).or_default() |= *writes;
            }
            for cell in function.instructions().filter(|_| summary.problem.is_some()).filter_map(loaded_cell) {
                *changes.entry(cell.0).or_default() |=
                    Writes::CONTENTS | summary.reshapes_escaped.in_object(TypeSet::OBJECT);
            }
        }
        let before = self.known.clone();
        self.known.retain(|cell, kept| {
            let writes = changes.get(&cell.0).copied().unwrap_or_default();
            kept.strings.take_if(|_| writes.intersects(Writes::DATA | Writes::PARTS | Writes::SHAPE));
            kept.length.take_if(|_| writes.intersects(Writes::SHAPE));
            kept.label != Label::None || !writes.contains(Writes::TYPE)
        });
        self.known != before
    }
}

fn global_of(operand: Operand) -> Option<GlobalId> {
    if let Operand::Global(global, _) = operand { Some(global) } else { None }
}

fn loaded_cell(instruction: &Instruction) -> Option<GlobalCell> {
    let Operation::Load { address: Operand::Global(global, offset), .. } = instruction.operation else { return None };
    Some((global, offset))
}

/// False for a parameter or for C memory, so that their functions need not be run twice.
fn may_be_known(function: &Function, rows: &[Option<&Contract>], value: Operand) -> bool {
    let Some(register) = value.register().filter(|register| *register as usize >= function.parameters.len()) else {
        return false;
    };
    match function.instruction(register).map(|one| &one.operation) {
        Some(Operation::Call(call)) => call.callee.function().and_then(|callee| rows[callee]).is_none_or(|row| {
            !matches!(row.result.source, Source::Unknown | Source::Heap | Source::Memory | Source::Data(_))
        }),
        Some(Operation::Offset { .. } | Operation::Local { .. }) => false,
        _ => true,
    }
}

/// The bytes of a global that `memcpy()` or `memset()` fills, and what with.
fn filled_stretch(instruction: &Instruction, rows: &[Option<&Contract>]) -> Option<((GlobalId, i64, i64), Operand)> {
    let call = instruction.as_call()?;
    rows[call.callee.function()?]?.model.filter(|model| matches!(model, Model::CopyMemory | Model::SetMemory))?;
    let [target, source, size, ..] = &call.arguments[..] else { return None };
    let (Operand::Global(global, offset), Operand::Integer(size)) = (target.value, size.value) else { return None };
    Some(((global, offset, size), source.value))
}
