//! Simplifies the code that Rcpp and cpp11 generate around an exported function.

use super::calls::{calls, is_own};
use super::conversions::{Conversions, Direction};
use super::edit::move_to;
use crate::program::{Call, Function, FunctionId, Operand, Program, Register, Terminator};

const GENERATED: [&str; 2] = ["RcppExports.cpp", "cpp11.cpp"];
const RESUME_RCPP: &str = "Rcpp::internal::resumeJump(SEXPREC*)";
const CPP11_EXCEPTION: &str = "_ZTIN5cpp1116unwind_exceptionE";
/// The `catch` clauses in `END_RCPP` and in `END_CPP11`.
const RCPP_HANDLERS: usize = 5;
const CPP11_HANDLERS: usize = 3;

/// Gives the package's functions that lie between `BEGIN_RCPP` and `END_RCPP`, or cpp11's like macros.
pub(super) fn simplify(program: &mut Program, conversions: &Conversions) -> Vec<FunctionId> {
    let mut routines = Vec::new();
    for id in 0..program.functions.len() {
        let function = &program.functions[id];
        let handlers = error_handlers(program, function);
        if handlers.is_empty() {
            continue;
        }
        let converts = |call: &Call| {
            conversions.get(&call.callee.function()?).filter(|by| by.direction == Direction::Parameter)?;
            argument(call, 1)?.register()
        };
        let converted: Vec<Register> = calls(program, function).filter_map(|(_, call, _)| converts(call)).collect();
        routines.extend((!program.is_library(id)).then_some(id));

        let function = &mut program.functions[id];
        for block in &mut function.blocks {
            if let Some(start) = block.instructions.iter().position(|one| handlers.contains(&one.result)) {
                block.instructions.truncate(start);
                block.terminator = Terminator::Unreachable;
            }
        }
        for register in converted {
            // The glue calls the parameter `x` of the exported function `xSEXP`.
            let parameter = function.parameters.get_mut(register as usize).and_then(|one| one.name.as_mut());
            let variables = function.variables.iter_mut().filter(|variable| variable.0 == register);
            for name in variables.map(|variable| &mut variable.1).chain(parameter) {
                name.truncate(name.strip_suffix("SEXP").filter(|own| !own.is_empty()).unwrap_or(name).len());
            }
        }
    }
    routines
}

/// Gives generated glue the place of the function that it exports, which is what a user can change.
pub(super) fn relocate(program: &mut Program, id: FunctionId) {
    let is_generated = |file: &str| GENERATED.iter().any(|name| file.rsplit('/').next() == Some(name));
    let glue = &program.functions[id];
    let exported = glue.callees().find(|callee| is_own(program, *callee));
    if let Some(exported) = exported.filter(|_| program.file_of(glue.location).is_some_and(is_generated)) {
        let location = program.functions[exported].location;
        move_to(&mut program.functions[id], location);
    }
}

fn argument(call: &Call, position: usize) -> Option<Operand> {
    Some(call.arguments.get(position)?.value)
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
