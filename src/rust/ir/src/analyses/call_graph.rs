//! Which functions of a module call which, as numbered nodes and edges.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::core::value::{Call, Function, class};
use crate::llvm_sys::core::LLVMGetIntrinsicID;
use crate::sys::rllvm_behind_aliases;
use crate::{Module, Value};

/// Intrinsics are left out.
pub struct CallGraph<'m> {
    pub functions: Vec<Function<'m>>,
    /// For each function, how many calls it makes through pointers.
    pub indirect: Vec<i32>,
    /// The number of calls, by caller and callee.
    pub calls: BTreeMap<(usize, usize), i32>,
}

impl<'m> CallGraph<'m> {
    pub fn of(module: &'m Module) -> Self {
        // SAFETY: the value is a function.
        let is_ordinary = |function: &Function| unsafe { LLVMGetIntrinsicID(function.raw()) } == 0;
        let functions: Vec<_> = module.functions().filter(is_ordinary).collect();
        let numbers: FxHashMap<_, _> = functions.iter().map(|function| function.raw()).zip(0..).collect();
        let (mut indirect, mut calls) = (vec![0; functions.len()], BTreeMap::new());
        for (caller, function) in functions.iter().enumerate() {
            for call in function.instructions().filter_map(Value::cast) {
                // SAFETY: what a live value stands for is live, and in the same module.
                let callee: Value = unsafe { Value::from_raw(module, rllvm_behind_aliases(Call::callee(call).raw())) };
                match callee.cast().map(|callee: Function| numbers.get(&callee.raw())) {
                    Some(Some(&callee)) => *calls.entry((caller, callee)).or_default() += 1,
                    None if callee.cast::<class::InlineAsm>().is_none() => indirect[caller] += 1,
                    _ => {}
                }
            }
        }
        Self { functions, indirect, calls }
    }
}
