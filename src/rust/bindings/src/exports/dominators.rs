//! Dominator trees. In R a tree is a list of its function and the module's edit count.

use rllvm_ir::analyses::dominators::{Flow, Point};
use rllvm_ir::core::value::{Block, Function};
use rllvm_ir::{Error, ErrorKind, Result};

use crate::boundary::from_r::Arg;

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
    let value = crate::boundary::handle::resolve(arg, wanted)?.cast();
    value.and_then(|value| flow.point(value)).ok_or_else(|| arg.mismatch(&wanted()))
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

export! {
    mod dominators;
    flow_edits(fun);
    flow_check(fun, edits);
    flow_dominates(fun, post, y, z);
    flow_parent(fun, post, block);
    flow_parents(fun, post);
}
