//! Whether code may hand out the address of one of its functions or variables. R keeps such an address, as a finalizer
//! or behind an external pointer, without keeping the code, so that code must never be unloaded.

use super::reach::is_divisible;
use crate::core::uses::Use;
use crate::core::value::{Call, Function, GlobalVariable, class};
use crate::llvm_sys::core::*;
use crate::{Module, Value};

/// Functions of the C library that have finished with their pointer arguments when they return.
const BORROWERS: [&str; 5] = ["printf", "puts", "snprintf", "strcmp", "strlen"];

/// The `table` of the module's symbols is for the engine alone. `borrowers` are the host's functions of that kind.
pub(super) fn may_escape(module: &Module, table: GlobalVariable, borrowers: &[&str]) -> bool {
    let mut initialisers = module.globals().filter(|global| global.raw() != table.raw()).flat_map(Value::operands);
    let lets_out_operand = |user: Value| {
        user.operands()
            .enumerate()
            .any(|(operand, value)| holds_address(value) && lets_out(Use { user, operand }, borrowers))
    };
    !is_divisible(module)
        || initialisers.any(holds_address)
        || module.functions().flat_map(Function::instructions).map(Value::any).any(lets_out_operand)
}

fn holds_address(value: Value) -> bool {
    value.is(LLVMIsAGlobalValue) || value.is(LLVMIsAConstant) && value.operands().any(holds_address)
}

/// Whether an instruction may do more with an address than to read, write, compare or call through it.
fn lets_out(Use { user, operand }: Use, borrowers: &[&str]) -> bool {
    if let Some(call) = user.cast::<class::Call>() {
        return operand + 1 != user.operands().len() && !only_borrows(call, borrowers);
    }
    if user.is(LLVMIsAGetElementPtrInst) {
        return operand != 0 || user.uses().into_iter().any(|used| lets_out(used, borrowers));
    }
    !(user.is(LLVMIsALoadInst) || user.is(LLVMIsAICmpInst) || user.is(LLVMIsAStoreInst) && operand == 1)
}

fn only_borrows(call: Call, borrowers: &[&str]) -> bool {
    call.callee().cast().filter(|callee: &Function| callee.is_declaration()).is_some_and(|callee| {
        let name = callee.name();
        name.starts_with("llvm.mem") || BORROWERS.contains(&&*name) || borrowers.contains(&&*name)
    })
}
