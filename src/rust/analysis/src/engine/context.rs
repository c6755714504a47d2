//! What a run may read: the program, and all that is known of the functions that it calls.

use crate::access::Name;
use crate::api::{Api, Contract, Source, Word, Writes};
use crate::effects::{self, Effects, GlobalUse};
use crate::graph::{CallGraph, Flow};
use crate::package::Classes;
use crate::program::{FunctionId, GlobalId, Instruction, Kind, Operand, Operation, Program};
use crate::stop::Stop;
use crate::summary::Summary;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

pub struct Context<'a> {
    pub program: &'a Program,
    pub api: &'a Api,
    pub classes: &'a Classes,
    pub stop: &'a Stop<'a>,
    pub rows: Vec<Option<&'a Contract>>,
    pub effects: Vec<Effects>,
    pub summaries: Vec<Summary>,
    pub calls: CallGraph,
    /// The number of parameters of each function that a pointer may call and that changes a type or length, and which.
    reshapers: Vec<(usize, Writes)>,
    globals: GlobalUse,
    /// The symbol that each global holds, when nothing else is ever stored in it.
    symbols: FxHashMap<GlobalId, Option<Name>>,
    flows: Vec<OnceCell<Option<Flow>>>,
    /// The size and call depth of each function that is interpreted in place.
    pub inlined: Vec<Option<(usize, usize)>>,
}

impl<'a> Context<'a> {
    /// `None` if it is told to stop.
    pub fn new(program: &'a Program, api: &'a Api, classes: &'a Classes, stop: &'a Stop<'a>) -> Option<Self> {
        let count = program.functions.len();
        let rows = program.functions.iter().map(|function| api.row(&function.name).filter(|_| !function.is_defined()));
        let rows: Vec<_> = rows.collect();
        let calls = CallGraph::new(program);
        let (mut effects, globals) = effects::infer(program, api, &rows, &calls, stop)?;
        let reshapes = |id: FunctionId| rows[id].map_or(effects[id].reshapes, Contract::reshapes);
        let reshapers: Vec<(usize, Writes)> = (0..count)
            .filter(|id| calls.is_pointed_to(*id) && !reshapes(*id).is_empty())
            .map(|id| (program.functions[id].parameters.len(), reshapes(id)))
            .collect();
        for effects in effects.iter_mut().filter(|effects| effects.calls_back) {
            effects.reshapes.extend(reshapers.iter().map(|reshaper| reshaper.1));
        }
        let mut context = Self {
            program,
            api,
            classes,
            stop,
            rows,
            summaries: program
                .functions
                .iter()
                .zip(&effects)
                .map(|(function, effects)| Summary::from_effects(function, effects))
                .collect(),
            effects,
            calls,
            reshapers,
            globals,
            symbols: FxHashMap::default(),
            flows: (0..count).map(|_| OnceCell::new()).collect(),
            inlined: vec![None; count],
        };
        context.find_symbols();
        Some(context)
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

    /// Which of a type and a length may change in a call through a pointer. `None` is any number of arguments.
    pub fn reshaped_through_pointer(&self, arguments: Option<usize>) -> Writes {
        let fitting = self.reshapers.iter().filter(|reshaper| arguments.is_none_or(|count| count == reshaper.0));
        fitting.map(|reshaper| reshaper.1).collect()
    }

    pub fn is_inlined(&self, id: FunctionId) -> bool {
        self.inlined[id].is_some()
    }

    pub fn flow(&self, id: FunctionId) -> Option<&Flow> {
        self.flows[id].get_or_init(|| Flow::new(&self.program.functions[id], |one| self.is_numeric(one))).as_ref()
    }

    fn is_numeric(&self, instruction: &Instruction) -> bool {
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
