//! The R types that `.C` and `.Fortran` pass.

use super::entry::Entry;
use crate::package::Interface;
use crate::program::{Declared, FunctionId, INSERT_FIELD, Kind, Location, Operand, Operation, Program};
use crate::types::{ANY, C_MEMORY, DOUBLE, INTEGER, LOGICAL, RAW, STRING, TypeSet};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

pub(super) const NUMBERS: TypeSet = TypeSet::of(&[LOGICAL, INTEGER, DOUBLE]);

/// The code by which a registration table asks for single precision.
const SINGLE: i64 = 302;

/// The types whose data is laid out as a registration table says.
pub(crate) fn registered_types(code: i64) -> Option<TypeSet> {
    match code {
        SINGLE => Some(TypeSet::of(&[DOUBLE])),
        LOGICAL | INTEGER => Some(TypeSet::of(&[LOGICAL, INTEGER])),
        1..C_MEMORY if code != ANY => Some(TypeSet::of(&[code])),
        _ => None,
    }
}

/// The one type that R lets through to a registered routine, and the table that says so.
pub(crate) fn checked_type(entry: &Entry, position: usize) -> Option<(TypeSet, Location)> {
    let registration = entry.registration.as_ref().filter(|registration| registration.arity.is_some())?;
    let code = *registration.types.as_ref()?.get(position)?;
    let types = registered_types(code)?;
    Some((if code == SINGLE { types } else { TypeSet::of(&[code]) }, registration.location))
}

/// The types that `.C` passes as a given C type.
pub(crate) fn passed_as(declared: &Declared) -> Option<TypeSet> {
    let names: &[&str] = match (declared.base.as_str(), declared.pointers) {
        ("double" | "float", 1) => &["double"],
        ("int" | "unsigned int", 1) => &["integer", "logical"],
        ("unsigned char" | "char" | "signed char", 1) => &["raw"],
        ("logical", 1) => &["logical"],
        ("character", 1) => &["character", "raw"],
        ("char", 2) => &["character"],
        ("Rcomplex" | "complex", 1) => &["complex"],
        ("SEXPREC", 2) => &["list"],
        _ => return None,
    };
    names.iter().filter_map(|name| TypeSet::named(name)).reduce(|all, one| all | one)
}

/// Where a routine, or a function to which it passes the pointer, takes a vector of one of `types` for something else.
pub(crate) fn first_misreading(program: &Program, entry: &Entry, position: usize, types: TypeSet) -> Option<Location> {
    let text = if entry.interface == Interface::Fortran { Kind::Integer(8) } else { Kind::Pointer };
    let suits = |kind: Kind| {
        types.codes().any(|code| match code {
            LOGICAL | INTEGER => kind == Kind::Integer(32),
            STRING => kind == text,
            // Raw vectors are the way to pass any other C type.
            RAW => true,
            _ => kind == Kind::Float,
        })
    };
    let mut waiting: VecDeque<(FunctionId, usize)> = [(entry.function, position)].into();
    let mut seen = FxHashSet::default();
    while let Some((id, position)) = waiting.pop_front() {
        let function = &program.functions[id];
        let Some(parameter) = function.parameters.get(position).filter(|_| seen.insert((id, position))) else {
            continue;
        };
        // Fortran gives the type `real` to a dummy argument that is only passed on, and never declared.
        let declared = parameter.declared.as_ref().filter(|declared| declared.base != "float").and_then(passed_as);
        let is_misdeclared = declared.is_some_and(|declared| declared.within(NUMBERS) && types.within(NUMBERS))
            && !suits(if declared == Some(TypeSet::of(&[DOUBLE])) { Kind::Float } else { Kind::Integer(32) });
        let mut derived: FxHashSet<u32> = [position as u32].into_iter().collect();
        let is_in = |derived: &FxHashSet<u32>, at: &Operand| at.register().is_some_and(|at| derived.contains(&at));
        for block in &function.blocks {
            for phi in &block.phis {
                if phi.incoming.iter().any(|edge| is_in(&derived, &edge.1)) {
                    derived.insert(phi.result);
                }
            }
            for one in &block.instructions {
                match &one.operation {
                    Operation::Offset { base, .. } | Operation::Copy(base) if is_in(&derived, base) => {
                        derived.insert(one.result);
                    }
                    Operation::Load { address, .. } if is_in(&derived, address) && !suits(one.kind) => {
                        return Some(one.location);
                    }
                    Operation::Store { address, kind, .. } if is_in(&derived, address) && !suits(*kind) => {
                        return Some(one.location);
                    }
                    // It is out of sight from here, as in the descriptor of a Fortran array.
                    Operation::Store { value, .. } if is_misdeclared && is_in(&derived, value) => {
                        return Some(one.location);
                    }
                    Operation::Pure { tag: INSERT_FIELD, operands }
                        if is_misdeclared && operands.iter().any(|at| is_in(&derived, at)) =>
                    {
                        return Some(one.location);
                    }
                    Operation::Call(call) => {
                        for at in (0..call.arguments.len()).filter(|at| is_in(&derived, &call.arguments[*at].value)) {
                            match call.callee.function().filter(|callee| program.functions[*callee].is_defined()) {
                                Some(callee) => waiting.push_back((callee, at)),
                                None if is_misdeclared => return Some(one.location),
                                None => {}
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
    }
    None
}
