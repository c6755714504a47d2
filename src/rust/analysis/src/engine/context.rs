//! What a run may read: the program, and all that is known of the functions that it calls.

use super::globals::Globals;
use crate::api::{Api, Contract, Source, Writes};
use crate::domain::{Origin, OriginKind};
use crate::effects::{self, Effects, GlobalUse};
use crate::graph::{CallGraph, Flow};
use crate::package::Classes;
use crate::program::{FunctionId, GlobalId, Instruction, Kind, Operation, Owners, Program, Register};
use crate::stop::Stop;
use crate::summary::{Specialised, Summary};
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
    global_use: GlobalUse,
    pub globals: Globals,
    pub specialised: Specialised,
    pub owners: Owners,
    /// The functions that are interpreted for their resources alone.
    pub is_light: Vec<bool>,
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
        let (mut effects, global_use) = effects::infer(program, api, &rows, &calls, stop)?;
        let reshapes = |id: FunctionId| rows[id].map_or(effects[id].reshapes, Contract::reshapes);
        let reshapers: Vec<(usize, Writes)> = (0..count)
            .filter(|id| calls.is_pointed_to(*id) && !reshapes(*id).is_empty())
            .map(|id| (program.functions[id].parameters.len(), reshapes(id)))
            .collect();
        for effects in effects.iter_mut().filter(|effects| effects.calls_back) {
            effects.reshapes.extend(reshapers.iter().map(|reshaper| reshaper.1));
        }
        Some(Self {
            program,
            api,
            classes,
            stop,
            globals: Globals::new(program, &rows),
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
            global_use,
            specialised: Specialised::new(count),
            owners: Owners::default(),
            is_light: vec![false; count],
            flows: (0..count).map(|_| OnceCell::new()).collect(),
            inlined: vec![None; count],
        })
    }

    /// Which of a type and a length may change in a call through a pointer. `None` is any number of arguments.
    pub fn reshaped_through_pointer(&self, arguments: Option<usize>) -> Writes {
        let fitting = self.reshapers.iter().filter(|reshaper| arguments.is_none_or(|count| count == reshaper.0));
        fitting.map(|reshaper| reshaper.1).collect()
    }

    pub fn forget_summary(&mut self, id: FunctionId) {
        if self.summaries[id].is_interpreted {
            self.summaries[id] = Summary::from_effects(&self.program.functions[id], &self.effects[id]);
        }
        self.inlined[id] = None;
        self.specialised.allow(id, false);
    }

    pub fn row_of(&self, origin: Origin) -> Option<&'a Contract> {
        if let OriginKind::Call(id) = origin.kind { self.rows[id] } else { None }
    }

    pub fn is_inlined(&self, id: FunctionId) -> bool {
        self.inlined[id].is_some()
    }

    pub fn flow(&self, id: FunctionId) -> Option<&Flow> {
        let gives_length =
            |id: FunctionId| self.rows[id].is_some_and(|row| matches!(row.result.source, Source::LengthOf(_)));
        let returns = |id: FunctionId| self.effects[id].returns || !self.program.functions[id].is_defined();
        let flow = || Flow::new(&self.program.functions[id], |one| self.is_numeric(one), gives_length, returns);
        self.flows[id].get_or_init(flow).as_ref()
    }

    /// Flows are large. One that is asked for again is made again.
    pub fn forget_flow(&mut self, id: FunctionId) {
        self.flows[id].take();
    }

    pub fn instruction(&self, id: FunctionId, register: Register) -> Option<&'a Instruction> {
        self.flow(id)?.instruction(&self.program.functions[id], register)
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
        let is_shared = global.external && !(self.program.is_whole && global.contents.is_some());
        global.constant || !(is_shared || self.global_use.written[id] || self.global_use.leaked[id])
    }

    /// Whether pointers that are not followed may reach a global.
    pub fn is_leaked(&self, id: GlobalId) -> bool {
        self.global_use.leaked[id]
    }
}
