//! Simplifies the code that Rcpp and cpp11 generate around an exported function.

use super::calls::calls;
use super::conversions::{Conversions, Direction};
use crate::program::{Call, Function, Instruction, Operand, Operation, Program, Register, Terminator};
use rustc_hash::FxHashMap;

const SEXP: &str = "SEXPREC*";
const RESUME_RCPP: &str = "Rcpp::internal::resumeJump(SEXPREC*)";
const CPP11_EXCEPTION: &str = "_ZTIN5cpp1116unwind_exceptionE";
/// The `catch` clauses in `END_RCPP` and in `END_CPP11`.
const RCPP_HANDLERS: usize = 5;
const CPP11_HANDLERS: usize = 3;

pub(super) fn simplify(program: &mut Program, conversions: &Conversions) {
    for id in 0..program.functions.len() {
        if program.is_library(id) {
            continue;
        }
        let function = &program.functions[id];
        let handlers = error_handlers(program, function);
        let mut shortcuts = passed_through(program, function, conversions);
        shortcuts.extend(returned_value(program, function));
        let converted: Vec<Register> = calls(program, function)
            .filter(|(_, call, _)| conversion_by(call, conversions).is_some_and(|by| by.0 == Direction::Parameter))
            .filter_map(|(_, call, _)| argument(call, 1)?.register())
            .collect();

        let function = &mut program.functions[id];
        for block in &mut function.blocks {
            if let Some(start) = block.instructions.iter().position(|one| handlers.contains(&one.result)) {
                block.instructions.truncate(start);
                block.terminator = Terminator::Unreachable;
            }
            for instruction in &mut block.instructions {
                if let Some(shortcut) = shortcuts.remove(&instruction.result) {
                    instruction.operation = shortcut;
                }
            }
        }
        for register in converted {
            // The glue calls the parameter `x` of the exported function `xSEXP`.
            if let Some(name) = function.parameters.get_mut(register as usize).and_then(|one| one.name.as_mut()) {
                name.truncate(name.strip_suffix("SEXP").filter(|own| !own.is_empty()).unwrap_or(name).len());
            }
        }
    }
}

fn argument(call: &Call, position: usize) -> Option<Operand> {
    Some(call.arguments.get(position)?.value)
}

fn conversion_by<'a>(call: &Call, conversions: &'a Conversions) -> Option<(Direction, &'a str)> {
    conversions.get(&call.callee.function()?).map(|conversion| (conversion.direction, conversion.class.as_str()))
}

/// The starts of the `catch` clauses of `END_RCPP` or `END_CPP11`. They end in an R error, so the
/// `return R_NilValue` after them is not reached. All the code of a macro has one location.
fn error_handlers(program: &Program, function: &Function) -> Vec<Register> {
    let names_cpp11 = |call: &Call| matches!(argument(call, 0), Some(Operand::Global(id, _)) if program.globals[id].name == CPP11_EXCEPTION);
    let is_cpp11 = calls(program, function).any(|(_, call, _)| names_cpp11(call));
    let ends = calls(program, function).filter_map(|(end, _, callee)| match callee.source_name.as_str() {
        RESUME_RCPP => Some((end.location, RCPP_HANDLERS)),
        "R_ContinueUnwind" if is_cpp11 => Some((end.location, CPP11_HANDLERS)),
        _ => None,
    });
    let handlers = ends.filter_map(|(location, count)| {
        let starts = calls(program, function)
            .filter(|(start, _, callee)| callee.name == "__cxa_begin_catch" && start.location == location);
        Some(starts.map(|(start, ..)| start.result).collect::<Vec<_>>()).filter(|starts| starts.len() == count)
    });
    handlers.flatten().collect()
}

/// What stands for each conversion of a `SEXP` to itself.
fn passed_through(program: &Program, function: &Function, conversions: &Conversions) -> FxHashMap<Register, Operation> {
    let size = program.pointer_size;
    let load = |address| Operation::Load { address, size, volatile: false };
    let shortcut = |(instruction, call, callee): (&Instruction, &Call, &Function)| {
        let first = argument(call, 0)?;
        let operation = match conversion_by(call, conversions) {
            Some((Direction::ToR, SEXP)) if callee.source_name.ends_with("&)") => load(first),
            Some((Direction::FromR, SEXP)) => Operation::Copy(first),
            Some((Direction::Parameter, SEXP)) => {
                let kind = call.arguments.get(1)?.kind;
                Operation::Store { address: first, value: argument(call, 1)?, kind, size }
            }
            _ if callee.source_name == "Rcpp::InputParameter<SEXPREC*>::operator SEXPREC*()" => load(first),
            _ => return None,
        };
        Some((instruction.result, operation))
    };
    calls(program, function).filter_map(shortcut).collect()
}

/// In `result = wrap(...); return result;`, the `RObject` gives back what it was just given.
fn returned_value(program: &Program, function: &Function) -> Option<(Register, Operation)> {
    const ASSIGN: &str = "Rcpp::RObject_Impl<Rcpp::PreserveStorage>::operator=<SEXPREC*>(SEXPREC* const&)";
    const READ: &str = "Rcpp::PreserveStorage<Rcpp::RObject_Impl<Rcpp::PreserveStorage>>::operator SEXPREC*() const";
    let name = |call: &Call| call.callee.function().map_or("", |id| program.functions[id].source_name.as_str());
    let (assignment, assign, _) = calls(program, function).find(|(_, call, _)| name(call).ends_with(ASSIGN))?;
    let (holder, temporary) = (argument(assign, 0)?, argument(assign, 1)?);
    let holds = |one: &Instruction| one.as_call().is_some_and(|call| argument(call, 0) == Some(holder));

    let mut entries = vec![0; function.blocks.len()];
    function.blocks.iter().flat_map(|block| block.successors()).for_each(|target| entries[target] += 1);
    let (block, at) = function
        .blocks
        .iter()
        .find_map(|block| Some((block, block.instructions.iter().position(|one| one.result == assignment.result)?)))?;
    let Operation::Store { address, value, .. } = block.instructions[..at].last()?.operation else { return None };
    let following = std::iter::successors(Some(block), |block| match block.terminator {
        Terminator::Jump(next) if entries[next] == 1 => Some(&function.blocks[next]),
        _ => None,
    });
    // Only destructors of temporaries may come between.
    let next = following
        .take(function.blocks.len())
        .flat_map(|block| &block.instructions)
        .skip(at + 1)
        .find(|one| holds(one) || !one.as_call().is_some_and(|call| name(call).contains("::~")))?;
    let reads = holds(next) && name(next.as_call()?) == READ;
    (reads && address == temporary).then_some((next.result, Operation::Copy(value)))
}
