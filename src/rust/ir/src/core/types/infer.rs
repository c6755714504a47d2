//! What an opaque pointer points to: debug information if it says, otherwise the pointer's uses.

use crate::llvm_sys::core::*;
use rustc_hash::FxHashSet;

use super::{Basic, Sexp, Shape, Type};
use crate::core::debug_info::{MAX_CHAIN, SourceSignature, dwarf};
use crate::core::value::{Argument, Class, Function, Value, class};

/// The type of `parameter`, with its pointee where there is evidence for one.
pub fn infer_parameter_type(parameter: Argument) -> Type {
    let own = parameter.declared_type();
    if !own.is_pointer() {
        return own;
    }
    let (function, slot) = parameter.slot();
    declared(function, slot as usize)
        .or_else(|| accessed_as(parameter.any()).map(|pointee| own.pointing_to(pointee)))
        .unwrap_or(own)
}

pub fn infer_return_type(function: Function) -> Type {
    let own = function.function_type().expect("a function has a signature").parts()[0];
    own.is_pointer().then(|| declared(function, 0)).flatten().unwrap_or(own)
}

/// The pointer type that the source gave to the result (slot 0) or to a parameter.
fn declared(function: Function, slot: usize) -> Option<Type> {
    let signature = SourceSignature::of(function)?;
    // The optimiser rewrites the parameters of a function that no other file can call.
    let is_rewritten = signature.is_optimized && function.is_local();
    if is_rewritten || !signature.lines_up || signature.has_struct_by_value() {
        return None;
    }
    let mut node = signature.get(slot)??.unqualified()?;
    let mut indirections = 0;
    while dwarf::POINTERS.contains(&node.fields.tag) && indirections < MAX_CHAIN {
        node = node.base_type()?.unqualified()?;
        indirections += 1;
    }
    let innermost = match (&*node.name()?, node.fields.encoding, node.fields.bits) {
        ("SEXPREC", ..) if node.is_record() => Type::sexp(Sexp::Any),
        ("char", ..) => Type::string(),
        (_, dwarf::FLOAT, 32) => Type::pointer(Some(Type::basic(Basic::Float)), 0).ok()?,
        (_, dwarf::FLOAT, 64) => Type::pointer(Some(Type::basic(Basic::Double)), 0).ok()?,
        (_, encoding, bits) if dwarf::INTEGERS.contains(&encoding) => {
            Type::pointer(Some(Type::integer(bits).ok()?), 0).ok()?
        }
        _ => return None,
    };
    (0..indirections.checked_sub(1)?).try_fold(innermost, |pointee, _| Type::pointer(Some(pointee), 0).ok())
}

/// The one type through which `pointer` is read, written and indexed, here and in the functions
/// that it is passed to. `None` if there is no access, or if two disagree.
pub(crate) fn accessed_as(pointer: Value) -> Option<Type> {
    let (mut accessed, mut stepped) = (FxHashSet::default(), FxHashSet::default());
    let mut seen = FxHashSet::default();
    let mut pending = vec![pointer];
    while let Some(alias) = pending.pop() {
        if !seen.insert(alias.raw()) {
            continue;
        }
        for user in users(alias) {
            let operands: Vec<Value> = user.operands().collect();
            if user.is(LLVMIsALoadInst) {
                accessed.insert(user.stored_type());
            } else if user.is(LLVMIsAStoreInst) && operands[1] == alias {
                accessed.insert(operands[0].stored_type());
            } else if user.is(LLVMIsAStoreInst) {
                pending.extend(reloads(operands[1]));
            } else if user.is(LLVMIsAPHINode) || user.is(LLVMIsASelectInst) {
                pending.push(user);
            } else if let Ok(step) = user.source_element_type() {
                // The optimiser rewrites offsets in bytes, so such a step says nothing of the type.
                if step != Type::int(8) {
                    stepped.insert(step);
                }
                if operands.len() == 2 {
                    pending.push(user);
                }
            } else if let Some(callee) =
                operands.last().and_then(|last| last.cast::<class::Function>()).filter(|_| class::Call::includes(user))
            {
                let passed = callee.parameters().zip(&operands[..operands.len() - 1]);
                pending
                    .extend(passed.filter(|(_, argument)| **argument == alias).map(|(parameter, _)| parameter.any()));
            }
        }
    }
    // A struct's first field is read through the struct's own address, and vectorised loops read
    // several elements at once.
    let scalar = |ty: Type| {
        if matches!(ty.shape(), Shape::Vector { .. }) { ty.parts()[0] } else { ty }
    };
    let records: Vec<Type> = stepped.iter().copied().filter(|ty| matches!(ty.shape(), Shape::Struct { .. })).collect();
    let evidence: FxHashSet<Type> =
        if records.is_empty() { accessed.union(&stepped).copied().map(scalar).collect() } else { stepped };
    evidence.iter().next().copied().filter(|_| evidence.len() == 1)
}

/// The loads of a local variable, as unoptimised code keeps one for each parameter.
fn reloads(slot: Value) -> Vec<Value> {
    if slot.is(LLVMIsAAllocaInst) { users(slot).filter(|user| user.is(LLVMIsALoadInst)).collect() } else { vec![] }
}

fn users(value: Value) -> impl Iterator<Item = Value> {
    value.uses().into_iter().map(|used| used.user)
}
