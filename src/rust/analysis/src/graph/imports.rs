//! Where a package's own code names symbols that another library defines.

use super::definitions::Definitions;
use crate::program::{Function, FunctionId, Instruction, Location, Operand, Operation, Program};
use std::cell::LazyCell;

#[derive(Debug)]
pub struct Import<T> {
    pub symbol: T,
    /// `None` in the first value of a global.
    pub user: Option<FunctionId>,
    pub location: Location,
}

/// The uses of the symbols that `choose` knows, but for those that an optimising compiler would drop.
pub fn imports<T: Copy>(program: &Program, choose: impl Fn(&str) -> Option<T>) -> Vec<Import<T>> {
    let functions: Vec<_> =
        program.functions.iter().map(|one| choose(&one.name).filter(|_| !one.is_defined())).collect();
    let globals: Vec<_> =
        program.globals.iter().map(|one| choose(&one.name).filter(|_| one.contents.is_none())).collect();
    let chosen = |operand| match operand {
        Operand::Function(id) => functions[id],
        Operand::Global(id, _) => globals[id],
        _ => None,
    };
    let named_by = |instruction: &Instruction| {
        let mut named = Vec::new();
        instruction.for_each_operand(|operand| named.extend(chosen(operand)));
        named
    };
    let is_fixed = LazyCell::new(|| fixed_globals(program));
    let switch = |_, operation: Option<&Operation>| {
        let Operation::Load { address: Operand::Global(id, offset), size, volatile: false } = *operation? else {
            return None;
        };
        match program.globals[id].contents.as_ref().filter(|_| is_fixed[id])?.cell(offset, size)? {
            Operand::Integer(value) => Some(value),
            _ => None,
        }
    };

    let mut found = Vec::new();
    for id in program.own_functions() {
        let function = &program.functions[id];
        if function.instructions().all(|one| named_by(one).is_empty()) {
            continue;
        }
        for one in Definitions::new(function).reachable(&switch) {
            let location = if one.location.line > 0 { one.location } else { function.location };
            found.extend(named_by(one).into_iter().map(|symbol| Import { symbol, user: Some(id), location }));
        }
    }
    for global in program.globals.iter().filter(|global| global.location.line > 0) {
        let symbols = global.contents.iter().flat_map(|contents| &contents.cells).filter_map(|cell| chosen(cell.2));
        found.extend(symbols.map(|symbol| Import { symbol, user: None, location: global.location }));
    }
    found
}

/// Whether each global plainly keeps its first value, as a `static int debug = 0` may.
fn fixed_globals(program: &Program) -> Vec<bool> {
    let mut is_fixed: Vec<bool> = program.globals.iter().map(|one| !one.external && !one.is_in_constant).collect();
    let mut lend = |operand| {
        if let Operand::Global(id, _) = operand {
            is_fixed[id] = false;
        }
    };
    let others = program.functions.iter().flat_map(Function::instructions);
    others
        .filter(|one| !matches!(one.operation, Operation::Load { .. }))
        .for_each(|one| one.for_each_operand(&mut lend));
    for block in program.functions.iter().flat_map(|function| &function.blocks) {
        let merged = block.phis.iter().flat_map(|phi| &phi.incoming).map(|edge| edge.1);
        merged.chain(block.terminator.operand()).for_each(&mut lend);
    }
    is_fixed
}
