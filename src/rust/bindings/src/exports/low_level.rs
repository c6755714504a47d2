//! Building computed jumps, inline assembly and variable arguments.

use rllvm_ir::build::{Builder, Operand};
use rllvm_ir::core::types::Type;
use rllvm_ir::core::value::Block;
use rllvm_ir::{Error, Result, Value};

use crate::boundary::handle::Node;
use crate::exports::builder::Id;

fn block_address(block: Block) -> Result<Value> {
    block.address()
}

fn build_indirect_branch<'a>(at: Builder<'a>, value: Value<'a>, blocks: Vec<Node<'a>>) -> Result<Value<'a>> {
    let blocks: Option<Vec<_>> = blocks.into_iter().map(Node::cast).collect();
    at.branch_to_address(value, &blocks.ok_or_else(|| Error::argument("Each destination must be a BasicBlock."))?)
}

fn build_assembly<'a>(
    at: Builder<'a>,
    ty: Type,
    code: String,
    constraints: String,
    args: Vec<Operand<'a>>,
    side_effects: bool,
    id: Id,
) -> Result<Value<'a>> {
    at.assembly(ty, [&code, &constraints], &args, side_effects, &id.0)
}

fn build_next_argument<'a>(at: Builder<'a>, ptr: Value<'a>, ty: Type, id: Id) -> Result<Value<'a>> {
    at.next_argument(ptr, ty, &id.0)
}

export! {
    mod low_level;
    block_address(block);
    build_indirect_branch(builder, value, blocks);
    build_assembly(builder, signature, code, constraints, args, sideEffects, id);
    build_next_argument(builder, ptr, ty, id);
}
