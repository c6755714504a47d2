//! Stack frames and stack depth.

use extendr_api::Robj;
use rllvm_ir::analyses::stack::adjustment::adjustments;
use rllvm_ir::analyses::stack::depth::depths;
use rllvm_ir::analyses::stack::{Frame, StackObject};
use rllvm_ir::core::value::Function;
use rllvm_ir::{Module, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::to_r::{ToR, list_of, named_list, strings};
use crate::exports::target::machine_for;

fn column<'a, T, V>(rows: &'a [T], cell: impl Fn(&'a T) -> V) -> Robj
where
    Vec<V>: Into<Robj>,
{
    rows.iter().map(cell).collect::<Vec<_>>().into()
}

/// An empty name is `NA`.
fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> Robj {
    strings(names.into_iter().map(|name| (!name.is_empty()).then_some(name)))
}

fn row_number(index: usize) -> i32 {
    index as i32 + 1
}

fn object_table(objects: &[StackObject]) -> Robj {
    let fixed = |object: &StackObject, bytes: i64| (!object.is_dynamic()).then_some(bytes as f64);
    named_list([
        ("name", names(objects.iter().map(|o| o.name.as_str()))),
        ("kind", names(objects.iter().map(|o| o.kind.as_str()))),
        ("size", column(objects, |o| fixed(o, o.size))),
        ("offset", column(objects, |o| fixed(o, o.offset))),
        ("alignment", column(objects, |o| o.alignment as f64)),
    ])
}

fn stack_frame(function: Function, machine: Arg, level: i32) -> Result<Robj> {
    let machine = machine_for(function.module(), machine, level)?;
    let frame = machine.frame(function)?;
    let (states, problems) = adjustments(&frame.blocks);
    let blocks = [
        ("name", names(frame.blocks.iter().map(|b| b.name.as_str()))),
        ("reachable", column(&states, |s| s.reachable)),
        ("entryAdjustment", column(&states, |s| s.entry.unwrap_or(0) as f64)),
        ("exitAdjustment", column(&states, |s| s.exit.unwrap_or(0) as f64)),
        ("recorded", column(&frame.blocks, |b| b.recorded as f64)),
        ("successors", list_of(&frame.blocks, |b| column(&b.successors, |&next| row_number(next)))),
    ];
    let problems = [
        ("block", column(&problems, |p| row_number(p.block))),
        ("kind", names(problems.iter().map(|p| p.kind))),
        ("message", names(problems.iter().map(|p| p.message.as_str()))),
    ];
    Ok(named_list([
        ("routine", frame.routine.as_str().to_r()?),
        ("triple", machine.target().triple.as_str().to_r()?),
        ("size", (frame.size as f64).into()),
        ("objects", object_table(&frame.objects)),
        ("blocks", named_list(blocks)),
        ("problems", named_list(problems)),
    ]))
}

fn stack_usage(module: &Module, machine: Arg, level: i32) -> Result<Robj> {
    let frames: Vec<Frame> = machine_for(module, machine, level)?.frames(module)?;
    let (depths, unknown) = depths(&frames);
    Ok(named_list([
        ("routine", names(frames.iter().map(|f| f.routine.as_str()))),
        ("frame", column(&frames, |f| f.footprint() as f64)),
        ("depth", column(&depths, |d| d.bytes as f64)),
        ("via", strings(depths.iter().map(|d| d.via.map(|callee| &frames[callee].routine)))),
        ("recursive", column(&depths, |d| d.recursive)),
        ("dynamic", column(&depths, |d| d.dynamic)),
        ("unknown", column(&depths, |d| d.unknown)),
        ("unknownCallees", list_of(unknown, names)),
    ]))
}

export! {
    mod stack;
    stack_frame(f, machine, level);
    stack_usage(module, machine, level);
}
