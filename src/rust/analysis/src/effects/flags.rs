//! Whether each function collects, jumps, allocates or returns.

use super::Effects;
use crate::api::{Contract, Handling, Source};
use crate::graph::{CallGraph, Edge};
use crate::program::{Call, Function, FunctionId, Location, Program, Terminator};
use std::collections::VecDeque;

/// `order` has the defined functions, callees first.
pub fn infer(program: &Program, rows: &[Option<&Contract>], calls: &CallGraph, order: Vec<FunctionId>) -> Vec<Effects> {
    let mut known: Vec<Effects> = program.functions.iter().zip(rows).map(|(one, row)| declared(one, *row)).collect();
    let mut callers = vec![Vec::new(); known.len()];
    order
        .iter()
        .for_each(|caller| calls.targets(*caller, Edge::all()).for_each(|callee| callers[callee].push(*caller)));
    let mut is_waiting = vec![true; known.len()];
    let mut waiting = VecDeque::from(order);
    while let Some(id) = waiting.pop_front() {
        is_waiting[id] = false;
        let found = defined(program, &program.functions[id], &known);
        if found != known[id] {
            known[id] = found;
            waiting.extend(callers[id].iter().filter(|caller| !std::mem::replace(&mut is_waiting[**caller], true)));
        }
    }
    // The interpreter reads the rows of declarations for itself.
    let declarations = known.iter_mut().zip(&program.functions).filter(|(_, function)| !function.is_defined());
    declarations.for_each(|(effects, _)| *effects = Effects::default());
    known
}

fn declared(function: &Function, row: Option<&Contract>) -> Effects {
    let Some(row) = row else {
        let is_outside = !function.is_defined();
        return Effects {
            returns: is_outside && !function.never_returns,
            calls_unknown: is_outside && !function.only_reads,
            ..Effects::default()
        };
    };
    Effects {
        collects: row.collects,
        raises: row.raises,
        returns: !row.never_returns,
        handles_objects: row.handles_objects(),
        allocates: row.result.source == Source::Heap,
        frees: row.frees(),
        draws: (row.handling == Some(Handling::Draws)).then(Location::default),
        moves_generator: row.moves_generator(),
        evaluates: row.evaluates,
        reshapes: row.reshapes(),
        ..Effects::default()
    }
}

fn defined(program: &Program, function: &Function, known: &[Effects]) -> Effects {
    let mut found = Effects { returns: can_return(program, function, known), ..Effects::default() };
    for (call, location) in function.instructions().filter_map(|one| Some((one.as_call()?, one.location))) {
        let passed = call.arguments.iter().filter_map(|argument| argument.value.function());
        for id in passed.filter(|id| program.functions[*id].is_defined()).chain(call.callee.function()) {
            found.collects |= known[id].collects;
            found.raises |= known[id].raises;
            found.evaluates |= known[id].evaluates;
            found.moves_generator |= known[id].moves_generator;
            found.reshapes |= known[id].reshapes;
            let is_passed = call.callee.function() != Some(id);
            found.calls_back |= known[id].calls_back || is_passed && known[id].handles_objects;
            found.calls_unknown |= known[id].calls_unknown;
        }
        found.calls_back |= call.callee.register().is_some();
        if let Some((id, callee)) = call.callee.function().map(|id| (id, &known[id])) {
            let is_own = || program.functions[id].is_defined() && !program.is_library(id);
            let draw = callee.draws.map(|inner| if is_own() { inner } else { location });
            found.draws = found.draws.into_iter().chain(draw).min();
            found.handles_objects |= callee.handles_objects;
            found.allocates |= callee.allocates && !program.is_library(id);
            found.frees |= callee.frees;
        }
    }
    found
}

fn can_return(program: &Program, function: &Function, known: &[Effects]) -> bool {
    let never_returns = |id: FunctionId| !known[id].returns || program.functions[id].never_returns;
    let stops = |call: &Call| call.unwind.is_none() && call.callee.function().is_some_and(never_returns);
    let mut seen = vec![false; function.blocks.len()];
    let mut waiting = vec![0];
    while let Some(id) = waiting.pop() {
        let block = &function.blocks[id];
        if std::mem::replace(&mut seen[id], true)
            || block.instructions.iter().filter_map(|one| one.as_call()).any(stops)
        {
            continue;
        }
        if matches!(block.terminator, Terminator::Return(_)) {
            return true;
        }
        waiting.extend(block.successors());
    }
    false
}
