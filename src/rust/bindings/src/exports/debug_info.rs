//! Debug information.

use extendr_api::Robj;
use rllvm_ir::core::debug_info::{DebugNode, GROUPS};
use rllvm_ir::core::value::{Constant, Function};
use rllvm_ir::{Module, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::Node;
use crate::boundary::to_r::{ToR, named_list, strings, with_names};
use crate::exports::metadata::{metadata_handle, metadata_list};

fn debug_node(x: Node) -> Result<Option<DebugNode>> {
    match x {
        Node::Module(module) => Ok(module.debug_unit()),
        Node::Value(value) => DebugNode::of(value),
    }
}

fn named_nodes(nodes: &[Option<DebugNode>]) -> Result<Robj> {
    let names = nodes.iter().map(|node| node.and_then(DebugNode::name).unwrap_or_default());
    Ok(with_names(metadata_list(nodes.iter().map(|node| node.map(|node| node.metadata)))?, names))
}

fn debug_texts(x: Node) -> Result<Robj> {
    let node = debug_node(x)?;
    let getters = [DebugNode::name, DebugNode::filename, DebugNode::directory, DebugNode::producer];
    let texts = strings(getters.map(|get| node.and_then(get)));
    Ok(with_names(texts, ["name", "filename", "directory", "producer"]))
}

/// DWARF gives line 0 to what has no place in the source.
fn debug_line(x: Node) -> Result<Vec<Option<i32>>> {
    let line = debug_node(x)?.and_then(|node| i32::try_from(node.fields.line).ok());
    Ok(vec![line.filter(|&line| line != 0)])
}

fn debug_flags(x: Node) -> Result<Option<Robj>> {
    let Some(DebugNode { fields, .. }) = debug_node(x)? else {
        return Ok(None);
    };
    Ok(Some(named_list([
        ("bits", (fields.flags as i32).to_r()?),
        ("unsigned", fields.is_unsigned.to_r()?),
        ("optimized", fields.is_optimized.to_r()?),
    ])))
}

fn debug_base_type(x: Node) -> Result<Option<Robj>> {
    debug_node(x)?.and_then(DebugNode::base_type).map(|base| metadata_handle(base.metadata)).transpose()
}

fn debug_elements(x: Node) -> Result<Robj> {
    named_nodes(&debug_node(x)?.map(DebugNode::elements).unwrap_or_default())
}

fn debug_number(x: Node) -> Result<Option<Constant>> {
    Ok(debug_node(x)?.and_then(DebugNode::number))
}

fn debug_nodes(module: &Module) -> Result<Robj> {
    let groups = module.debug_nodes()?.map(|nodes| named_nodes(&nodes.into_iter().map(Some).collect::<Vec<_>>()));
    Ok(named_list(GROUPS.into_iter().zip(groups.into_iter().collect::<Result<Vec<_>>>()?)))
}

fn strip_debug_info(x: Arg) -> Result<bool> {
    match x.get()? {
        Node::Module(module) => Ok(module.strip_debug_info()),
        Node::Value(_) => Ok(x.get::<Function>()?.strip_debug_info()),
    }
}

export! {
    mod debug_info;
    debug_texts(x);
    debug_line(x);
    debug_flags(x);
    debug_base_type(x);
    debug_elements(x);
    debug_number(x);
    debug_nodes(module);
    strip_debug_info(x);
}
