//! Changes the body of a function. After any of these, `tidy()` must put its registers in order.

use crate::program::{
    Argument, Block, BlockId, Call, Function, FunctionId, Instruction, Kind, Location, Operand, Operation, Phi,
    Register, Terminator,
};

pub(super) fn new_instruction(function: &mut Function, kind: Kind, operation: Operation) -> Instruction {
    function.register_count += 1;
    Instruction { result: function.register_count as Register - 1, kind, operation, location: Location::default() }
}

/// A call with pointers for arguments.
pub(super) fn call_with(callee: FunctionId, pointers: &[Operand]) -> Operation {
    let argument = |value: &Operand| Argument { value: *value, kind: Kind::Pointer, nested_calls: Vec::new() };
    let arguments = pointers.iter().map(argument).collect();
    Operation::Call(Call { callee: Operand::Function(callee), arguments, unwind: None })
}

pub(super) fn new_call(function: &mut Function, callee: FunctionId, pointers: &[Operand]) -> Instruction {
    new_instruction(function, Kind::Void, call_with(callee, pointers))
}

pub(super) fn new_block(instructions: Vec<Instruction>, terminator: Terminator) -> Block {
    let location = Location::default();
    Block {
        phis: Vec::new(),
        instructions,
        omitted: Vec::new(),
        terminator,
        location,
        is_epilogue: false,
        is_cleanup: false,
    }
}

pub(super) fn instructions_mut(function: &mut Function) -> impl Iterator<Item = &mut Instruction> {
    function.blocks.iter_mut().flat_map(|block| &mut block.instructions)
}

pub(super) fn call_mut(instruction: &mut Instruction) -> Option<&mut Call> {
    if let Operation::Call(call) = &mut instruction.operation { Some(call) } else { None }
}

/// Puts all the code of a function at one place in the source.
pub(super) fn move_to(function: &mut Function, location: Location) {
    function.location = location;
    function.blocks.iter_mut().for_each(|block| block.location = location);
    instructions_mut(function).for_each(|instruction| instruction.location = location);
}

pub(super) fn change_operands(block: &mut Block, change: impl Fn(Operand) -> Operand) {
    let change = |operand: &mut Operand| *operand = change(*operand);
    block.phis.iter_mut().flat_map(|phi| &mut phi.incoming).for_each(|edge| change(&mut edge.1));
    if let Terminator::Branch { condition: value, .. }
    | Terminator::Switch { value, .. }
    | Terminator::Return(Some(value)) = &mut block.terminator
    {
        change(value);
    }
    for instruction in &mut block.instructions {
        match &mut instruction.operation {
            Operation::Local { count: value, .. }
            | Operation::Load { address: value, .. }
            | Operation::Copy(value)
            | Operation::Truncate(value)
            | Operation::ZeroExtend { value, .. } => change(value),
            Operation::Store { address: left, value: right, .. }
            | Operation::Arithmetic { left, right, .. }
            | Operation::Compare { left, right, .. } => [left, right].into_iter().for_each(change),
            Operation::Offset { base, indices, .. } => {
                indices.iter_mut().map(|index| &mut index.0).chain([base]).for_each(change)
            }
            Operation::Select { condition, yes, no } => [condition, yes, no].into_iter().for_each(change),
            Operation::Call(call) => {
                call.arguments.iter_mut().map(|one| &mut one.value).chain([&mut call.callee]).for_each(change)
            }
            Operation::Pure { operands, .. } | Operation::Opaque(operands) => operands.iter_mut().for_each(change),
        }
    }
}

/// Renames the registers that a block defines, but not its operands.
pub(super) fn change_results(block: &mut Block, change: impl Fn(Register) -> Option<Register>) {
    let change_all = |all: &mut Vec<Register>| *all = all.iter().filter_map(|one| change(*one)).collect();
    change_all(&mut block.omitted);
    let calls = block.instructions.iter_mut().filter_map(call_mut);
    calls.flat_map(|call| &mut call.arguments).for_each(|argument| change_all(&mut argument.nested_calls));
    let phis = block.phis.iter_mut().map(|phi| &mut phi.result);
    for result in phis.chain(block.instructions.iter_mut().map(|one| &mut one.result)) {
        *result = change(*result).unwrap_or(*result);
    }
}

/// Renames the blocks that a block mentions.
pub(super) fn change_blocks(block: &mut Block, change: impl Fn(BlockId) -> BlockId) {
    let change = |id: &mut BlockId| *id = change(*id);
    block.phis.iter_mut().flat_map(|phi| &mut phi.incoming).for_each(|edge| change(&mut edge.0));
    block.instructions.iter_mut().filter_map(|one| call_mut(one)?.unwind.as_mut()).for_each(change);
    match &mut block.terminator {
        Terminator::Jump(target) => change(target),
        Terminator::Branch { yes, no, .. } => [yes, no].into_iter().for_each(change),
        Terminator::Switch { cases, default, .. } => {
            cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(change)
        }
        Terminator::Any(targets) => targets.iter_mut().for_each(change),
        Terminator::Return(_) | Terminator::Unreachable => {}
    }
}

/// The edges that leave the block `new` used to leave `old`.
pub(super) fn take_over_edges(function: &mut Function, old: BlockId, new: BlockId) {
    for successor in function.blocks[new].successors() {
        let edges = function.blocks[successor].phis.iter_mut().flat_map(|phi| &mut phi.incoming);
        edges.filter(|edge| edge.0 == old).for_each(|edge| edge.0 = new);
    }
}

/// The block and position of each direct call, in an order in which `inline()` leaves the later ones valid.
pub(super) fn call_sites(function: &Function) -> Vec<((BlockId, usize), FunctionId)> {
    let sites = function.blocks.iter().enumerate().flat_map(|(id, block)| {
        let instructions = block.instructions.iter().enumerate();
        instructions.filter_map(move |(at, one)| Some(((id, at), one.as_call()?.callee.function()?)))
    });
    sites.rev().collect()
}

/// Replaces a call by the body of `callee`, whose parameters it must fit. If its exceptions are handled, a call of
/// `thrower` with the same arguments stays, to throw them.
pub(super) fn inline(function: &mut Function, site: (BlockId, usize), callee: Function, thrower: Option<FunctionId>) {
    let (base, after) = (function.register_count as Register, function.blocks.len());
    function.register_count += callee.register_count;
    let before = &mut function.blocks[site.0];
    let rest = before.instructions.split_off(site.1 + 1);
    let mut instruction = before.instructions.pop().expect("the site is an instruction");
    let terminator = std::mem::replace(&mut before.terminator, Terminator::Jump(after + 1));
    let location = std::mem::replace(&mut before.location, instruction.location);
    function.blocks.push(Block { location, ..new_block(rest, terminator) });
    take_over_edges(function, site.0, after);

    let (result, kind, location) = (instruction.result, instruction.kind, instruction.location);
    let call = call_mut(&mut instruction).expect("the site is a call");
    let own = |operand| match operand {
        Operand::Register(register) => {
            call.arguments.get(register as usize).map_or(Operand::Register(base + register), |given| given.value)
        }
        _ => operand,
    };
    let mut incoming = Vec::new();
    for mut block in callee.blocks {
        change_operands(&mut block, own);
        change_results(&mut block, |register| Some(base + register));
        change_blocks(&mut block, |id| after + 1 + id);
        if let Terminator::Return(value) = block.terminator {
            incoming.extend(value.map(|value| (function.blocks.len(), value)));
            block.terminator = Terminator::Jump(after);
        }
        let places = block.instructions.iter_mut().map(|one| &mut one.location).chain([&mut block.location]);
        places.filter(|place| place.line == 0).for_each(|place| *place = location);
        function.blocks.push(Block { is_epilogue: false, is_cleanup: false, ..block });
    }
    function.variables.extend(callee.variables.into_iter().map(|(register, name)| (base + register, name)));
    function.blocks[after].phis.extend((kind != Kind::Void).then_some(Phi { result, kind, incoming }));
    if let Some(thrower) = thrower {
        call.callee = Operand::Function(thrower);
        let throw = new_instruction(function, Kind::Void, instruction.operation);
        function.blocks[site.0].instructions.push(Instruction { location, ..throw });
    }
}
