//! Adjusts the comparisons in Rcpp's code that would mislead the engine.

use super::edit::{call_mut, instructions_mut, new_call};
use super::names::Name;
use crate::program::{Function, FunctionId, Instruction, Kind, Operand, Operation, Predicate};

/// They compare the old value with the new only to save work, which the engine would take for two cases.
const ASSIGNMENTS: [&str; 4] = [
    "Rcpp::PreserveStorage::set__",
    "Rcpp::PreserveStorage::copy__",
    "Rcpp::AttributeProxyPolicy::AttributeProxy::operator=",
    "Rcpp::NamesProxyPolicy::NamesProxy::operator=",
];
/// It writes in place if the lengths are equal, and else makes a new vector.
const SUGAR_ASSIGNMENT: &str = "Rcpp::Vector::assign_sugar_expression";

/// `reuse` is a function with the model of that name.
pub(super) fn adjust(name: &Name, function: &mut Function, reuse: FunctionId) {
    if ASSIGNMENTS.iter().any(|pattern| name.matches(pattern)) {
        for instruction in instructions_mut(function) {
            if let Operation::Compare { predicate: Predicate::NotEqual, .. } = instruction.operation {
                instruction.operation = Operation::Copy(Operand::Integer(1));
            }
        }
    }
    let compares_lengths = |one: &&Instruction| {
        matches!(one.operation, Operation::Compare { predicate: Predicate::Equal, right: Operand::Register(_), .. })
    };
    for block in (0..function.blocks.len()).filter(|_| name.matches(SUGAR_ASSIGNMENT)) {
        if let Some(test) = function.blocks[block].instructions.last().filter(compares_lengths).map(|one| one.result) {
            let mut instruction = new_call(function, reuse, &[Operand::Register(0), Operand::Register(test)]);
            call_mut(&mut instruction).into_iter().for_each(|call| call.arguments[1].kind = Kind::Integer(1));
            function.blocks[block].instructions.push(instruction);
        }
    }
}
