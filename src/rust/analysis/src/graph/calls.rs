//! Which functions mention which, and how.

use super::components::components;
use crate::program::{Function, FunctionId, Operand, Operation, Program};

bitflags::bitflags! {
    /// The ways in which one function mentions another.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Edge: u8 {
        const CALL = 1;
        /// It passes it to a call.
        const ARGUMENT = 2;
        /// It takes its address for anything else.
        const ADDRESS = 4;
        /// It mentions a small constant table that holds it.
        const TABLE = 8;
    }
}

#[derive(Debug)]
pub struct CallGraph {
    /// Sorted by target.
    edges: Vec<Vec<(FunctionId, Edge)>>,
    /// For each function, the edges of all kinds that lead to it.
    incoming: Vec<Edge>,
    is_in_global: Vec<bool>,
    /// A registration table does not count, since it is only handed to R.
    is_in_global_that_is_read: Vec<bool>,
}

/// Functions that lead to each other.
pub struct Group {
    pub members: Vec<FunctionId>,
    pub is_recursive: bool,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let count = program.functions.len();
        let edges: Vec<_> = program.functions.iter().map(|function| edges_of(program, function)).collect();
        let mut incoming = vec![Edge::empty(); count];
        edges.iter().flatten().for_each(|(target, kinds)| incoming[*target] |= *kinds);
        let mut is_read = vec![false; program.globals.len()];
        for instruction in program.functions.iter().flat_map(Function::instructions) {
            if let Operation::Load { address: Operand::Global(id, _), .. }
            | Operation::Offset { base: Operand::Global(id, _), .. } = instruction.operation
            {
                is_read[id] = true;
            }
        }
        let (mut is_in_global, mut is_in_global_that_is_read) = (vec![false; count], vec![false; count]);
        for (global, is_read) in program.globals.iter().zip(is_read) {
            for id in global.contents.iter().flat_map(|contents| &contents.cells).filter_map(|cell| cell.2.function()) {
                is_in_global[id] = true;
                is_in_global_that_is_read[id] |= is_read;
            }
        }
        Self { edges, incoming, is_in_global, is_in_global_that_is_read }
    }

    pub fn targets(&self, id: FunctionId, kinds: Edge) -> impl Iterator<Item = FunctionId> {
        self.edges[id].iter().filter(move |edge| edge.1.intersects(kinds)).map(|edge| edge.0)
    }

    /// The defined functions, each group after all those that it leads to.
    pub fn groups(&self, program: &Program, kinds: Edge) -> Vec<Group> {
        let edges = (0..self.edges.len()).flat_map(|from| self.targets(from, kinds).map(move |to| (from, to)));
        let groups = components(self.edges.len(), edges).into_iter();
        let group = |members: Vec<FunctionId>| Group {
            is_recursive: members.len() > 1 || self.targets(members[0], kinds).any(|target| target == members[0]),
            members,
        };
        groups.filter(|members| program.functions[members[0]].is_defined()).map(group).collect()
    }

    /// The groups that calls and callbacks make, each also after the functions whose address it has where that can be.
    pub fn groups_in_order_of_use(&self, program: &Program) -> Vec<Group> {
        let mut rank = vec![0; self.edges.len()];
        for (position, group) in self.groups(program, Edge::all()).iter().enumerate() {
            group.members.iter().for_each(|id| rank[*id] = position);
        }
        let mut groups = self.groups(program, Edge::CALL | Edge::ARGUMENT);
        groups.sort_by_key(|group| rank[group.members[0]]);
        groups
    }

    /// For each function, whether it is one of `first`, or such edges lead to it from there.
    pub fn reached_from(&self, first: impl Iterator<Item = FunctionId>, kinds: Edge) -> Vec<bool> {
        let (mut is_reached, mut waiting) = (vec![false; self.edges.len()], Vec::from_iter(first));
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                waiting.extend(self.targets(id, kinds));
            }
        }
        is_reached
    }

    /// Whether the module may call it through a pointer.
    pub fn is_pointed_to(&self, id: FunctionId) -> bool {
        self.incoming[id].intersects(Edge::ARGUMENT | Edge::ADDRESS) || self.is_in_global_that_is_read[id]
    }

    /// Whether the module, R or a library may call it through a pointer.
    pub fn is_callback(&self, id: FunctionId) -> bool {
        self.is_pointed_to(id) || self.is_in_global[id]
    }

    /// Whether the module itself may call it.
    pub fn is_used(&self, id: FunctionId) -> bool {
        self.incoming[id].contains(Edge::CALL) || self.is_pointed_to(id)
    }
}

fn edges_of(program: &Program, function: &Function) -> Vec<(FunctionId, Edge)> {
    let mut edges = Vec::new();
    let mut add = |operand, kind| match operand {
        Operand::Global(global, _) => {
            let cells = program.function_table(global).iter();
            edges.extend(cells.filter_map(|cell| Some((cell.2.function()?, Edge::TABLE))));
        }
        _ => edges.extend(operand.function().map(|target| (target, kind))),
    };
    for block in &function.blocks {
        block.phis.iter().flat_map(|phi| &phi.incoming).for_each(|edge| add(edge.1, Edge::ADDRESS));
        block.terminator.operand().into_iter().for_each(|operand| add(operand, Edge::ADDRESS));
        for instruction in &block.instructions {
            match instruction.as_call() {
                Some(call) => {
                    add(call.callee, Edge::CALL);
                    call.arguments.iter().for_each(|argument| add(argument.value, Edge::ARGUMENT));
                }
                None => instruction.for_each_operand(|operand| add(operand, Edge::ADDRESS)),
            }
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    let merged = |same: &[(FunctionId, Edge)]| (same[0].0, same.iter().map(|edge| edge.1).collect());
    edges.chunk_by(|a, b| a.0 == b.0).map(merged).collect()
}
