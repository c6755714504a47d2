//! Changing instructions in place: their flags, operands and blocks.

use rllvm_ir::build::{Builder, Operand, require_flags};
use rllvm_ir::core::value::{Block, Instruction, Phi};
use rllvm_ir::{Result, Value};

use crate::exports::builder::Id;

fn instruction_flags(x: Instruction) -> Result<Vec<String>> {
    Ok(x.flags().into_iter().map(String::from).collect())
}

fn set_instruction_flags(x: Instruction, flags: Vec<String>, val: bool) -> Result<()> {
    x.set_flags(&flags, val)
}

fn check_flags(flags: Vec<String>) -> Result<()> {
    require_flags(&flags)
}

fn split_block(inst: Instruction, id: Id) -> Result<Block> {
    inst.split_block(&id.0)
}

fn build_copy<'a>(at: Builder<'a>, inst: Instruction<'a>, id: Id) -> Result<Value<'a>> {
    at.copy(inst, &id.0)
}

fn set_operand<'a>(inst: Instruction<'a>, index: i32, value: Operand<'a>) -> Result<()> {
    inst.set_operand(index, &value)
}

fn set_incoming_block<'a>(phi: Phi<'a>, index: i32, block: Block<'a>) -> Result<()> {
    phi.set_incoming_block(index, block)
}

fn remove_incoming<'a>(phi: Phi<'a>, block: Block<'a>) -> Result<()> {
    phi.remove_incoming(block)
}

export! {
    mod rewrite;
    instruction_flags(x);
    set_instruction_flags(x, flags, val);
    check_flags(flags);
    split_block(inst, id);
    build_copy(builder, inst, id);
    set_operand(inst, index, value);
    set_incoming_block(phi, index, block);
    remove_incoming(phi, block);
}
