//! Makes an edited function small and well formed again.

use super::edit::{change_blocks, change_operands, change_results, new_block, take_over_edges};
use crate::program::{
    Block, BlockId, EXTRACT_FIELD, Function, INSERT_FIELD, Instruction, Operand, Operation, Register, Terminator,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The operand that each removed register stood for.
type Copies = FxHashMap<Register, Operand>;

/// Afterwards every block can be reached, and comes after those that dominate it.
pub(super) fn tidy(function: &mut Function) {
    drop_unreachable(function);
    let mut copies = Copies::default();
    for block in &mut function.blocks {
        copies
            .extend(block.phis.iter().filter(|phi| phi.incoming.len() == 1).map(|phi| (phi.result, phi.incoming[0].1)));
        block.phis.retain(|phi| phi.incoming.len() > 1);
    }
    join_blocks(function);
    drop_unreachable(function);
    forward_fields(function, &mut copies);
    function.blocks.iter_mut().for_each(|block| change_operands(block, |operand| resolve(&copies, operand)));
    for variable in &mut function.variables {
        variable.0 = resolve(&copies, Operand::Register(variable.0)).register().unwrap_or(variable.0);
    }
    drop_unused_aggregates(function);
    renumber(function);
}

fn resolve(copies: &Copies, operand: Operand) -> Operand {
    let originals = std::iter::successors(Some(operand), |operand| copies.get(&operand.register()?).copied());
    originals.last().unwrap_or(operand)
}

fn take_block(function: &mut Function, id: BlockId) -> Block {
    std::mem::replace(&mut function.blocks[id], new_block(Vec::new(), Terminator::Unreachable))
}

fn drop_unreachable(function: &mut Function) {
    let (mut order, mut position) = (vec![0], FxHashMap::from_iter([(0, 0)]));
    let mut edges = FxHashSet::default();
    for next in 0.. {
        let Some(&from) = order.get(next) else { break };
        for to in function.blocks[from].successors() {
            edges.insert((from, to));
            position.entry(to).or_insert_with(|| {
                order.push(to);
                order.len() - 1
            });
        }
    }
    let renamed = |id: BlockId| {
        let mut block = take_block(function, id);
        block.phis.iter_mut().for_each(|phi| phi.incoming.retain(|edge| edges.contains(&(edge.0, id))));
        change_blocks(&mut block, |other| position[&other]);
        for phi in &mut block.phis {
            phi.incoming.sort_by_key(|edge| edge.0);
            phi.incoming.dedup_by_key(|edge| edge.0);
        }
        block
    };
    function.blocks = order.into_iter().map(renamed).collect();
}

/// Appends to each block the one that only it leads to.
fn join_blocks(function: &mut Function) {
    let mut entries = vec![0; function.blocks.len()];
    function.blocks.iter().flat_map(Block::successors).for_each(|target| entries[target] += 1);
    for id in 0..function.blocks.len() {
        let unwinds = |block: &Block| block.instructions.last().and_then(|last| last.as_call()?.unwind).is_some();
        while let Terminator::Jump(next) = function.blocks[id].terminator
            && entries[next] == 1
            && !unwinds(&function.blocks[id])
            && !function.blocks[next].is_epilogue
        {
            let Block { instructions, omitted, terminator, location, .. } = take_block(function, next);
            let block = &mut function.blocks[id];
            block.instructions.extend(instructions);
            block.omitted.extend(omitted);
            (block.terminator, block.location) = (terminator, location);
            take_over_edges(function, next, id);
        }
    }
}

fn operands_of(instruction: &Instruction, wanted: u32) -> Option<&[Operand]> {
    match &instruction.operation {
        Operation::Pure { tag, operands } if *tag == wanted && operands.len() == 3 => Some(operands),
        _ => None,
    }
}

/// A small object, such as a proxy, is returned as an aggregate, in which the engine would lose its pointers.
fn forward_fields(function: &mut Function, copies: &mut Copies) {
    let inserts: FxHashMap<Register, &[Operand]> =
        function.instructions().filter_map(|one| Some((one.result, operands_of(one, INSERT_FIELD)?))).collect();
    for instruction in function.instructions() {
        let Some(taken) = operands_of(instruction, EXTRACT_FIELD) else { continue };
        let source = |aggregate| inserts.get(&resolve(copies, aggregate).register()?);
        let put = std::iter::successors(source(taken[0]), |put| source(put[0])).find(|put| put[2] == taken[1]);
        copies.extend(put.map(|put| (instruction.result, put[1])));
    }
    function.blocks.iter_mut().for_each(|block| block.instructions.retain(|one| !copies.contains_key(&one.result)));
}

fn drop_unused_aggregates(function: &mut Function) {
    let mut used = FxHashSet::default();
    for block in &function.blocks {
        let edges = block.phis.iter().flat_map(|phi| &phi.incoming).map(|edge| edge.1);
        used.extend(edges.chain(block.terminator.operand()).filter_map(Operand::register));
    }
    // Any other use comes after the definition.
    for block in function.blocks.iter_mut().rev() {
        block.instructions.reverse();
        block.instructions.retain(|one| {
            let is_needed = operands_of(one, INSERT_FIELD).is_none() || used.contains(&one.result);
            one.for_each_operand(|operand| used.extend(operand.register().filter(|_| is_needed)));
            is_needed
        });
        block.instructions.reverse();
    }
}

pub(super) fn renumber(function: &mut Function) {
    let defined = function.blocks.iter().flat_map(|block| {
        let (phis, others) = (block.phis.iter().map(|phi| phi.result), block.instructions.iter().map(|one| one.result));
        phis.chain(block.omitted.iter().copied()).chain(others)
    });
    let numbers: FxHashMap<Register, Register> =
        (0..function.parameters.len() as Register).chain(defined).zip(0..).collect();
    let number = |register| numbers.get(&register).copied();
    for block in &mut function.blocks {
        change_results(block, number);
        change_operands(block, |operand| match operand {
            Operand::Register(register) => number(register).map_or(Operand::Unknown, Operand::Register),
            _ => operand,
        });
    }
    let variables = std::mem::take(&mut function.variables).into_iter();
    function.variables = variables.filter_map(|(register, name)| Some((number(register)?, name))).collect();
    function.variables.sort_by_key(|variable| variable.0);
    function.variables.dedup_by_key(|variable| variable.0);
    function.register_count = numbers.len();
}
