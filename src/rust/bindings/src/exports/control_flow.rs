//! Terminators and the edges between blocks.

use rllvm_ir::core::value::{Block, Branch, Constant, Instruction, Invoke, Switch};
use rllvm_ir::{Error, Result, Value};

use crate::boundary::from_r::Arg;
use crate::exports::subsetting::pick;

fn terminator(block: Block) -> Result<Option<Instruction>> {
    Ok(block.terminator())
}

fn successors(x: Arg<'_>) -> Result<Vec<Block<'_>>> {
    let wanted = "a BasicBlock or a terminator";
    let node = crate::boundary::handle::resolve(x, || wanted.into())?;
    let of_terminator = || node.cast().and_then(Instruction::successors);
    node.cast().map(Block::successors).or_else(of_terminator).ok_or_else(|| x.mismatch(wanted))
}

fn successor_at(x: Arg<'_>, index: i32) -> Result<Block<'_>> {
    pick(successors(x)?.into_iter(), index, 1, "successors")
}

fn invoke_successors(x: Arg<'_>) -> Result<Vec<Block<'_>>> {
    x.get::<Invoke>()?;
    successors(x)
}

fn predecessors(block: Block, not_self: bool) -> Result<Vec<Block>> {
    Ok(block.predecessors().into_iter().filter(|&from| !not_self || from != block).collect())
}

fn is_conditional(branch: Branch) -> Result<bool> {
    Ok(branch.is_conditional())
}

fn condition(x: Arg<'_>) -> Result<Value<'_>> {
    x.get::<Instruction>()?.condition().ok_or_else(|| match x.get::<Branch>() {
        Ok(_) => Error::argument("`x` is an unconditional branch, so it has no condition."),
        Err(_) => x.mismatch("a conditional branch, a switch or a select"),
    })
}

fn case_values(switch: Switch) -> Result<Vec<Constant>> {
    Ok(switch.case_values().collect())
}

export! {
    mod control_flow;
    terminator(block);
    successors(x);
    successor_at(x, index);
    invoke_successors(x);
    predecessors(x, notSelf);
    is_conditional(x);
    condition(x);
    case_values(x);
}
