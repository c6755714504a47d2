//! Follows the text of a `std::string` that nothing changes, such as the name in `Named("a")`.
//!
//! Its first field is made to point to the text from which it was constructed.

use super::edit::new_instruction;
use super::names::Names;
use crate::program::{Function, FunctionId, Instruction, Kind, Operand, Operation, Program, Register};
use rustc_hash::FxHashSet;

const FROM_TEXT: [&str; 2] =
    ["std::string::basic_string(char const*)", "std::string::basic_string(char const*, std::allocator%)"];
const COPY: &str = "std::string::basic_string(std::string const&)";
const TEXT: &str = "std::string::c_str";
/// The constructors that copy a name, and never change the copy.
const KEEPERS: [&str; 2] = ["Rcpp::Argument::Argument", "Rcpp::internal::%_name_proxy"];

/// `function` is the body of `id`, without the calls of destructors that do nothing.
pub(super) fn follow_texts(program: &Program, names: &Names, id: FunctionId, function: &mut Function) {
    let unchanged = unchanged_locals(program, names, function);
    let keeps_name = KEEPERS.iter().any(|pattern| names.of(id).matches(pattern));
    let size = program.pointer_size;
    let load = |address| Operation::Load { address, size, volatile: false };
    let store = |address, value| Operation::Store { address, value, kind: Kind::Pointer, size };
    for block in 0..function.blocks.len() {
        for at in (0..function.blocks[block].instructions.len()).rev() {
            let Some(call) = function.blocks[block].instructions[at].as_call() else { continue };
            let Some(name) = call.callee.function().map(|callee| names.of(callee)) else { continue };
            let is_unchanged = |string: Operand| string.register().is_some_and(|local| unchanged.contains(&local));
            let (operation, before) = match call.arguments.iter().map(|one| one.value).collect::<Vec<_>>()[..] {
                [string, text, ..] if is_unchanged(string) && FROM_TEXT.iter().any(|own| name.matches(own)) => {
                    (store(string, text), None)
                }
                [string, original] if keeps_name && name.matches(COPY) => {
                    let text = new_instruction(function, Kind::Pointer, load(original));
                    (store(string, Operand::Register(text.result)), Some(text))
                }
                [string] if program.is_library(id) && name.matches(TEXT) => (load(string), None),
                _ => continue,
            };
            let instructions = &mut function.blocks[block].instructions;
            instructions[at].operation = operation;
            instructions.splice(at..at, before);
        }
    }
}

/// The local variables that are only constructed, asked for their text, and shown to Rcpp or cpp11.
fn unchanged_locals(program: &Program, names: &Names, function: &Function) -> FxHashSet<Register> {
    let is_local = |one: &&Instruction| matches!(one.operation, Operation::Local { .. });
    let mut locals: FxHashSet<Register> = function.instructions().filter(is_local).map(|one| one.result).collect();
    let mut exclude = |operand: Operand| _ = operand.register().map(|used| locals.remove(&used));
    let only_reads =
        |id| program.is_wrapper_code(id) || FROM_TEXT.iter().chain(&[COPY, TEXT]).any(|own| names.of(id).matches(own));
    for block in &function.blocks {
        block.phis.iter().flat_map(|phi| &phi.incoming).for_each(|edge| exclude(edge.1));
        for instruction in &block.instructions {
            if !instruction.as_call().and_then(|call| call.callee.function()).is_some_and(only_reads) {
                instruction.for_each_operand(&mut exclude);
            }
        }
    }
    locals
}
