//! Where a value is used.

use rustc_hash::FxHashSet;

use crate::Value;
use crate::core::value::{Function, class};
use crate::ffi::follow;
use crate::llvm_sys::core::*;
use crate::sys::rllvm_operand_number;

#[derive(Clone, Copy)]
pub struct Use<'m> {
    pub user: Value<'m>,
    /// Which of the user's operands, from 0.
    pub operand: usize,
}

impl<'m, K> Value<'m, K> {
    /// The uses in this module. LLVM lists the latest first.
    pub fn uses(self) -> Vec<Use<'m>> {
        if self.is_shared_constant() {
            return search_uses(self.any());
        }
        // SAFETY: the pair walks this value's uses, each of which has a user.
        unsafe {
            let describe = |used| Use {
                user: Value::from_raw(self.module(), LLVMGetUser(used)),
                operand: rllvm_operand_number(used) as usize,
            };
            follow(LLVMGetFirstUse(self.raw()), LLVMGetNextUse).map(describe).collect()
        }
    }

    /// Such a constant belongs to the context, and since LLVM 21 may keep no list of its uses.
    fn is_shared_constant(self) -> bool {
        self.cast::<class::Constant>().is_some() && self.cast::<class::GlobalValue>().is_none()
    }
}

fn search_uses(value: Value) -> Vec<Use> {
    let module = value.module();
    let instructions = module.functions().flat_map(Function::instructions).map(Value::any);
    let mut pending: Vec<_> = module.symbols().map(Value::any).chain(instructions).collect();
    let mut seen = FxHashSet::default();
    let mut uses = Vec::new();
    while let Some(user) = pending.pop() {
        for (operand, used) in user.operands().enumerate() {
            if used == value {
                uses.push(Use { user, operand });
            } else if used.is_shared_constant() && seen.insert(used.raw()) {
                pending.push(used);
            }
        }
    }
    uses
}
