//! Cutting a module down to what some of its symbols need, so that it can be compiled a part at a time.

use std::ffi::CString;
use std::ptr;

use rustc_hash::FxHashSet;

use crate::core::value::{Call, Function, GlobalValue};
use crate::llvm_sys::LLVMLinkage;
use crate::llvm_sys::comdat::LLVMSetComdat;
use crate::llvm_sys::core::*;
use crate::{Module, Value};

/// A stand-in's name is this and the address of the symbol that it stands for.
const STAND_IN: &str = "rllvm.at.";

/// The address that `name` stands for. LLVM adds a suffix when two symbols share an address.
pub(super) fn stand_in_address(name: &str) -> Option<usize> {
    name.strip_prefix(STAND_IN)?.split('.').next()?.parse().ok()
}

/// Assembly can name any symbol, and an alias or a label's address must stay with its function.
pub(super) fn is_divisible(module: &Module) -> bool {
    let mut assembly = 0;
    // SAFETY: the module is live.
    unsafe { LLVMGetModuleInlineAsm(module.raw(), &mut assembly) };
    let is_tied = |value: Value| {
        value.is(LLVMIsAIndirectBrInst) || value.cast().is_some_and(|call: Call| call.callee().is(LLVMIsAInlineAsm))
    };
    assembly == 0
        && !module.symbols().any(|symbol| symbol.is(LLVMIsAGlobalAlias) || symbol.is(LLVMIsAGlobalIFunc))
        && !module.functions().flat_map(Function::instructions).any(|instruction| is_tied(instruction.any()))
}

/// `root` and the symbols that it refers to, at any remove, short of those that are `known`.
pub(super) fn reachable<'m>(root: GlobalValue<'m>, known: impl Fn(GlobalValue) -> bool) -> Vec<GlobalValue<'m>> {
    let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![root.any()], Vec::new());
    while let Some(value) = pending.pop() {
        if !value.is(LLVMIsAConstant) || !seen.insert(value.raw()) || value.cast().is_some_and(&known) {
            continue;
        }
        found.extend(value.cast::<crate::core::value::class::GlobalValue>());
        pending.extend(value.operands());
        let body = value.cast().into_iter().flat_map(Function::instructions);
        pending.extend(body.flat_map(Value::operands));
    }
    found
}

/// Lets the optimiser remove `symbol` if nothing uses it.
pub(super) fn hide(symbol: GlobalValue) {
    // SAFETY: the value is a definition in a divisible module, so it is a function or a variable.
    unsafe {
        LLVMSetLinkage(symbol.raw(), LLVMLinkage::LLVMInternalLinkage);
        LLVMSetComdat(symbol.raw(), ptr::null_mut());
    }
}

/// Makes the module use the `symbol` that is loaded at `address`. The optimiser still sees a constant's value, and the
/// body behind a direct call.
pub(super) fn redirect(symbol: GlobalValue, address: usize) {
    let name = CString::new(format!("{STAND_IN}{address}")).expect("the name has no NUL");
    let (module, raw) = (symbol.module(), symbol.raw());
    let is_direct_call = |user: &Value| user.cast().is_some_and(|call: Call| call.callee().raw() == raw);
    let calls: Vec<_> = symbol.uses().iter().map(|used| used.user).filter(is_direct_call).collect();
    // SAFETY: the stand-in is a pointer of the symbol's own type, and a call's last operand is its callee.
    unsafe {
        let is_variable = symbol.is(LLVMIsAGlobalVariable);
        let contents =
            if is_variable { LLVMGlobalGetValueType(raw) } else { LLVMInt8TypeInContext(module.raw_context()) };
        let space = LLVMGetPointerAddressSpace(LLVMTypeOf(raw));
        let stand_in = LLVMAddGlobalInAddressSpace(module.raw(), contents, name.as_ptr(), space);
        if is_variable {
            LLVMSetAlignment(stand_in, LLVMGetAlignment(raw));
        }
        if is_variable && LLVMIsGlobalConstant(raw) != 0 {
            LLVMSetGlobalConstant(stand_in, 1);
            LLVMSetInitializer(stand_in, LLVMGetInitializer(raw));
            LLVMSetLinkage(stand_in, LLVMLinkage::LLVMAvailableExternallyLinkage);
        }
        LLVMReplaceAllUsesWith(raw, stand_in);
        if !is_variable {
            calls.iter().for_each(|call| LLVMSetOperand(call.raw(), call.operands().len() as u32 - 1, raw));
        }
    }
}
