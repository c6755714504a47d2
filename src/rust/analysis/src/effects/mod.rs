//! What each function may do, whatever the path: which memory it writes, and whether it collects or jumps.
//!
//! This is all that is needed of numerical code, which is most code, so the interpreter skips it.

mod bundled;
mod calls;
mod conduct;
mod footprint;
mod memory;
mod pointer;
mod scan;

use crate::api::{Api, Contract, Writes};
use crate::graph::components;
use crate::program::{FunctionId, GlobalId, Operand, Program};
use crate::stop::Stop;
use footprint::Footprint;
use scan::Scan;
use std::collections::BTreeSet;

/// Rounds in which the footprints of mutually recursive functions may settle.
const RECURSION_ROUNDS: usize = 10;
/// A recursive function with more nodes than this in its footprint walks a tree, and would not settle.
const LARGEST_RECURSIVE: usize = 128;
/// Calls through a constant table with more cells than this go to unknown code.
const LARGEST_TABLE: usize = 64;

/// Some memory, as coarsely as the interpreter needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// What a parameter points to.
    Parameter(usize),
    /// Whatever can be reached from there.
    Beyond(usize),
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub collects: bool,
    pub raises: bool,
    pub returns: bool,
    pub handles_objects: bool,
    /// It may call, through a pointer, a function that handles objects.
    pub calls_back: bool,
    /// It calls a function that has neither a definition nor a row.
    pub calls_unknown: bool,
    pub allocates: bool,
    pub frees: bool,
    /// It may run R code.
    pub evaluates: bool,
    /// Which of the type and the length of some object it may change.
    pub reshapes: Writes,
    /// Globals count as `Unknown` here; `GlobalUse` has the detail. So does a doubtful write, whose target escapes.
    pub writes: BTreeSet<Region>,
    /// Pointers to these may outlast the call, in its result or in memory.
    pub escapes: BTreeSet<Region>,
    /// Whether each argument is written when R calls it through `.C`. `Some(false)` only when proven.
    pub written: Vec<Option<bool>>,
}

impl Effects {
    pub fn may_change_objects(&self) -> bool {
        self.handles_objects || self.calls_back
    }
}

/// Which globals can change after start-up.
#[derive(Debug)]
pub struct GlobalUse {
    pub written: Vec<bool>,
    pub leaked: Vec<bool>,
}

impl GlobalUse {
    fn new(program: &Program) -> Self {
        let leaked: Vec<bool> = program.globals.iter().map(|global| global.is_in_constant).collect();
        Self { written: vec![false; leaked.len()], leaked }
    }
}

/// The effects of each function of a program. `None` if it is told to stop.
pub fn infer(
    program: &Program,
    api: &Api,
    rows: &[Option<&Contract>],
    stop: &Stop,
) -> Option<(Vec<Effects>, GlobalUse)> {
    let count = program.functions.len();
    let mentions: Vec<Vec<FunctionId>> = (0..count).map(|id| mentioned(program, id)).collect();
    let edges = mentions.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)));
    let mut groups = components(count, edges);
    groups.retain(|group| program.functions[group[0]].is_defined());

    let mut globals = GlobalUse::new(program);
    let mut footprints = vec![Footprint::default(); count];
    for group in &groups {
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
        if group.len() == 1 && !mentions[group[0]].contains(&group[0]) {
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

    let mut effects = conduct::infer(program, rows, &mentions, groups.concat());
    for ((effects, footprint), function) in effects.iter_mut().zip(&footprints).zip(&program.functions) {
        effects.writes = footprint.written_regions();
        effects.escapes = footprint.escaping_regions();
        effects.written = footprint.written_arguments(function, &globals);
    }
    (!stop.is_asked()).then_some((effects, globals))
}

/// The functions that one calls or takes the address of.
fn mentioned(program: &Program, id: FunctionId) -> Vec<FunctionId> {
    let mut functions = Vec::new();
    let mut note = |operand| match operand {
        Operand::Global(global, _) => {
            functions.extend(table(program, global).iter().filter_map(|cell| cell.2.function()))
        }
        _ => functions.extend(operand.function()),
    };
    for block in &program.functions[id].blocks {
        block.phis.iter().flat_map(|phi| &phi.incoming).for_each(|edge| note(edge.1));
        block.instructions.iter().for_each(|instruction| instruction.for_each_operand(&mut note));
        block.terminator.operand().into_iter().for_each(&mut note);
    }
    functions.sort_unstable();
    functions.dedup();
    functions
}

/// The cells of a global, if it is a constant table of functions.
fn table(program: &Program, id: GlobalId) -> &[(i64, i64, Operand)] {
    let global = &program.globals[id];
    let cells = global.contents.as_ref().filter(|_| global.constant).map_or(&[][..], |contents| &contents.cells);
    if cells.len() <= LARGEST_TABLE && cells.iter().any(|cell| cell.2.function().is_some()) { cells } else { &[] }
}
