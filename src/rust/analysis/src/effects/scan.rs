//! Follows the pointers of one function, without regard to the order of its instructions.

use super::GlobalUse;
use super::footprint::{Footprint, OpenCall};
use super::memory::Memory;
use super::pointer::{Node, NodeId, Offset, Pointer, Targets};
use crate::api::Contract;
use crate::program::{
    Block, Function, FunctionId, Instruction, Kind, Operand, Operation, Operator, Program, Register, Terminator,
};

/// A function that has not settled after this many passes, or this much work, is taken to leak everything.
const MOST_PASSES: usize = 40;
const MOST_WORK: usize = 1_000_000;

pub struct Scan<'a> {
    pub program: &'a Program,
    pub rows: &'a [Option<&'a Contract>],
    pub known: &'a [Footprint],
    pub memory: Memory<'a>,
    pub result: Targets,
    pub open_calls: Vec<OpenCall>,
    pub writes_globals: bool,
    pub runs_foreign_code: bool,
    /// The instruction being scanned, and the calls through pointers that it has led to.
    pub site: Register,
    pub calls_followed: usize,
    targets: Vec<Targets>,
    /// The registers that are pointers, or pointers cast to integers.
    is_address: Vec<bool>,
}

impl<'a> Scan<'a> {
    /// `known` has the footprints of the functions that `id` mentions.
    pub fn run(
        program: &'a Program,
        rows: &'a [Option<&'a Contract>],
        known: &'a [Footprint],
        globals: &mut GlobalUse,
        id: FunctionId,
    ) -> Footprint {
        let function = &program.functions[id];
        let mut scan = Self {
            program,
            rows,
            known,
            memory: Memory::new(program),
            result: Targets::default(),
            open_calls: Vec::new(),
            writes_globals: false,
            runs_foreign_code: false,
            site: 0,
            calls_followed: 0,
            targets: vec![Targets::default(); function.register_count],
            is_address: vec![false; function.register_count],
        };
        for (position, parameter) in function.parameters.iter().enumerate() {
            let own = scan.memory.address(Node::Parameter(position));
            scan.assign(position as Register, parameter.kind, &own);
        }
        let blocks = forward_order(function);
        if scan.settle(&blocks) {
            scan.memory.complete = true;
            scan.settle(&blocks);
        } else {
            let everything: Vec<Pointer> = (0..scan.memory.pieces.len() as NodeId).map(Pointer::to).collect();
            let unknown = scan.unknown_use(&everything);
            scan.result.extend(unknown);
        }
        scan.memory.share(&scan.result);
        let Self { memory, result, open_calls, writes_globals, runs_foreign_code, .. } = scan;
        Footprint { result, open_calls, writes_globals, runs_foreign_code, ..Footprint::default() }
            .with_memory(&memory.pieces, globals)
    }

    fn settle(&mut self, blocks: &[&Block]) -> bool {
        for _ in 0..MOST_PASSES {
            (self.memory.changed, self.memory.now) = (false, 0);
            blocks.iter().for_each(|block| self.block(block));
            if !self.memory.changed || self.memory.work > MOST_WORK && !self.memory.complete {
                break;
            }
        }
        !self.memory.changed
    }

    fn block(&mut self, block: &Block) {
        for phi in block.phis.iter().filter(|phi| may_point(phi.kind)) {
            for edge in &phi.incoming {
                let values = self.of(edge.1);
                self.assign(phi.result, phi.kind, &values);
            }
        }
        for instruction in &block.instructions {
            self.memory.now += 1;
            (self.site, self.calls_followed) = (instruction.result, 0);
            let values = self.instruction(instruction);
            self.assign(instruction.result, instruction.kind, &values);
        }
        if let Terminator::Return(Some(value)) = block.terminator {
            let values = self.of(value);
            self.memory.merge(&mut self.result, &values);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Targets {
        match &instruction.operation {
            Operation::Store { address, value, size, .. } => {
                let (places, values) = (self.span(*address, *size), self.of(*value));
                self.memory.write(&places);
                self.memory.store(&places, &values);
                Targets::default()
            }
            Operation::Opaque(operands) => {
                let used = self.of_all(operands);
                self.unknown_use(&used)
            }
            Operation::Call(call) => self.call(call),
            _ if !may_point(instruction.kind) => Targets::default(),
            Operation::Local { .. } => self.memory.address(Node::New(self.site, 0)),
            Operation::Load { address, size, .. } => {
                let places = self.span(*address, *size);
                self.memory.load(&places)
            }
            Operation::Offset { base, bytes, indices } => {
                let strides = indices.iter().map(|index| Offset::new(0, index.1));
                self.of(*base).shifted(strides.fold(Offset::new(*bytes, 0), Offset::plus))
            }
            Operation::Copy(value) => {
                self.is_address[self.site as usize] |= self.is_address(*value);
                self.of(*value)
            }
            // The difference of two pointers is no pointer.
            Operation::Arithmetic { operator: Operator::Subtract, right, .. } if self.is_address(*right) => {
                Targets::default()
            }
            Operation::Arithmetic { left, right, .. } => self.of_all(&[*left, *right]).shifted(Offset::ANY),
            Operation::Select { yes, no, .. } => self.of_all(&[*yes, *no]),
            Operation::Pure { operands, .. } => self.of_all(operands).shifted(Offset::ANY).sure_if(false),
            _ => Targets::default(),
        }
    }

    fn is_address(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|register| self.is_address[register as usize])
    }

    /// Where the pointers in `size` bytes at an address lie.
    fn span(&mut self, address: Operand, size: i64) -> Targets {
        let places = self.of(address);
        if size > self.program.pointer_size { places.shifted(Offset::ANY) } else { places }
    }

    pub fn of(&mut self, operand: Operand) -> Targets {
        match operand {
            Operand::Register(register) => self.targets[register as usize].clone(),
            Operand::Function(function) => self.memory.address(Node::Function(function)),
            Operand::Global(id, bytes) => {
                let global = &self.program.globals[id];
                if global.contents.is_none() || global.constant && self.program.function_table(id).is_empty() {
                    return Targets::unknown();
                }
                self.memory.address(Node::Global(id)).shifted(Offset::new(bytes, 0))
            }
            Operand::Unknown => Targets::unknown(),
            _ => Targets::default(),
        }
    }

    fn of_all(&mut self, operands: &[Operand]) -> Targets {
        Targets::union(operands.iter().map(|operand| self.of(*operand)))
    }

    fn assign(&mut self, register: Register, kind: Kind, values: &[Pointer]) {
        if may_point(kind) {
            self.is_address[register as usize] |= kind == Kind::Pointer;
            self.memory.merge(&mut self.targets[register as usize], values);
        }
    }

    /// Hands pointers to code that cannot be seen, and gives what it may return.
    pub fn unknown_use(&mut self, pointers: &[Pointer]) -> Targets {
        self.memory.leak(pointers);
        self.memory.write(&Targets::unknown());
        self.runs_foreign_code = true;
        Targets::unknown()
    }
}

/// Pointers also travel as 64-bit integers.
fn may_point(kind: Kind) -> bool {
    matches!(kind, Kind::Pointer | Kind::Other | Kind::Integer(64..))
}

/// The blocks that can be reached, each before its successors except around a loop.
fn forward_order(function: &Function) -> Vec<&Block> {
    let mut seen = vec![false; function.blocks.len()];
    let (mut order, mut waiting) = (Vec::new(), vec![(0, false)]);
    while let Some((id, is_finished)) = waiting.pop() {
        if is_finished {
            order.push(&function.blocks[id]);
        } else if !std::mem::replace(&mut seen[id], true) {
            waiting.push((id, true));
            waiting.extend(function.blocks[id].successors().into_iter().map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}
