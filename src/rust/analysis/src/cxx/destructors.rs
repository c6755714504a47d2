//! Finds the destructors that a jump would skip. They are those that an exception from the same call would run.

use super::calls::is_own;
use crate::api::{Api, Contract, Source};
use crate::program::{
    BlockId, Call, Function, FunctionId, Location, Operand, Operation, Owner, Owners, Program, Register, Terminator,
};
use rustc_hash::FxHashMap;

/// `program` must still have the paths on which exceptions run destructors.
pub fn owners(program: &Program, api: &Api) -> Owners {
    let unwinds = |id: &FunctionId| {
        program.functions[*id].instructions().any(|one| one.as_call().is_some_and(|call| call.unwind.is_some()))
    };
    let functions: Vec<FunctionId> = program.own_functions().filter(unwinds).collect();
    let mut owners = Owners::default();
    if !functions.is_empty() {
        let callees = Callees::new(program, api);
        functions.iter().for_each(|id| callees.find_owners(&program.functions[*id], &mut owners));
    }
    owners
}

/// What each function leads to.
struct Callees<'a> {
    program: &'a Program,
    allocates: Vec<bool>,
    frees: Vec<bool>,
    /// Only through the package's own code, since Rcpp and cpp11 turn R's errors into exceptions.
    jumps: Vec<bool>,
}

impl<'a> Callees<'a> {
    fn new(program: &'a Program, api: &Api) -> Self {
        let count = program.functions.len();
        let mut callers = vec![Vec::new(); count];
        for (id, function) in program.functions.iter().enumerate() {
            function.callees().for_each(|callee| callers[callee].push(id));
        }
        let rows: Vec<_> =
            program.functions.iter().map(|one| api.row(&one.name).filter(|_| !one.is_defined())).collect();
        let leading_to = |is_goal: fn(&Contract) -> bool, only_own: bool| {
            let mut leads = vec![false; count];
            let mut waiting: Vec<FunctionId> = (0..count).filter(|id| rows[*id].is_some_and(is_goal)).collect();
            while let Some(id) = waiting.pop() {
                if !std::mem::replace(&mut leads[id], true) {
                    waiting.extend(callers[id].iter().filter(|caller| !only_own || is_own(program, **caller)));
                }
            }
            leads
        };
        Self {
            program,
            allocates: leading_to(|row| row.result.source == Source::Heap, false),
            frees: leading_to(Contract::frees, false),
            jumps: leading_to(|row| row.raises, true),
        }
    }

    fn find_owners(&self, function: &Function, owners: &mut Owners) {
        let mut filled: FxHashMap<Register, Vec<Option<Location>>> = FxHashMap::default();
        for (id, block) in function.blocks.iter().enumerate() {
            let Some((last, call)) = block.instructions.last().and_then(|last| Some((last, last.as_call()?))) else {
                continue;
            };
            let Some(handler) = call.unwind.filter(|_| call.callee.function().is_some_and(|id| self.jumps[id])) else {
                continue;
            };
            let owner = |local: Register| {
                let name = function.variable(local)?.to_owned();
                Some(Owner { name, filled: filled.entry(local).or_insert_with(|| self.fillings(function, local))[id]? })
            };
            let alive: Vec<Owner> = self.destroyed(function, handler).into_iter().rev().filter_map(owner).collect();
            owners.extend((!alive.is_empty()).then_some((last.location, alive)));
        }
    }

    /// The objects with memory to free that the code from `handler` on destroys, up to its first choice.
    fn destroyed(&self, function: &Function, handler: BlockId) -> Vec<Register> {
        let next =
            |id: &BlockId| if let Terminator::Jump(next) = function.blocks[*id].terminator { Some(next) } else { None };
        let blocks = std::iter::successors(Some(handler), next).take(function.blocks.len());
        let calls = blocks.flat_map(|id| &function.blocks[id].instructions).filter_map(|one| one.as_call());
        let name = |call: &Call| call.callee.function().map_or("", |id| &self.program.functions[id].name);
        let locals = calls.take_while(|call| name(call) != "__cxa_begin_catch").filter_map(|call| self.destroys(call));
        let is_local = |register: &Register| {
            function.instruction(*register).is_some_and(|one| matches!(one.operation, Operation::Local { .. }))
        };
        locals.filter(is_local).collect()
    }

    fn destroys(&self, call: &Call) -> Option<Register> {
        let name = &self.program.functions[call.callee.function().filter(|id| self.frees[*id])?].source_name;
        // Most strings are short enough to need no memory.
        call.arguments.first()?.value.register().filter(|_| name.contains("::~") && !name.contains("::~basic_string"))
    }

    /// For the end of each block, an earlier call that is given `local` and allocates.
    fn fillings(&self, function: &Function, local: Register) -> Vec<Option<Location>> {
        let fills = |call: &Call| {
            call.callee.function().is_some_and(|id| self.allocates[id])
                && call.arguments.first().is_some_and(|first| first.value == Operand::Register(local))
        };
        let ends = |id: BlockId| {
            function.blocks[id]
                .instructions
                .iter()
                .filter_map(|one| one.as_call())
                .any(|call| self.destroys(call) == Some(local))
        };
        let mut filled = vec![None; function.blocks.len()];
        for (first, block) in function.blocks.iter().enumerate() {
            let Some(filling) = block.instructions.iter().find(|one| one.as_call().is_some_and(fills)) else {
                continue;
            };
            // The call that ends a block has not returned when it jumps.
            let is_last = block.instructions.last().is_some_and(|last| last.result == filling.result);
            let mut waiting = if is_last { block.successors() } else { vec![first] };
            while let Some(id) = waiting.pop() {
                if filled[id].is_none() && !ends(id) {
                    filled[id] = Some(filling.location);
                    waiting.extend(function.blocks[id].successors());
                }
            }
        }
        filled
    }
}
