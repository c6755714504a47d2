//! Works through a program from callees to callers, and keeps what is learnt of each function.

use crate::api::{Api, Contract, Source, Word, Writes};
use crate::effects::{self, Effects, GlobalUse};
use crate::graph::{Flow, components};
use crate::interpret::{self, Summary};
use crate::path::Name;
use crate::program::{FunctionId, GlobalId, Instruction, Kind, Operand, Operation, Program};
use crate::stop::Stop;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// A helper that costs no more than this many instructions is interpreted anew at each call, which
/// keeps everything that its arguments imply. Larger ones are replaced by their summaries.
const INLINE_OBJECT_HELPER: usize = 700;
/// Nor may it take more fuel than this, as nested loops do.
const INLINE_WORK: usize = 1200;
const INLINE_PLAIN_HELPER: usize = 40;
const DEEPEST_INLINE: usize = 10;
/// Rounds in which the summaries of a few mutually recursive functions may settle.
const RECURSION_ROUNDS: usize = 4;
const LARGEST_RECURSION: usize = 6;

pub struct World<'a> {
    pub program: &'a Program,
    pub api: &'a Api,
    pub stop: &'a Stop<'a>,
    pub rows: Vec<Option<&'a Contract>>,
    pub effects: Vec<Effects>,
    pub summaries: Vec<Summary>,
    /// The functions that the module itself may call.
    pub is_called: Vec<bool>,
    /// The number of parameters of each function that a pointer may call and that changes a type or length, and which.
    reshapers: Vec<(usize, Writes)>,
    globals: GlobalUse,
    /// The symbol that each global holds, when nothing else is ever stored in it.
    symbols: FxHashMap<GlobalId, Option<Name>>,
    flows: Vec<OnceCell<Option<Flow>>>,
    /// The size and call depth of each function that is interpreted in place.
    inlined: Vec<Option<(usize, usize)>>,
}

impl<'a> World<'a> {
    /// `None` if it is told to stop.
    pub fn new(program: &'a Program, api: &'a Api, stop: &'a Stop<'a>) -> Option<Self> {
        let count = program.functions.len();
        let rows = program.functions.iter().map(|function| api.row(&function.name).filter(|_| !function.is_defined()));
        let rows: Vec<_> = rows.collect();
        let (mut effects, globals) = effects::infer(program, api, &rows, stop)?;
        let (is_called, is_pointed_to) = called_functions(program);
        let reshapes = |id: FunctionId| rows[id].map_or(effects[id].reshapes, Contract::reshapes);
        let reshapers: Vec<(usize, Writes)> = (0..count)
            .filter(|id| is_pointed_to[*id] && !reshapes(*id).is_empty())
            .map(|id| (program.functions[id].parameters.len(), reshapes(id)))
            .collect();
        for effects in effects.iter_mut().filter(|effects| effects.calls_back) {
            effects.reshapes.extend(reshapers.iter().map(|reshaper| reshaper.1));
        }
        let mut world = Self {
            program,
            api,
            stop,
            rows,
            effects,
            summaries: Vec::new(),
            is_called,
            reshapers,
            globals,
            symbols: FxHashMap::default(),
            flows: (0..count).map(|_| OnceCell::new()).collect(),
            inlined: vec![None; count],
        };
        let mentions: Vec<Vec<FunctionId>> = (0..count).map(|id| world.mentions(id)).collect();
        let edges = mentions.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)));
        let mut groups = components(count, edges);
        groups.retain(|group| program.functions[group[0]].is_defined());
        let is_recursive = |group: &[FunctionId]| group.len() > 1 || mentions[group[0]].contains(&group[0]);
        world.find_symbols();
        world.summaries =
            (0..count).map(|id| Summary::from_effects(&program.functions[id], &world.effects[id])).collect();
        for group in &groups {
            if is_recursive(group) {
                world.summarise_recursive(group);
            } else {
                world.summarise(group[0]);
            }
            if stop.is_asked() {
                return None;
            }
            // A function that calls itself is interpreted in place once, and its inner calls use its summary.
            if let [id] = group[..] {
                world.inlined[id] = world.inline_cost(id);
            }
        }
        Some(world)
    }

    fn mentions(&self, id: FunctionId) -> Vec<FunctionId> {
        let calls = self.program.functions[id].instructions().filter_map(Instruction::as_call);
        let operands = calls.flat_map(|call| call.arguments.iter().map(|argument| argument.value).chain([call.callee]));
        let mut functions: Vec<FunctionId> = operands.filter_map(Operand::function).collect();
        functions.sort_unstable();
        functions.dedup();
        functions
    }

    fn find_symbols(&mut self) {
        for function in &self.program.functions {
            for edge in function.blocks.iter().flat_map(|block| &block.phis).flat_map(|phi| &phi.incoming) {
                if let Operand::Global(global, _) = edge.1 {
                    self.symbols.insert(global, None);
                }
            }
            let mut installed = FxHashMap::default();
            for instruction in function.instructions() {
                installed.extend(self.installed_name(instruction).map(|name| (instruction.result, name)));
                let stored = match instruction.operation {
                    Operation::Store { address: Operand::Global(global, 0), value, .. } => Some((global, value)),
                    _ => None,
                };
                if let Some((global, value)) = stored.filter(|(_, value)| *value != Operand::Null) {
                    let name = value.register().and_then(|register| installed.get(&register).cloned());
                    let known = self.symbols.entry(global).or_insert(name.clone());
                    *known = name.filter(|name| known.as_ref() == Some(name));
                }
                // Any other use of its address might write to it.
                let is_load = matches!(instruction.operation, Operation::Load { .. });
                instruction.for_each_operand(|operand| match operand {
                    Operand::Global(global, _) if !is_load && stored.is_none_or(|(own, _)| own != global) => {
                        self.symbols.insert(global, None);
                    }
                    _ => {}
                });
            }
        }
    }

    fn installed_name(&self, instruction: &Instruction) -> Option<Name> {
        let call = instruction.as_call()?;
        let result = &self.rows[call.callee.function()?]?.result;
        let (Source::Permanent, Some(Word::Argument(position))) = (&result.source, &result.text) else { return None };
        Some(self.program.text_at(call.arguments.get(*position)?.value)?.into())
    }

    fn needs_interpreting(&self, id: FunctionId) -> bool {
        if self.program.is_library(id) {
            return false;
        }
        let (function, effects) = (&self.program.functions[id], &self.effects[id]);
        // A routine can return R_NilValue, or its argument, without any call.
        let may_return_object =
            function.result == Kind::Pointer && function.declared_result.as_ref().is_none_or(|result| result.is_sexp());
        effects.handles_objects || may_return_object || effects.allocates && effects.raises
    }

    fn summarise(&mut self, id: FunctionId) {
        if self.needs_interpreting(id) {
            self.summaries[id] = interpret::summarise(self, id);
        }
    }

    /// Starts from "never returns" and repeats. If that does not settle, recursive calls are unknown.
    fn summarise_recursive(&mut self, group: &[FunctionId]) {
        let members: Vec<FunctionId> = group.iter().copied().filter(|id| self.needs_interpreting(*id)).collect();
        if members.len() <= LARGEST_RECURSION {
            let unknown: Vec<Summary> = members.iter().map(|id| std::mem::take(&mut self.summaries[*id])).collect();
            for _ in 0..RECURSION_ROUNDS {
                let mut settled = true;
                for id in &members {
                    let next = interpret::summarise(self, *id).merged();
                    settled &= next.acts_like(&self.summaries[*id]);
                    self.summaries[*id] = next;
                }
                if settled {
                    return;
                }
            }
            members.iter().zip(unknown).for_each(|(id, summary)| self.summaries[*id] = summary);
        }
        members.iter().for_each(|id| self.summarise(*id));
    }

    fn inline_cost(&self, id: FunctionId) -> Option<(usize, usize)> {
        let function = &self.program.functions[id];
        let callees = function.instructions().filter_map(|one| self.inlined[one.as_call()?.callee.function()?]);
        let (size, depth) =
            callees.fold((function.register_count, 1), |own, callee| (own.0 + callee.0, own.1.max(callee.1 + 1)));
        let is_cheap = match self.needs_interpreting(id) {
            true => {
                size <= INLINE_OBJECT_HELPER
                    && self.summaries[id].problem.is_none()
                    && self.summaries[id].work <= INLINE_WORK
            }
            // What a library does with objects and the protect stack is its own affair.
            false if self.effects[id].handles_objects => false,
            false => size <= INLINE_PLAIN_HELPER && self.flow(id).is_some_and(|flow| flow.loops.is_empty()),
        };
        (is_cheap && depth <= DEEPEST_INLINE && !function.variadic).then_some((size, depth))
    }

    /// Which of a type and a length may change in a call through a pointer. `None` is any number of arguments.
    pub fn reshaped_through_pointer(&self, arguments: Option<usize>) -> Writes {
        let fitting = self.reshapers.iter().filter(|reshaper| arguments.is_none_or(|count| count == reshaper.0));
        fitting.map(|reshaper| reshaper.1).collect()
    }

    pub fn is_inlined(&self, id: FunctionId) -> bool {
        self.inlined[id].is_some()
    }

    pub fn flow(&self, id: FunctionId) -> Option<&Flow> {
        self.flows[id].get_or_init(|| Flow::new(&self.program.functions[id], |one| self.is_quiet(one))).as_ref()
    }

    fn is_quiet(&self, instruction: &Instruction) -> bool {
        let callee = match &instruction.operation {
            Operation::Store { kind, .. } => return *kind != Kind::Pointer,
            Operation::Call(call) => call.callee.function(),
            _ => None,
        };
        callee.is_none_or(|id| match self.rows[id] {
            Some(row) => {
                let changes_objects = row.moves_protect_stack() || row.parameters.iter().any(|one| one.into.is_some());
                row.never_returns || !(changes_objects || row.collects && row.handles_objects())
            }
            None => !self.effects[id].handles_objects,
        })
    }

    /// Whether a global keeps its first value.
    pub fn is_fixed(&self, id: GlobalId) -> bool {
        let global = &self.program.globals[id];
        global.constant || !(global.external || self.globals.written[id] || self.globals.leaked[id])
    }

    /// Whether pointers that are not followed may reach a global.
    pub fn is_leaked(&self, id: GlobalId) -> bool {
        self.globals.leaked[id]
    }

    pub fn symbol_in(&self, id: GlobalId) -> Option<&Name> {
        self.symbols.get(&id)?.as_ref().filter(|_| !self.globals.leaked[id])
    }
}

/// The functions that code names or loads from a table, and those of them that it does more than call. A registration
/// table is only handed to R.
fn called_functions(program: &Program) -> (Vec<bool>, Vec<bool>) {
    let (mut is_called, mut is_read) = (vec![false; program.functions.len()], vec![false; program.globals.len()]);
    let mut is_pointed_to = is_called.clone();
    let mut note = |operand: Operand| operand.function().into_iter().for_each(|id| is_pointed_to[id] = true);
    for block in program.functions.iter().flat_map(|function| &function.blocks) {
        block.phis.iter().flat_map(|phi| &phi.incoming).for_each(|edge| note(edge.1));
        for instruction in &block.instructions {
            match instruction.as_call() {
                Some(call) => {
                    call.callee.function().into_iter().for_each(|id| is_called[id] = true);
                    call.arguments.iter().for_each(|argument| note(argument.value));
                }
                None => instruction.for_each_operand(&mut note),
            }
            if let Operation::Load { address: Operand::Global(id, _), .. }
            | Operation::Offset { base: Operand::Global(id, _), .. } = instruction.operation
            {
                is_read[id] = true;
            }
        }
    }
    let tables = program.globals.iter().zip(is_read).filter(|entry| entry.1).flat_map(|entry| &entry.0.contents);
    tables.flat_map(|contents| &contents.cells).for_each(|cell| note(cell.2));
    (is_called.iter().zip(&is_pointed_to).map(|(called, pointed_to)| *called || *pointed_to).collect(), is_pointed_to)
}
