//! What any handle has: a name, text, a parent, an identity and users.

use extendr_api::Robj;
use rllvm_ir::core::value::{Block, Function};
use rllvm_ir::{Error, Module, Result, Value};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::Node;
use crate::boundary::to_r::{ToR, strings};

fn is_live(x: Arg) -> Result<bool> {
    Ok(x.get::<Node>().is_ok())
}

fn node_name(node: Node) -> Result<Robj> {
    Ok(strings([Some(node.name()).filter(|name| !name.is_empty())]))
}

fn node_text(node: Node) -> Result<String> {
    Ok(node.text())
}

fn class_name(value: Value) -> Result<&'static str> {
    Ok(value.leaf_class().name())
}

fn node_parent(x: Arg<'_>) -> Result<Node<'_>> {
    let parent = x.get::<Node>()?.parent();
    parent.ok_or_else(|| x.mismatch("an instruction, block, parameter or global value"))
}

fn enclosing_block(x: Arg<'_>) -> Result<Block<'_>> {
    x.get::<Node>()?.enclosing().ok_or_else(|| x.mismatch("part of a block"))
}

fn enclosing_function(x: Arg<'_>) -> Result<Function<'_>> {
    x.get::<Node>()?.enclosing().ok_or_else(|| x.mismatch("part of a function"))
}

fn enclosing_module(node: Node<'_>) -> Result<&Module> {
    Ok(node.module())
}

fn same_nodes(left: Vec<Node>, right: Vec<Node>) -> Result<Vec<bool>> {
    let count = match (left.len(), right.len()) {
        (1, n) | (n, 1) => n,
        (n, m) if n == m => n,
        (n, m) => {
            return Err(Error::argument(format!("Cannot compare {n} handles with {m}.")));
        }
    };
    Ok(left.iter().cycle().zip(right.iter().cycle()).take(count).map(|(a, b)| a == b).collect())
}

fn value_users(value: Value) -> Result<Vec<Value>> {
    Ok(value.uses().into_iter().map(|used| used.user).collect())
}

/// For each use, which of its user's operands it is, from 1.
fn use_positions(value: Value) -> Result<Robj> {
    value.uses().iter().map(|used| used.operand as i32 + 1).collect::<Vec<_>>().to_r()
}

export! {
    mod value;
    is_live(x);
    node_name(obj);
    node_text(x);
    class_name(value);
    node_parent(x);
    enclosing_block(object);
    enclosing_function(object);
    enclosing_module(obj);
    same_nodes(e1, e2);
    value_users(obj);
    use_positions(obj);
}
