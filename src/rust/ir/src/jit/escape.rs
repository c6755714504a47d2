//! Whether code may hand out the address of one of its functions or variables. R keeps such an address, as a finalizer
//! or behind an external pointer, without keeping the code, so that code must never be unloaded.

use super::reach::is_divisible;
use crate::core::uses::Use;
use crate::core::value::{Call, Function, GlobalVariable, class};
use crate::llvm_sys::core::*;
use crate::{Module, Value};

/// Functions that have finished with their pointer arguments when they return or jump.
const BORROWERS: [&str; 15] = [
    "REprintf",
    "Rf_error",
    "Rf_errorcall",
    "Rf_install",
    "Rf_mkChar",
    "Rf_mkCharCE",
    "Rf_mkNamed",
    "Rf_mkString",
    "Rf_warning",
    "Rprintf",
    "printf",
    "puts",
    "snprintf",
    "strcmp",
    "strlen",
];

/// The `table` of the module's symbols is for the engine alone.
pub(super) fn may_escape(module: &Module, table: GlobalVariable) -> bool {
    let mut initialisers = module.globals().filter(|global| global.raw() != table.raw()).flat_map(Value::operands);
    let lets_out_operand = |user: Value| {
        user.operands().enumerate().any(|(operand, value)| holds_address(value) && lets_out(Use { user, operand }))
    };
    !is_divisible(module)
        || initialisers.any(holds_address)
        || module.functions().flat_map(Function::instructions).map(Value::any).any(lets_out_operand)
}

fn holds_address(value: Value) -> bool {
    value.is(LLVMIsAGlobalValue) || value.is(LLVMIsAConstant) && value.operands().any(holds_address)
}

/// Whether an instruction may do more with an address than to read, write, compare or call through it.
fn lets_out(Use { user, operand }: Use) -> bool {
    if let Some(call) = user.cast::<class::Call>() {
        return operand + 1 != user.operands().len() && !only_borrows(call);
    }
    if user.is(LLVMIsAGetElementPtrInst) {
        return operand != 0 || user.uses().into_iter().any(lets_out);
    }
    !(user.is(LLVMIsALoadInst) || user.is(LLVMIsAICmpInst) || user.is(LLVMIsAStoreInst) && operand == 1)
}

fn only_borrows(call: Call) -> bool {
    call.callee().cast().filter(|callee: &Function| callee.is_declaration()).is_some_and(|callee| {
        let name = callee.name();
        name.starts_with("llvm.mem") || BORROWERS.contains(&&*name)
    })
}
