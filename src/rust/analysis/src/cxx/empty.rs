//! A read-only cpp11 vector that was constructed from nothing converts to `NULL`.

use super::calls::calls;
use super::classes;
use crate::program::{Function, FunctionId, Instruction, Operand, Operation, Program, lies_in};
use rustc_hash::FxHashSet;

/// Where `conversion` may meet such a vector, calls a new twin of it instead.
pub(super) fn separate_calls(program: &mut Program, conversion: FunctionId, class: &str) -> Option<FunctionId> {
    let element = classes::first_argument(class.strip_prefix("cpp11::r_vector<")?)?;
    let affected = may_hold_empty(program, &element);
    let twin = program.functions.len();
    let blocks =
        affected.into_iter().zip(&mut program.functions).filter(|pair| pair.0).flat_map(|pair| &mut pair.1.blocks);
    for instruction in blocks.flat_map(|block| &mut block.instructions) {
        if let Operation::Call(call) = &mut instruction.operation
            && call.callee == Operand::Function(conversion)
        {
            call.callee = Operand::Function(twin);
        }
    }
    let original = &program.functions[conversion];
    program.functions.push(Function { name: format!("{}.empty", original.name), ..original.clone() });
    Some(twin)
}

/// For each function, whether it or something that it calls constructs a vector of `element` from nothing.
fn may_hold_empty(program: &Program, element: &str) -> Vec<bool> {
    let constructor = format!("cpp11::r_vector<{element}>::r_vector()");
    let mut callers = vec![Vec::new(); program.functions.len()];
    let mut waiting = Vec::new();
    for (id, function) in program.functions.iter().enumerate() {
        for (_, call, callee) in calls(program, function) {
            callers[call.callee.function().expect("the call is direct")].push(id);
            // A writable vector starts so too, but allocates when it is converted.
            if callee.source_name == constructor && !lies_in(function, "5cpp11") {
                if program.is_library(id) || !call.arguments.iter().all(|place| is_local(function, place.value)) {
                    // A member or a global outlives the call, so that any routine may return it.
                    return vec![true; callers.len()];
                }
                waiting.push(id);
            }
        }
    }
    let mut reached = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        if reached.insert(id) {
            waiting.extend(&callers[id]);
        }
    }
    (0..callers.len()).map(|id| reached.contains(&id)).collect()
}

/// A variable, or the place for the function's result, which is passed first.
fn is_local(function: &Function, place: Operand) -> bool {
    let makes_it =
        |one: &Instruction| matches!(one.operation, Operation::Local { .. }) && place == Operand::Register(one.result);
    place == Operand::Register(0) || function.instructions().any(makes_it)
}
