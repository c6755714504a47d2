//! Takes out the paths on which an exception only runs the library's destructors.

use super::calls::is_own;
use super::edit::{call_mut, instructions_mut, new_block};
use super::names::Names;
use crate::program::{Block, Call, Function, FunctionId, Operand, Program, Terminator};

/// How far `cpp11::unwind_protect()` is from the function that runs its argument.
const DEEPEST_CALLBACK: usize = 3;

/// In the package's own code, a handler counts if it may return, catch, or call more of that code.
pub(super) fn drop_cleanups(program: &Program, function: &mut Function) {
    let counts = |id| is_own(program, id) || program.functions[id].name == "__cxa_begin_catch";
    let matters = |call: &Call| call.callee.function().is_none_or(counts);
    let needed = leads_to(function, |block| block.instructions.iter().filter_map(|one| one.as_call()).any(matters));
    drop_edges(function, &needed);
}

/// Of a library's code, only the paths that return are followed.
pub(super) fn drop_failures(function: &mut Function) {
    let needed = leads_to(function, |_| false);
    drop_edges(function, &needed);
    for (block, _) in function.blocks.iter_mut().zip(needed).filter(|pair| !pair.1) {
        *block = new_block(Vec::new(), Terminator::Unreachable);
    }
}

fn drop_edges(function: &mut Function, needed: &[bool]) {
    for call in instructions_mut(function).filter_map(call_mut) {
        call.unwind = call.unwind.filter(|handler| needed[*handler]);
    }
}

/// For each block, whether it leads to a `return` or to a block that `is_goal`.
fn leads_to(function: &Function, is_goal: impl Fn(&Block) -> bool) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    let mut waiting = Vec::new();
    for (id, block) in function.blocks.iter().enumerate() {
        block.successors().into_iter().for_each(|successor| predecessors[successor].push(id));
        waiting.extend((matches!(block.terminator, Terminator::Return(_)) || is_goal(block)).then_some(id));
    }
    let mut leads = vec![false; function.blocks.len()];
    while let Some(id) = waiting.pop() {
        if !std::mem::replace(&mut leads[id], true) {
            waiting.extend(&predecessors[id]);
        }
    }
    leads
}

/// If `id` is `cpp11::unwind_protect()`, the call operator of its argument, which is all that it runs when it returns.
pub(super) fn protected_code(program: &Program, names: &Names, id: FunctionId) -> Option<FunctionId> {
    let function = &program.functions[id];
    let protects = || function.callees().any(|callee| program.functions[callee].name == "R_UnwindProtect");
    let mut level = (names.of(id).matches("cpp11::unwind_protect") && protects()).then(|| vec![id])?;
    for _ in 0..DEEPEST_CALLBACK {
        let mentioned = level.iter().map(|id| &program.functions[*id]).flat_map(|function| {
            let returned = function.blocks.iter().filter_map(|block| block.terminator.operand());
            function.callees().chain(returned.filter_map(Operand::function))
        });
        level = mentioned.filter(|id| names.of(*id).matches("cpp11::unwind_protect::%")).collect();
        let is_callback = |id: &&FunctionId| names.of(**id).matches("cpp11::unwind_protect::%::operator()(void*)");
        if let Some(callback) = level.iter().find(is_callback) {
            return program.functions[*callback].callees().last();
        }
    }
    None
}
