//! Loops, each named by its header.

use extendr_api::Robj;
use rllvm_ir::analyses::dominators::Dominators;
use rllvm_ir::analyses::loops::{Loop, Part, Property};
use rllvm_ir::core::value::{Block, Function};
use rllvm_ir::{Error, Result, Value};

use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::handle::check_same_module;
use crate::boundary::to_r::{ToR, named_list, strings};
use crate::exports::dominators::point;

impl<'a> FromR<'a> for Loop<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        let header: Block = arg.get()?;
        let dominators = header.function().map(Dominators::with_loops).transpose()?;
        let found = dominators.and_then(|dominators| dominators.loop_for(dominators.point(header.any())?));
        found.ok_or_else(|| arg.mismatch("the header of a loop"))
    }
}

fn loop_headers(function: Function) -> Result<Vec<Block>> {
    Ok(Dominators::with_loops(function)?.loops().map(|found| found.header()).collect())
}

fn loop_header_for<'a>(function: Function<'a>, block: Arg<'a>) -> Result<Option<Block<'a>>> {
    let dominators = Dominators::with_loops(function)?;
    Ok(dominators.loop_for(point(&dominators, block)?).map(|found| found.header()))
}

fn loop_depth<'a>(function: Function<'a>, block: Arg<'a>) -> Result<usize> {
    let dominators = Dominators::with_loops(function)?;
    Ok(dominators.loop_depth(point(&dominators, block)?))
}

fn loop_part(of: Loop, part: String) -> Result<Vec<Value>> {
    Ok(of.part(match part.as_str() {
        "blocks" => Part::Blocks,
        "latches" => Part::Latches,
        "exiting" => Part::Exiting,
        "exits" => Part::Exits,
        "preheader" => Part::PreHeader,
        "entering" => Part::Entering,
        "parent" => Part::Parent,
        "children" => Part::Children,
        "guard" => Part::Guard,
        _ => return Err(Error::argument(format!("A loop has no part '{part}'."))),
    }))
}

fn loop_has(of: Loop, property: String) -> Result<bool> {
    Ok(of.has(match property.as_str() {
        "simplified" => Property::SimplifyForm,
        "rotated" => Property::RotatedForm,
        "parallel" => Property::AnnotatedParallel,
        _ => return Err(Error::argument(format!("A loop has no property '{property}'."))),
    }))
}

fn loop_invariant<'a>(of: Loop<'a>, value: Value<'a>) -> Result<bool> {
    check_same_module("val", value, of.header().module())?;
    Ok(!of.dominators.point(value).is_some_and(|point| of.contains(point)))
}

fn loop_bounds(of: Loop) -> Result<Option<Robj>> {
    let Some(bounds) = of.bounds()? else {
        return Ok(None);
    };
    let direction = [Some("decreasing"), None, Some("increasing")][(bounds.direction + 1) as usize];
    Ok(Some(named_list([
        ("variable", bounds.variable.to_r()?),
        ("initial", bounds.initial.to_r()?),
        ("step", bounds.step.to_r()?),
        ("final", bounds.last.to_r()?),
        ("compared", bounds.compared.to_r()?),
        ("predicate", bounds.predicate.to_r()?),
        ("direction", strings([direction])),
    ])))
}

fn loop_trips(of: Loop) -> Result<Robj> {
    let trips = of.trips()?;
    Ok(named_list([
        ("exact", trips.exact.into()),
        ("most", trips.most.into()),
        ("backEdges", strings([trips.back_edges])),
    ]))
}

export! {
    mod loops;
    loop_headers(fun);
    loop_header_for(fun, block);
    loop_depth(fun, block);
    loop_part(header, part);
    loop_has(header, property);
    loop_invariant(header, val);
    loop_bounds(header);
    loop_trips(header);
}
