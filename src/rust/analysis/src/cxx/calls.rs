//! Finds calls by their callees.

use crate::program::{Call, Function, FunctionId, Instruction, Program};

/// The direct calls in a function, with their callees.
pub(super) fn calls<'a>(
    program: &'a Program,
    function: &'a Function,
) -> impl Iterator<Item = (&'a Instruction, &'a Call, &'a Function)> {
    function.instructions().filter_map(|instruction| {
        let call = instruction.as_call()?;
        Some((instruction, call, &program.functions[call.callee.function()?]))
    })
}

/// Whether the package's authors wrote a function.
pub(super) fn is_own(program: &Program, id: FunctionId) -> bool {
    let function = &program.functions[id];
    function.is_defined() && !program.is_library(id) && function.name != "__clang_call_terminate"
}
