//! Control-flow graphs and call graphs.

use extendr_api::Robj;
use rllvm_ir::analyses::call_graph::CallGraph;
use rllvm_ir::analyses::dominators::Dominators;
use rllvm_ir::core::value::Function;
use rllvm_ir::{Error, Module, Result, Value};

use crate::boundary::handle::Node;
use crate::boundary::to_r::{ToR, list_of, named_list, strings};

fn from_one(numbers: impl Iterator<Item = usize>) -> Result<Robj> {
    numbers.map(|number| number as i32 + 1).collect::<Vec<_>>().to_r()
}

fn graph_edges(function: Function) -> Result<Robj> {
    let edges = Dominators::of(function)?.edges();
    Ok(named_list([
        ("from", from_one(edges.iter().map(|edge| edge.from))?),
        ("to", from_one(edges.iter().map(|edge| edge.to))?),
        ("label", strings(edges.iter().map(|edge| edge.label.as_ref()))),
        ("back", edges.iter().map(|edge| edge.back).collect::<Vec<_>>().to_r()?),
    ]))
}

fn graph_texts(function: Function, instructions: bool) -> Result<Robj> {
    Ok(list_of(Dominators::of(function)?.block_texts(instructions), |lines| strings(lines.into_iter().map(Some))))
}

/// For each instruction of `function`, whether it or its block is among `marked`.
fn graph_marks<'a>(function: Function<'a>, marked: Vec<Node<'a>>) -> Result<Vec<bool>> {
    let dominators = Dominators::of(function)?;
    let own = |node: Node<'a>| node.cast().filter(|&value| dominators.point(value).is_some());
    let marked: Option<rustc_hash::FxHashSet<_>> = marked.into_iter().map(|node| own(node).map(Value::raw)).collect();
    let message = || format!("`highlight` must hold blocks or instructions of `{}`.", function.name());
    let marked = marked.ok_or_else(|| Error::argument(message()))?;
    let marks = function.blocks().flat_map(|block| block.instructions().map(move |one| [block.any(), one.any()]));
    Ok(marks.map(|values| values.iter().any(|value| marked.contains(&value.raw()))).collect())
}

fn call_graph(module: &Module) -> Result<Robj> {
    let CallGraph { functions, indirect, calls } = CallGraph::of(module);
    Ok(named_list([
        ("name", strings(functions.iter().map(|function| Some(function.name())))),
        ("defined", functions.iter().map(|function| !function.is_declaration()).collect::<Vec<_>>().to_r()?),
        ("functions", functions.to_r()?),
        ("indirect", indirect.to_r()?),
        ("from", from_one(calls.keys().map(|edge| edge.0))?),
        ("to", from_one(calls.keys().map(|edge| edge.1))?),
        ("calls", calls.into_values().collect::<Vec<_>>().to_r()?),
    ]))
}

export! {
    mod graph;
    graph_edges(fun);
    graph_texts(fun, instructions);
    graph_marks(fun, highlight);
    call_graph(x);
}
