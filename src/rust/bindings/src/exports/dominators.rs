//! Dominator trees. In R a tree is a list of its function and the module's edit count.

use rllvm_ir::analyses::dominators::{Dominators, Point};
use rllvm_ir::core::value::{Block, Function};
use rllvm_ir::{Error, ErrorKind, Result};

use crate::boundary::from_r::Arg;

/// The analyses of `function`, provided that its module has not changed since `edits`.
fn current(function: Function, edits: f64) -> Result<Dominators> {
    if function.module().edit_count() as f64 != edits {
        let message = "The module has been edited since this tree or loop was computed. Compute it again.";
        return Err(Error::new(ErrorKind::StaleHandle, message));
    }
    Dominators::of(function)
}

pub fn point<'a>(dominators: &Dominators<'a>, arg: Arg<'a>) -> Result<Point<'a>> {
    let wanted = || format!("a block or an instruction of `{}`", dominators.function().name());
    let value = crate::boundary::handle::resolve(arg, wanted)?.cast();
    value.and_then(|value| dominators.point(value)).ok_or_else(|| arg.mismatch(&wanted()))
}

fn dominator_edits(function: Function) -> Result<f64> {
    Dominators::of(function).map(|_| function.module().edit_count() as f64)
}

fn dominator_check(function: Function, edits: f64) -> Result<()> {
    current(function, edits).map(drop)
}

fn dominates<'a>(function: Function<'a>, post: bool, a: Arg<'a>, b: Arg<'a>) -> Result<bool> {
    let dominators = Dominators::of(function)?;
    Ok(dominators.dominates(post, point(&dominators, a)?, point(&dominators, b)?))
}

fn immediate_dominator<'a>(function: Function<'a>, post: bool, block: Arg<'a>) -> Result<Option<Block<'a>>> {
    let dominators = Dominators::of(function)?;
    Ok(dominators.parent(post, point(&dominators, block)?))
}

fn immediate_dominators(function: Function, post: bool) -> Result<Vec<Option<i32>>> {
    let dominators = Dominators::of(function)?;
    let numbers = dominators.block_numbers();
    Ok(dominators
        .points()
        .map(|point| dominators.parent(post, point).map(|parent| numbers[&parent.raw()] as i32 + 1))
        .collect())
}

export! {
    mod dominators;
    dominator_edits(fun);
    dominator_check(fun, edits);
    dominates(fun, post, y, z);
    immediate_dominator(fun, post, block);
    immediate_dominators(fun, post);
}
