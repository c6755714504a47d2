//! The order in which to visit a function's blocks, and its loops.

use super::components::components;
use super::definitions::Definitions;
use super::liveness::Liveness;
use super::tallies::Sources;
use crate::program::{
    Block, BlockId, Call, Function, FunctionId, Instruction, Kind, Operand, Operation, Operator, Predicate, Register,
    Terminator,
};
use rustc_hash::FxHashMap;

/// Loops nested deeper than this are not analysed.
pub const DEEPEST_LOOP: usize = 64;

#[derive(Debug)]
pub struct Flow {
    /// Every edge leads forward in this list, once an edge back to a loop's head counts as one to its `Repeat`.
    pub stops: Vec<Stop>,
    position: Vec<usize>,
    pub loops: Vec<Loop>,
    /// The innermost loop of each block.
    pub loop_of: Vec<Option<usize>>,
    /// The blocks from which the function can still return.
    pub can_return: Vec<bool>,
    pub liveness: Liveness,
    homes: Vec<Home>,
}

/// What defines a register.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Home {
    Other,
    Phi,
    Instruction(u32, u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Block(BlockId),
    Repeat(usize),
}

#[derive(Debug)]
pub struct Loop {
    pub head: BlockId,
    pub parent: Option<usize>,
    /// The position of its `Repeat`.
    end: usize,
    pub counter: Option<Counter>,
    /// A counter that finding some constant may stop early, and that ends just past its last value if nothing does.
    pub search: Option<Counter>,
    /// It only computes: it neither changes nor hands on any object.
    pub is_numeric: bool,
    /// What it adds to, sorted: phis of its head, and the addresses of locals that stay in memory.
    pub tallies: Vec<Register>,
}

/// A variable that moves in steps of one until the test at the loop's head stops it.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub phi: Register,
    /// 1 or -1.
    pub step: i64,
    pub test: Register,
    pub bound: Operand,
    /// Added to the bound, gives the counter's last value.
    pub last: i64,
    /// Nothing but the test, or an error, ends the loop.
    pub runs_to_the_end: bool,
    pub fixed: Fixed,
}

/// Whether a counter's bound is the same in each round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fixed {
    No,
    /// Each round asks anew for the length of the same object.
    IfLengthsAre,
    Yes,
}

impl Flow {
    /// `None` when loops nest too deeply.
    pub fn new(
        function: &Function,
        is_numeric: impl Fn(&Instruction) -> bool,
        gives_length: impl Fn(FunctionId) -> bool,
        returns: impl Fn(FunctionId) -> bool,
    ) -> Option<Self> {
        let successors: Vec<Vec<BlockId>> = function.blocks.iter().map(|block| block.successors()).collect();
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|to| predecessors[*to].push(from));
        }
        // A package's own function for errors is seldom declared never to return.
        let stops = |call: &Call| call.unwind.is_none() && call.callee.function().is_some_and(|id| !returns(id));
        let is_passed = |block: &Block| !block.instructions.iter().filter_map(Instruction::as_call).any(stops);
        let is_passed: Vec<bool> = function.blocks.iter().map(is_passed).collect();
        let passed = |blocks: &Vec<BlockId>| blocks.iter().copied().filter(|id| is_passed[*id]).collect();
        let returning = (0..successors.len())
            .filter(|id| is_passed[*id] && matches!(function.blocks[*id].terminator, Terminator::Return(_)));
        let mut can_return = vec![false; successors.len()];
        reachable(returning.collect(), &Vec::from_iter(predecessors.iter().map(passed)))
            .into_iter()
            .for_each(|block| can_return[block] = true);
        let mut flow = Self {
            stops: Vec::new(),
            position: vec![usize::MAX; successors.len()],
            loops: Vec::new(),
            loop_of: vec![None; successors.len()],
            can_return,
            liveness: Liveness::new(function, &predecessors),
            homes: homes(function),
        };
        flow.arrange(&reachable(vec![0], &successors), &successors, None, 0)?;
        let definitions = Definitions::new(function);
        let phis = function.blocks.iter().flat_map(|block| &block.phis).filter(|_| !flow.loops.is_empty());
        let sources = Sources { definitions: &definitions, phis: phis.map(|phi| (phi.result, phi)).collect() };
        for id in 0..flow.loops.len() {
            let blocks = || flow.blocks_of(id).map(|block| &function.blocks[block]);
            let carries_pointer = function.blocks[flow.loops[id].head].phis.iter().any(|phi| {
                let mut repeated = phi.incoming.iter().filter(|edge| flow.contains(id, edge.0));
                let is_stepped =
                    |value: Operand| matches!(definitions.operation(value), Some(Operation::Offset { .. }));
                phi.kind == Kind::Pointer && !repeated.all(|edge| is_stepped(edge.1))
            });
            let is_numeric = !carries_pointer && blocks().flat_map(|block| &block.instructions).all(&is_numeric);
            let (head, body) = (&function.blocks[flow.loops[id].head], blocks().flat_map(|block| &block.instructions));
            flow.loops[id].tallies = sources.tallies(head, |block| flow.contains(id, block), body);
            let counter = flow.counter(id, function, &definitions, &gives_length);
            // The test of `i < n && ...` leads to a block of the loop either way.
            let is_whole_test =
                function.blocks[flow.loops[id].head].successors().iter().any(|next| !flow.contains(id, *next));
            flow.loops[id].search =
                counter.filter(|counter| !counter.runs_to_the_end && flow.seeks_constant(id, function, &definitions));
            (flow.loops[id].is_numeric, flow.loops[id].counter) = (is_numeric, counter.filter(|_| is_whole_test));
        }
        Some(flow)
    }

    /// Appends `blocks`, which are in the order of a search from the entry.
    fn arrange(
        &mut self,
        blocks: &[BlockId],
        successors: &[Vec<BlockId>],
        parent: Option<usize>,
        depth: usize,
    ) -> Option<()> {
        if depth > DEEPEST_LOOP {
            return None;
        }
        let index: FxHashMap<BlockId, usize> = blocks.iter().copied().zip(0..).collect();
        let edges = blocks.iter().enumerate().flat_map(|(from, block)| {
            successors[*block].iter().filter_map(|to| index.get(to)).map(move |to| (from, *to))
        });
        for mut members in components(blocks.len(), edges).into_iter().rev() {
            members.sort_unstable();
            let head = blocks[members[0]];
            self.position[head] = self.stops.len();
            self.stops.push(Stop::Block(head));
            self.loop_of[head] = parent;
            if members.len() > 1 || successors[head].contains(&head) {
                let id = self.loops.len();
                self.loop_of[head] = Some(id);
                self.loops.push(Loop {
                    head,
                    parent,
                    end: 0,
                    counter: None,
                    search: None,
                    is_numeric: false,
                    tallies: Vec::new(),
                });
                let body: Vec<BlockId> = members[1..].iter().map(|member| blocks[*member]).collect();
                self.arrange(&body, successors, Some(id), depth + 1)?;
                self.loops[id].end = self.stops.len();
                self.stops.push(Stop::Repeat(id));
            }
        }
        Some(())
    }

    fn blocks_of(&self, id: usize) -> impl Iterator<Item = BlockId> + '_ {
        let stops = &self.stops[self.position[self.loops[id].head]..self.loops[id].end];
        stops.iter().filter_map(|stop| if let Stop::Block(block) = stop { Some(*block) } else { None })
    }

    /// `function` is the one whose flow this is.
    pub fn instruction<'f>(&self, function: &'f Function, register: Register) -> Option<&'f Instruction> {
        let Home::Instruction(block, at) = *self.homes.get(register as usize)? else { return None };
        Some(&function.blocks[block as usize].instructions[at as usize])
    }

    pub fn is_phi(&self, register: Register) -> bool {
        self.homes.get(register as usize) == Some(&Home::Phi)
    }

    pub fn contains(&self, id: usize, block: BlockId) -> bool {
        (self.position[self.loops[id].head]..self.loops[id].end).contains(&self.position[block])
    }

    pub fn loop_headed_by(&self, block: BlockId) -> Option<usize> {
        self.loop_of[block].filter(|id| self.loops[*id].head == block)
    }

    /// The position in `stops` to which an edge leads.
    pub fn stop_after(&self, from: BlockId, to: BlockId) -> usize {
        let repeated = self.loop_headed_by(to).filter(|id| self.contains(*id, from));
        repeated.map_or(self.position[to], |id| self.loops[id].end)
    }

    /// A loop that compares two values often rests on a relation between them, which makes sure that it stops early.
    fn seeks_constant(&self, id: usize, function: &Function, definitions: &Definitions) -> bool {
        let is_constant = |value: &Operand| {
            value.register().is_none()
                || matches!(definitions.operation(*value), Some(Operation::Load { address: Operand::Global(..), .. }))
        };
        let body = self.blocks_of(id).filter(|block| *block != self.loops[id].head);
        body.flat_map(|block| &function.blocks[block].instructions).all(|one| match &one.operation {
            Operation::Compare { left, right, .. } => is_constant(left) || is_constant(right),
            Operation::Pure { operands, .. } if one.kind == Kind::Integer(1) => operands.iter().any(is_constant),
            // As `strcmp()` does.
            Operation::Call(Call { arguments, .. }) if one.kind == Kind::Integer(32) => {
                !matches!(&arguments[..], [a, b] if [a, b].iter().all(|one| one.kind == Kind::Pointer && !is_constant(&one.value)))
            }
            _ => true,
        })
    }

    fn counter(
        &self,
        id: usize,
        function: &Function,
        definitions: &Definitions,
        gives_length: &dyn Fn(FunctionId) -> bool,
    ) -> Option<Counter> {
        let head = self.loops[id].head;
        let Terminator::Branch { condition, yes, no } = function.blocks[head].terminator else { return None };
        let Operation::Compare { predicate, left, right, .. } = definitions.operation(condition)? else {
            return None;
        };
        let is_strict = match predicate {
            Predicate::Less | Predicate::Below => true,
            Predicate::LessOrEqual => false,
            _ => return None,
        };
        let uncopied = |value: Operand| match definitions.operation(value) {
            Some(Operation::Copy(inner)) => *inner,
            _ => value,
        };
        let (phi, step, bound) =
            [(*left, 1, *right), (*right, -1, *left)].into_iter().find_map(|(own, step, bound)| {
                let phi =
                    function.blocks[head].phis.iter().find(|phi| uncopied(own) == Operand::Register(phi.result))?;
                let mut repeated = phi.incoming.iter().filter(|edge| self.contains(id, edge.0));
                let moves = repeated.all(|edge| match definitions.operation(edge.1) {
                    Some(Operation::Arithmetic { operator: Operator::Add, left, right, .. }) => {
                        (*left, *right) == (Operand::Register(phi.result), Operand::Integer(step))
                    }
                    _ => false,
                });
                moves.then_some((phi.result, step, bound))
            })?;
        let leaves = |block: BlockId| {
            function.blocks[block]
                .successors()
                .into_iter()
                .any(|next| !self.contains(id, next) && self.can_return[next])
        };
        let rest = &function.blocks[no];
        let is_conjunction = rest.tests_own_phi() && rest.phis.iter().all(|phi| phi.from(head) == Operand::Integer(0));
        (self.contains(id, yes) && (!self.contains(id, no) || is_conjunction && leaves(no))).then_some(Counter {
            phi,
            step,
            test: condition.register()?,
            bound,
            last: if is_strict { -step } else { 0 },
            runs_to_the_end: !self.blocks_of(id).any(|block| block != head && leaves(block)),
            fixed: fixedness(&function.blocks[head], bound, gives_length),
        })
    }
}

fn homes(function: &Function) -> Vec<Home> {
    let mut homes = vec![Home::Other; function.register_count];
    for (id, block) in (0..).zip(&function.blocks) {
        block.phis.iter().for_each(|phi| homes[phi.result as usize] = Home::Phi);
        (0..).zip(&block.instructions).for_each(|(at, one)| homes[one.result as usize] = Home::Instruction(id, at));
    }
    homes
}

/// Of a value that is used in a loop's head. Whatever the head does not define comes from before the loop.
fn fixedness(head: &Block, value: Operand, gives_length: &dyn Fn(FunctionId) -> bool) -> Fixed {
    let mut known: FxHashMap<Register, Fixed> = head
        .phis
        .iter()
        .map(|phi| phi.result)
        .chain(head.omitted.iter().copied())
        .map(|own| (own, Fixed::No))
        .collect();
    let of = |known: &FxHashMap<Register, Fixed>, value: Operand| {
        value.register().and_then(|register| known.get(&register).copied()).unwrap_or(Fixed::Yes)
    };
    for instruction in &head.instructions {
        let mut fixed = match &instruction.operation {
            Operation::Copy(_) | Operation::Arithmetic { .. } => Fixed::Yes,
            Operation::Call(call) if call.callee.function().is_some_and(gives_length) => Fixed::IfLengthsAre,
            _ => Fixed::No,
        };
        instruction.for_each_operand(|operand| fixed = fixed.min(of(&known, operand)));
        known.insert(instruction.result, fixed);
    }
    of(&known, value)
}

/// Breadth first, so that a loop's head comes before its body.
fn reachable(mut found: Vec<BlockId>, edges: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut seen = vec![false; edges.len()];
    found.iter().for_each(|block| seen[*block] = true);
    let mut next = 0;
    while let Some(block) = found.get(next) {
        found.extend(edges[*block].iter().filter(|to| !std::mem::replace(&mut seen[**to], true)));
        next += 1;
    }
    found
}
