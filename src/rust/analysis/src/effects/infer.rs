//! Works out the effects of all functions, from callees to callers.

use super::footprint::Footprint;
use super::scan::Scan;
use super::{Effects, GlobalUse, bundled, flags};
use crate::api::{Api, Contract};
use crate::graph::{CallGraph, Edge, Group};
use crate::program::Program;
use crate::stop::Stop;

/// Rounds in which the footprints of mutually recursive functions may settle.
const RECURSION_ROUNDS: usize = 10;
/// A recursive function with more nodes than this in its footprint walks a tree, and would not settle.
const LARGEST_RECURSIVE: usize = 128;

/// The effects of each function of a program. `None` if it is told to stop.
pub fn infer(
    program: &Program,
    api: &Api,
    rows: &[Option<&Contract>],
    calls: &CallGraph,
    stop: &Stop,
) -> Option<(Vec<Effects>, GlobalUse)> {
    let count = program.functions.len();
    let groups = calls.groups(program, Edge::all());

    let mut globals = GlobalUse::new(program);
    let mut footprints = vec![Footprint::default(); count];
    for Group { members: group, is_recursive } in &groups {
        let mut round = |footprints: &mut [Footprint]| {
            let mut settled = true;
            for id in group.iter().take_while(|_| !stop.is_asked()) {
                let found = Scan::run(program, rows, footprints, &mut globals, *id);
                let found = bundled::with_system_copy(found, &program.functions[*id], api);
                settled &= found == footprints[*id];
                footprints[*id] = found;
            }
            settled
        };
        if !is_recursive {
            round(&mut footprints);
            continue;
        }
        let mut outcome = || {
            let settled = round(&mut footprints);
            (settled || group.iter().any(|id| footprints[*id].nodes.len() > LARGEST_RECURSIVE)).then_some(settled)
        };
        if (0..RECURSION_ROUNDS).find_map(|_| outcome()) != Some(true) {
            group.iter().for_each(|id| footprints[*id] = Footprint::opaque(0..program.functions[*id].parameters.len()));
            round(&mut footprints);
        }
    }

    let mut effects = flags::infer(program, rows, calls, groups.into_iter().flat_map(|group| group.members).collect());
    for ((effects, footprint), function) in effects.iter_mut().zip(&footprints).zip(&program.functions) {
        effects.writes = footprint.written_regions();
        effects.escapes = footprint.escaping_regions();
        effects.written = footprint.written_arguments(function, &globals);
    }
    (!stop.is_asked()).then_some((effects, globals))
}
