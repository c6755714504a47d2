//! Operands, opcodes, calls, comparisons and phi nodes.

use extendr_api::Robj;
use rllvm_ir::core::value::{Block, Call, Compare, Instruction, Phi, class};
use rllvm_ir::{Error, Result, Value};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::check_same_module;
use crate::boundary::to_r::{ToR, with_names};
use crate::exports::subsetting::pick;

fn operands(value: Value) -> Result<Vec<Value>> {
    Ok(value.operands().collect())
}

fn operand_count(value: Value) -> Result<usize> {
    Ok(value.operands().len())
}

fn operand_at(value: Value, index: i32) -> Result<Value> {
    pick(value.operands(), index, 1, "operands")
}

fn opcode(x: Arg) -> Result<Robj> {
    let opcode = x.get::<Value>()?.opcode();
    let opcode = opcode.ok_or_else(|| x.mismatch("an Instruction or a ConstantExpr"))?;
    Ok(with_names((opcode.0 as i32).to_r()?, [opcode.name()]))
}

/// A block is an exception pad when its first instruction after the phi nodes is.
fn instruction_test(x: Arg, name: String) -> Result<bool> {
    match x.get::<Block>() {
        Ok(block) if name == "isEHPad" => block.first_non_phi().map_or(Ok(false), |i| i.test(&name)),
        _ => x.get::<Instruction>()?.test(&name),
    }
}

fn predicate(compare: Compare) -> Result<Robj> {
    let (number, name) = compare.predicate();
    Ok(with_names(number.to_r()?, [name]))
}

fn callee(call: Call) -> Result<Value> {
    Ok(call.callee())
}

fn call_arguments(call: Call) -> Result<Vec<Value>> {
    Ok(call.arguments().collect())
}

fn callee_or_self(value: Value) -> Value {
    value.cast().map_or(value, Call::callee)
}

fn is_inline_asm(value: Value) -> Result<bool> {
    Ok(callee_or_self(value).cast::<class::InlineAsm>().is_some())
}

fn is_intrinsic(value: Value) -> Result<bool> {
    let function = callee_or_self(value).cast::<class::Function>();
    Ok(function.is_some_and(|function| rllvm_ir::core::names::is_intrinsic(&function.name())))
}

fn phi_blocks(phi: Phi) -> Result<Vec<Block>> {
    Ok(phi.incoming_blocks().collect())
}

fn phi_values(phi: Phi) -> Result<Vec<Value>> {
    Ok(phi.operands().collect())
}

fn phi_block_at(phi: Phi, index: i32) -> Result<Block> {
    pick(phi.incoming_blocks(), index, 0, "incoming blocks")
}

fn phi_block_index(phi: Phi, block: Block) -> Result<i32> {
    check_same_module("block", block, phi.module())?;
    Ok(phi.index_of(block).map_or(-1, |index| index as i32))
}

fn phi_value_from<'m>(phi: Phi<'m>, block: Block) -> Result<Value<'m>> {
    check_same_module("block", block, phi.module())?;
    let value = phi.index_of(block).and_then(|index| phi.operands().nth(index));
    value.ok_or_else(|| Error::argument("`block` is not one of the phi node's incoming blocks."))
}

export! {
    mod instruction;
    operands(x);
    operand_count(x);
    operand_at(instruction, index);
    opcode(x);
    instruction_test(x, name);
    predicate(x);
    callee(obj);
    call_arguments(call);
    is_inline_asm(x);
    is_intrinsic(id);
    phi_blocks(phi);
    phi_values(phi);
    phi_block_at(phi, index);
    phi_block_index(phi, block);
    phi_value_from(phi, block);
}
