//! Finds the calls that are written inside the arguments of other calls.

use rustc_hash::FxHashMap;

use crate::Value;
use crate::core::value::{Call, Function, Instruction, class};
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::rllvm_is_unoptimized;

/// The instructions looked at in one argument.
const LARGEST_EXPRESSION: usize = 24;

/// By outer call and argument position.
pub(super) type NestedCalls = FxHashMap<(LLVMValueRef, usize), Vec<LLVMValueRef>>;

pub(super) fn find(function: Function<'_>) -> NestedCalls {
    let mut nested = NestedCalls::default();
    // SAFETY: the value is a function.
    let is_unoptimized = unsafe { rllvm_is_unoptimized(function.raw()) };
    for call in function.instructions().filter_map(Value::cast::<class::Call>).filter(|call| call.arguments().len() > 1)
    {
        for (position, argument) in call.arguments().enumerate() {
            let inner = calls_in(argument, |inner| is_unoptimized || is_written_after(inner, call));
            if !inner.is_empty() {
                nested.insert((call.raw(), position), inner);
            }
        }
    }
    nested
}

/// Unoptimised code passes a variable through memory, so an operand is always part of the expression.
fn calls_in(argument: Value<'_>, is_inside: impl Fn(Instruction) -> bool) -> Vec<LLVMValueRef> {
    let mut parts: Vec<Instruction> = argument.cast().into_iter().filter(|part| is_inside(*part)).collect();
    let mut next = 0;
    while let Some(part) = parts.get(next).copied().filter(|_| next < LARGEST_EXPRESSION) {
        parts.extend(part.operands().filter_map(Value::cast).filter(|part| is_inside(*part)));
        next += 1;
    }
    parts.into_iter().filter_map(Value::cast::<class::Call>).map(Value::raw).collect()
}

/// In optimised code, an operand that starts after the call's own name lies between its parentheses.
fn is_written_after(inner: Instruction, call: Call) -> bool {
    let (Some(inner), Some(outer)) = (inner.location(), call.location()) else { return false };
    inner.file == outer.file && inner.line == outer.line && inner.column > outer.column
}
