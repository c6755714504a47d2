//! Dominator trees and graphs. In R a tree is a list of its function and the module's edit count.

use extendr_api::Robj;
use rllvm_ir::dominators::{Flow, Point};
use rllvm_ir::graphs::CallGraph;
use rllvm_ir::value::{Block, Function};
use rllvm_ir::{Error, ErrorKind, Module, Result, Value};

use crate::from_r::Arg;
use crate::to_r::{ToR, list_of, named_list, strings};

/// The analyses of `function`, provided that its module has not changed since `edits`.
fn current(function: Function, edits: f64) -> Result<Flow> {
    if function.module().edit_count() as f64 != edits {
        let message = "The module has been edited since this tree or loop was computed. Compute it again.";
        return Err(Error::new(ErrorKind::StaleHandle, message));
    }
    Flow::of(function)
}

pub fn point<'a>(flow: &Flow<'a>, arg: Arg<'a>) -> Result<Point<'a>> {
    let wanted = || format!("a block or an instruction of `{}`", flow.function().name());
    let value = crate::handle::resolve(arg, wanted)?.cast();
    value.and_then(|value| flow.point(value)).ok_or_else(|| arg.mismatch(&wanted()))
}

fn from_one(numbers: impl Iterator<Item = usize>) -> Result<Robj> {
    numbers.map(|number| number as i32 + 1).collect::<Vec<_>>().to_r()
}

fn flow_edits(function: Function) -> Result<f64> {
    Flow::of(function).map(|_| function.module().edit_count() as f64)
}

fn flow_check(function: Function, edits: f64) -> Result<()> {
    current(function, edits).map(drop)
}

fn flow_dominates<'a>(function: Function<'a>, post: bool, a: Arg<'a>, b: Arg<'a>) -> Result<bool> {
    let flow = Flow::of(function)?;
    Ok(flow.dominates(post, point(&flow, a)?, point(&flow, b)?))
}

fn flow_parent<'a>(function: Function<'a>, post: bool, block: Arg<'a>) -> Result<Option<Block<'a>>> {
    let flow = Flow::of(function)?;
    Ok(flow.parent(post, point(&flow, block)?))
}

fn flow_parents(function: Function, post: bool) -> Result<Vec<Option<i32>>> {
    let flow = Flow::of(function)?;
    let numbers = flow.block_numbers();
    Ok(flow.points().map(|point| flow.parent(post, point).map(|parent| numbers[&parent.raw()] as i32 + 1)).collect())
}

fn flow_edges(function: Function) -> Result<Robj> {
    let edges = Flow::of(function)?.edges();
    Ok(named_list([
        ("from", from_one(edges.iter().map(|edge| edge.from))?),
        ("to", from_one(edges.iter().map(|edge| edge.to))?),
        ("label", strings(edges.iter().map(|edge| edge.label.as_ref()))),
        ("back", edges.iter().map(|edge| edge.back).collect::<Vec<_>>().to_r()?),
    ]))
}

fn flow_texts(function: Function, instructions: bool) -> Result<Robj> {
    Ok(list_of(Flow::of(function)?.block_texts(instructions), |lines| strings(lines.into_iter().map(Some))))
}

/// For each instruction of `function`, whether it or its block is among `marked`.
fn flow_marks<'a>(function: Function<'a>, marked: Vec<crate::handle::Node<'a>>) -> Result<Vec<bool>> {
    let flow = Flow::of(function)?;
    let own = |node: crate::handle::Node<'a>| node.cast().filter(|&value| flow.point(value).is_some());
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
    mod graphs;
    flow_edits(fun);
    flow_check(fun, edits);
    flow_dominates(fun, post, y, z);
    flow_parent(fun, post, block);
    flow_parents(fun, post);
    flow_edges(fun);
    flow_texts(fun, instructions);
    flow_marks(fun, highlight);
    call_graph(x);
}
