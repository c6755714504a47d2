//! Must-be-executed contexts.

use rllvm_ir::Result;
use rllvm_ir::analyses::must_execute::{Direction, Reach};
use rllvm_ir::core::value::{Block, Instruction};

use crate::boundary::handle::check_same_module;

fn must_execute(inst: Instruction, inter_block: bool, forward: bool, backward: bool) -> Result<Vec<Instruction>> {
    inst.must_execute(Reach { inter_block, forward, backward })
}

/// The same, for functions that call the instruction `point`.
fn context_of(point: Instruction, inter_block: bool, forward: bool, backward: bool) -> Result<Vec<Instruction>> {
    must_execute(point, inter_block, forward, backward)
}

fn in_context(inst: Instruction, point: Instruction, inter_block: bool, forward: bool, backward: bool) -> Result<bool> {
    check_same_module("inst", inst, point.module())?;
    Ok(must_execute(point, inter_block, forward, backward)?.contains(&inst))
}

fn must_execute_next(inst: Instruction, inter_block: bool) -> Result<Option<Instruction>> {
    inst.must_execute_step(Direction::Forward, inter_block)
}

fn must_execute_previous(inst: Instruction, inter_block: bool) -> Result<Option<Instruction>> {
    inst.must_execute_step(Direction::Backward, inter_block)
}

fn forward_join_point(block: Block) -> Result<Option<Block>> {
    block.join_point(Direction::Forward)
}

fn backward_join_point(block: Block) -> Result<Option<Block>> {
    block.join_point(Direction::Backward)
}

export! {
    mod must_execute;
    must_execute(inst, interBlock, forward, backward);
    context_of(point, interBlock, forward, backward);
    in_context(inst, point, interBlock, forward, backward);
    must_execute_next(inst, interBlock);
    must_execute_previous(inst, interBlock);
    forward_join_point(block);
    backward_join_point(block);
}
