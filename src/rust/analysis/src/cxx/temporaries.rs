//! Makes each C++ object where it is first used, and not at the start of its function.
//!
//! An object in a loop would otherwise seem to last from one round to the next, and a merge would lose what it holds.

use super::tidy::renumber;
use crate::program::{BlockId, Function, Instruction, Operand, Operation, Program, Register};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// The function must be tidy.
pub(super) fn sink(program: &Program, function: &mut Function) {
    let places = first_uses(function);
    let is_made_at = |local: Register, (block, at): (BlockId, usize)| {
        let call = function.blocks[block].instructions.get(at).and_then(Instruction::as_call);
        call.is_some_and(|call| {
            call.arguments.first().is_some_and(|first| first.value == Operand::Register(local))
                && call.callee.function().is_some_and(|id| program.functions[id].name.starts_with("_Z"))
        })
    };
    let is_temporary = |local| function.location.line > 0 && function.variable(local).is_none();
    let mut moves: Vec<_> = function.blocks[0]
        .instructions
        .iter()
        .filter(|one| matches!(one.operation, Operation::Local { .. }))
        .filter_map(|local| Some((*places.get(&local.result)?, local.clone())))
        .filter(|(place, local)| place.0 > 0 && (is_temporary(local.result) || is_made_at(local.result, *place)))
        .collect();
    moves.sort_by_key(|(_, local)| local.result);
    let stays = |one: &Instruction| moves.binary_search_by_key(&one.result, |moved| moved.1.result).is_err();
    function.blocks[0].instructions.retain(stays);
    moves.sort_by_key(|moved| std::cmp::Reverse(moved.0));
    for ((block, at), local) in moves {
        let instructions = &mut function.blocks[block].instructions;
        // A call that may throw must stay last.
        instructions.insert(at.min(instructions.len().saturating_sub(1)), local);
    }
    renumber(function);
}

/// For each register, the last place that comes before all its uses.
fn first_uses(function: &Function) -> FxHashMap<Register, (BlockId, usize)> {
    let mut graph = DiGraph::<(), ()>::new();
    let entry = graph.add_node(());
    for (from, block) in function.blocks.iter().enumerate() {
        graph.extend_with_edges(block.successors().into_iter().map(|to| (from as u32, to as u32)));
    }
    let dominators = simple_fast(&graph, entry);
    let end_of_dominator =
        |block| (dominators.immediate_dominator(NodeIndex::new(block)).map_or(0, NodeIndex::index), usize::MAX);
    let mut places: FxHashMap<Register, (BlockId, usize)> = FxHashMap::default();
    let mut note = |operand: Operand, mut place: (BlockId, usize)| {
        let Some(known) = operand.register().map(|register| places.entry(register).or_insert(place)) else { return };
        while known.0 != place.0 {
            let later = if known.0 > place.0 { &mut *known } else { &mut place };
            *later = end_of_dominator(later.0);
        }
        *known = place.min(*known);
    };
    for (id, block) in function.blocks.iter().enumerate() {
        block.phis.iter().flat_map(|phi| &phi.incoming).for_each(|edge| note(edge.1, (0, 0)));
        block.terminator.operand().into_iter().for_each(|operand| note(operand, (0, 0)));
        for (at, instruction) in block.instructions.iter().enumerate() {
            instruction.for_each_operand(|operand| note(operand, (id, at)));
        }
    }
    places
}
