//! Spells out the copy that a `byval` parameter implies, so that a write to it does not seem to reach the caller.

use crate::core::value::Function;
use crate::llvm_sys::core::*;
use crate::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};
use crate::{Module, Value};

pub(super) fn copy_parameters(module: &Module, function: Function<'_>) {
    // SAFETY: the builder is used only here, on a verified body. A `byval` parameter points to a value of the
    // attribute's type, which is sized, and a body has a first instruction.
    unsafe {
        let context = LLVMGetModuleContext(module.raw());
        let builder = LLVMCreateBuilderInContext(context);
        let by_value = LLVMGetEnumAttributeKindForName(c"byval".as_ptr(), "byval".len());
        for (position, parameter) in (1..).zip(function.parameters().map(Value::raw)) {
            let attribute = LLVMGetEnumAttributeAtIndex(function.raw(), position, by_value);
            if attribute.is_null() {
                continue;
            }
            let of = LLVMGetTypeAttributeValue(attribute);
            let size = LLVMABISizeOfType(LLVMGetModuleDataLayout(module.raw()), of);
            LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function.raw())));
            LLVMSetCurrentDebugLocation2(builder, std::ptr::null_mut());
            let own = LLVMBuildAlloca(builder, of, c"".as_ptr());
            let address = LLVMBuildPointerCast(builder, own, LLVMTypeOf(parameter), c"".as_ptr());
            LLVMReplaceAllUsesWith(parameter, address);
            LLVMBuildMemCpy(builder, own, 1, parameter, 1, LLVMConstInt(LLVMInt64TypeInContext(context), size, 0));
        }
        LLVMDisposeBuilder(builder);
    }
}
