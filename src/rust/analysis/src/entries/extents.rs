//! How far a routine reaches into each of its vectors, in terms of its other arguments.
//!
//! The engine leaves numerical code alone, so this reads the loops themselves. An access counts only if every call that
//! returns makes it, given that each loop around it has a round to run.

use super::passing::{NUMBERS, passed_as};
use super::polynomial::{Polynomial, Quantity};
use crate::api::{Api, Contract, Source};
use crate::program::{BlockId, Call, Function, Location, Operand, Operation, Operator, Predicate, Program};
use crate::program::{Register, Terminator};
use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

const DEEPEST_LOOP: usize = 6;
const DEEPEST_EXPRESSION: usize = 40;

/// The parameter must have this many elements.
pub(crate) struct Extent {
    pub parameter: usize,
    pub length: Polynomial,
    /// It holds only when each of these counts of rounds is positive.
    pub rounds: Vec<Polynomial>,
    pub location: Location,
}

/// `is_steady` says that a parameter is never written. None of the extents implies another.
pub(crate) fn extents(
    program: &Program,
    function: &Function,
    takes_objects: bool,
    is_steady: &dyn Fn(usize) -> bool,
) -> Vec<Extent> {
    if !function.is_defined() {
        return Vec::new();
    }
    let graph = Graph::new(function);
    let operations = function.instructions().map(|one| (one.result, &one.operation)).collect();
    let mut reader = Reader {
        program,
        function,
        graph: &graph,
        operations,
        takes_objects,
        is_steady,
        numbers: FxHashMap::default(),
        loops: Vec::new(),
        found: Vec::new(),
    };
    reader.read(&graph.dominators_of(function.blocks.len(), 0));
    reader.found
}

struct Graph {
    /// With one more block, which follows each `return`.
    predecessors: Vec<Vec<BlockId>>,
    dominators: Dominators<NodeIndex>,
    can_return: FxHashSet<BlockId>,
    /// The position of each block in a walk from the entry. Only an edge back to a loop's head leads to a lower one.
    order: FxHashMap<BlockId, usize>,
}

impl Graph {
    fn new(function: &Function) -> Self {
        let exit = function.blocks.len();
        let mut graph: DiGraph<(), ()> = DiGraph::new();
        (0..=exit).for_each(|_| _ = graph.add_node(()));
        let mut predecessors = vec![Vec::new(); exit + 1];
        for (from, block) in function.blocks.iter().enumerate() {
            let returns = matches!(block.terminator, Terminator::Return(_)).then_some(exit);
            for to in block.successors().into_iter().chain(returns) {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
                predecessors[to].push(from);
            }
        }
        let mut walk = petgraph::visit::DfsPostOrder::new(&graph, NodeIndex::new(0));
        let order = std::iter::from_fn(|| walk.next(&graph)).map(NodeIndex::index).zip((0..=exit).rev()).collect();
        let dominators = simple_fast(&graph, NodeIndex::new(0));
        let mut found = Self { predecessors, dominators, can_return: FxHashSet::default(), order };
        found.can_return = found.leading_to(exit, exit + 1);
        found
    }

    /// The blocks that every path from `first` to `last` passes, in that order.
    fn dominators_of(&self, last: BlockId, first: BlockId) -> Vec<BlockId> {
        let mut chain = Vec::new();
        for block in self.dominators.dominators(NodeIndex::new(last)).into_iter().flatten().map(NodeIndex::index) {
            chain.push(block);
            if block == first {
                chain.reverse();
                return chain;
            }
        }
        Vec::new()
    }

    /// The blocks from which `last` can be reached, no further back than `first`.
    fn leading_to(&self, last: BlockId, first: BlockId) -> FxHashSet<BlockId> {
        let (mut found, mut waiting) = (FxHashSet::default(), vec![last]);
        while let Some(block) = waiting.pop() {
            if found.insert(block) && block != first {
                waiting.extend(&self.predecessors[block]);
            }
        }
        found
    }

    /// The block before a loop, and the one that repeats it.
    fn loop_ends(&self, head: BlockId) -> Option<(BlockId, BlockId)> {
        let [a, b] = self.predecessors[head][..] else { return None };
        let is_back = |from| self.order.get(&from) >= self.order.get(&head);
        (is_back(a) != is_back(b)).then(|| if is_back(b) { (a, b) } else { (b, a) })
    }
}

struct Reader<'a> {
    program: &'a Program,
    function: &'a Function,
    graph: &'a Graph,
    operations: FxHashMap<Register, &'a Operation>,
    takes_objects: bool,
    is_steady: &'a dyn Fn(usize) -> bool,
    numbers: FxHashMap<Register, Option<Polynomial>>,
    /// The head and the count of rounds of each loop around the block that is being read.
    loops: Vec<(BlockId, Polynomial)>,
    found: Vec<Extent>,
}

impl Reader<'_> {
    fn read(&mut self, blocks: &[BlockId]) {
        let function = self.function;
        for (id, block) in blocks.iter().filter_map(|id| Some((*id, function.blocks.get(*id)?))) {
            if self.loops.len() < DEEPEST_LOOP && self.loops.last().is_none_or(|inner| inner.0 != id) {
                self.read_loop(id);
            }
            for instruction in &block.instructions {
                let reached = match &instruction.operation {
                    Operation::Load { address, size, .. } | Operation::Store { address, size, .. } => self
                        .address(*address, 0)
                        .and_then(|(parameter, bytes)| Some((parameter, bytes.divided_by(*size)?)))
                        .filter(|(parameter, _)| self.has_elements_of(*parameter, *size)),
                    Operation::Call(call) => self.element(call),
                    _ => None,
                };
                reached.map(|(parameter, index)| self.note(parameter, index, instruction.location));
            }
        }
    }

    fn read_loop(&mut self, head: BlockId) -> Option<()> {
        let (before, latch) = self.graph.loop_ends(head)?;
        let (block, body) = (&self.function.blocks[head], self.graph.leading_to(latch, head));
        let Terminator::Branch { condition, yes, no } = block.terminator else { return None };
        let stays = |from: &BlockId| {
            let targets = self.function.blocks[*from].successors();
            *from == head || targets.iter().all(|to| body.contains(to) || !self.graph.can_return.contains(to))
        };
        (body.contains(&yes) && !body.contains(&no) && body.iter().all(stays)).then_some(())?;
        let round = Polynomial::of(Quantity::Round(head));
        for phi in &block.phis {
            let step = self.step(phi.from(latch), phi.result);
            let value = self.number(phi.from(before), 0).and_then(|first| first.plus(&round.scaled(step?)?));
            self.numbers.insert(phi.result, value);
        }
        let Operation::Compare { predicate, left, right, .. } = **self.operations.get(&condition.register()?)? else {
            return None;
        };
        let last_round = match predicate {
            Predicate::Less | Predicate::Below => 0,
            Predicate::LessOrEqual | Predicate::BelowOrEqual => 1,
            _ => return None,
        };
        // The gap must close by one in each round.
        let gap = self.number(right, 0)?.plus(&self.number(left, 0)?.scaled(-1)?)?;
        let count = gap.plus(&round)?.plus(&last_round.into()).filter(|count| !count.has(Quantity::Round(head)))?;
        self.loops.push((head, count));
        self.read(&self.graph.dominators_of(latch, head));
        self.loops.pop().map(drop)
    }

    /// The constant that is added to a phi to make `next`.
    fn step(&self, next: Operand, phi: Register) -> Option<i64> {
        match **self.operations.get(&next.register()?)? {
            Operation::Arithmetic { operator, left, right: Operand::Integer(step), .. }
                if left == Operand::Register(phi) =>
            {
                (operator == Operator::Add)
                    .then_some(step)
                    .or(step.checked_neg().filter(|_| operator == Operator::Subtract))
            }
            _ => None,
        }
    }

    fn note(&mut self, parameter: usize, mut index: Polynomial, location: Location) -> Option<()> {
        let mut rounds = Vec::new();
        for (head, count) in self.loops.iter().rev() {
            // A loop over a triangle may have no rounds when the one around it is at its last.
            (!count.has_rounds() && count.as_constant().is_none_or(|count| count > 0)).then_some(())?;
            let round = Quantity::Round(*head);
            let furthest = if index.falls_with(round) { 0.into() } else { count.plus(&(-1).into())? };
            index = index.with(round, &furthest)?;
            rounds.extend(count.as_constant().is_none().then(|| count.clone()));
        }
        let length = index.plus(&1.into()).filter(|length| !length.has_rounds())?;
        let is_empty = length.as_constant().is_some_and(|length| length < 1) || length.has(Quantity::Length(parameter));
        let new = Extent { parameter, length, rounds, location };
        (!is_empty && !self.found.iter().any(|known| known.implies(&new))).then_some(())?;
        self.found.retain(|known| !new.implies(known));
        self.found.push(new);
        Some(())
    }

    /// A pointer that is cast to another type counts in other units.
    fn has_elements_of(&self, parameter: usize, size: i64) -> bool {
        let declared = self.function.parameters[parameter].declared.as_ref();
        let types = declared.and_then(passed_as).filter(|_| declared.is_some_and(|one| one.base != "float"));
        self.takes_objects && size <= 8
            || types.and_then(|types| types.element_size(self.program.pointer_size)) == Some(size)
    }

    fn parameter(&self, operand: Operand) -> Option<usize> {
        operand.register().map(|register| register as usize).filter(|at| *at < self.function.parameters.len())
    }

    fn row(&self, call: &Call) -> Option<&'static Contract> {
        Api::built_in().row(&self.program.functions[call.callee.function()?].name).filter(|_| self.takes_objects)
    }

    /// The parameter and index of a call such as `STRING_ELT(x, i)`.
    fn element(&mut self, call: &Call) -> Option<(usize, Polynomial)> {
        let index = call.arguments.get(self.row(call)?.parameters.first()?.index?)?.value;
        Some((self.parameter(call.arguments.first()?.value)?, self.number(index, 0)?))
    }

    /// The parameter in whose data an address lies, and its offset in bytes.
    fn address(&mut self, operand: Operand, depth: usize) -> Option<(usize, Polynomial)> {
        if let Some(parameter) = self.parameter(operand) {
            return (!self.takes_objects).then(|| (parameter, 0.into()));
        }
        match *self.operations.get(&operand.register()?).filter(|_| depth < DEEPEST_EXPRESSION)? {
            Operation::Offset { base, bytes, indices } => {
                let (parameter, start) = self.address(*base, depth + 1)?;
                let mut offset = start.plus(&(*bytes).into())?;
                for (index, stride) in indices {
                    offset = offset.plus(&self.number(*index, depth + 1)?.scaled(*stride)?)?;
                }
                Some((parameter, offset))
            }
            Operation::Call(call) => {
                let row = self.row(call)?;
                let Source::Data(of) = row.result.source else { return None };
                // Bytes and complex numbers are often read in other units.
                row.parameters.get(of)?.accepts.filter(|types| types.within(NUMBERS))?;
                Some((self.parameter(call.arguments.get(of)?.value)?, 0.into()))
            }
            _ => None,
        }
    }

    fn number(&mut self, operand: Operand, depth: usize) -> Option<Polynomial> {
        if let Operand::Integer(value) = operand {
            return Some(value.into());
        }
        let register = operand.register().filter(|_| depth < DEEPEST_EXPRESSION)?;
        if !self.numbers.contains_key(&register) {
            let value = self.computed(self.operations.get(&register)?, depth + 1);
            self.numbers.insert(register, value);
        }
        self.numbers[&register].clone()
    }

    fn computed(&mut self, operation: &Operation, depth: usize) -> Option<Polynomial> {
        match *operation {
            Operation::Copy(value) | Operation::Truncate(value) | Operation::ZeroExtend { value, from: 32.. } => {
                self.number(value, depth)
            }
            Operation::Arithmetic { operator, left, right, .. } => {
                let (left, right) = (self.number(left, depth)?, self.number(right, depth)?);
                match operator {
                    Operator::Add => left.plus(&right),
                    Operator::Subtract => left.plus(&right.scaled(-1)?),
                    Operator::Multiply => left.times(&right),
                    Operator::Divide => left.divided_by(right.as_constant()?),
                    _ => None,
                }
            }
            // flang takes a dimension as `n > 0 ? n : 0`, and no element of an array without extent may be used.
            Operation::Select { condition, yes, no: Operand::Integer(0) } => {
                match **self.operations.get(&condition.register()?)? {
                    Operation::Compare { predicate: Predicate::Less, left: Operand::Integer(0), right, .. }
                        if right == yes =>
                    {
                        self.number(yes, depth)
                    }
                    _ => None,
                }
            }
            Operation::Load { address, size: 4, .. } => {
                let (parameter, offset) = self.address(address, depth)?;
                let index = offset.divided_by(4)?.as_constant().filter(|index| *index >= 0)?;
                (self.is_steady)(parameter).then(|| Polynomial::of(Quantity::Item(parameter, index)))
            }
            Operation::Call(ref call) => {
                let (quantity, of): (fn(usize) -> Quantity, _) = match self.row(call)?.result.source {
                    Source::LengthOf(of) => (Quantity::Length, of),
                    Source::RowsOf(of) => (Quantity::Rows, of),
                    Source::ColumnsOf(of) => (Quantity::Columns, of),
                    Source::ValueOf(of) if self.program.functions[call.callee.function()?].name == "Rf_asInteger" => {
                        (|parameter| Quantity::Item(parameter, 0), of)
                    }
                    _ => return None,
                };
                let parameter = self.parameter(call.arguments.get(of)?.value)?;
                (self.is_steady)(parameter).then(|| Polynomial::of(quantity(parameter)))
            }
            _ => None,
        }
    }
}

impl Extent {
    fn implies(&self, other: &Self) -> bool {
        let excess = other.length.scaled(-1).and_then(|less| self.length.plus(&less)?.as_constant());
        self.parameter == other.parameter
            && excess >= Some(0)
            && self.rounds.iter().all(|count| other.rounds.contains(count))
    }
}
