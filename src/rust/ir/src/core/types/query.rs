//! The types of values.

use std::ffi::c_void;

use super::Type;
use crate::core::value::{Class, class};
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMTypeRef;
use crate::sys::{rllvm_gep_result_element_type, rllvm_has_fixed_size, rllvm_struct_types};
use crate::{Module, Result, Value};

extern "C" fn collect(types: *mut c_void, found: LLVMTypeRef) {
    // SAFETY: this is the pointer that `struct_types` passed, and the type is live.
    unsafe { (*types.cast::<Vec<Type>>()).push(Type::describe(found)) }
}

impl Module {
    /// The named structs that the module uses.
    pub fn struct_types(&self) -> Vec<Type> {
        let mut types = Vec::<Type>::new();
        // SAFETY: the module is live, and `collect` gets the vector that it expects.
        unsafe { rllvm_struct_types(self.raw(), (&raw mut types).cast(), Some(collect)) };
        types
    }
}

impl<K> Value<'_, K> {
    /// The type as LLVM has it, in which every pointer is opaque.
    pub fn stored_type(self) -> Type {
        // SAFETY: a live value has a live type.
        unsafe { Type::describe(LLVMTypeOf(self.raw())) }
    }

    /// The type that the value was built with, or else the one that the IR implies.
    pub fn declared_type(self) -> Type {
        let implied = self.implied_type();
        let noted = match self.cast::<class::Argument>().map(|parameter| parameter.slot()) {
            Some((function, slot)) => {
                function.function_type().ok().and_then(|ty| ty.parts().get(slot as usize).copied())
            }
            None => self.stored_declaration(),
        };
        // A pass may have changed the value since the note was made.
        noted.filter(|ty| ty.agrees_with(implied) && ty.parts().len() >= implied.parts().len()).unwrap_or(implied)
    }

    /// The type, in which the address of a local, a global or an element says what it points to.
    fn implied_type(self) -> Type {
        // SAFETY: the value is live, and each accessor follows the test for its class.
        unsafe {
            let pointee = if self.is(LLVMIsAAllocaInst) {
                LLVMGetAllocatedType(self.raw())
            } else if self.is(LLVMIsAGlobalValue) {
                LLVMGlobalGetValueType(self.raw())
            } else {
                rllvm_gep_result_element_type(self.raw())
            };
            let stored = self.stored_type();
            if pointee.is_null() { stored } else { stored.pointing_to(Type::describe(pointee)) }
        }
    }

    /// The type that a `getelementptr` steps over.
    pub fn source_element_type(self) -> Result<Type> {
        // SAFETY: the value is live, and only a `getelementptr` has a result element type.
        unsafe {
            if rllvm_gep_result_element_type(self.raw()).is_null() {
                return Err(self.mismatch("a GetElementPtrInst"));
            }
            Ok(Type::describe(LLVMGetGEPSourceElementType(self.raw())))
        }
    }

    /// The signature of a function, or the one that a call uses.
    pub fn function_type(self) -> Result<Type> {
        if class::Call::includes(self.any()) {
            // SAFETY: the value is a call.
            Ok(unsafe { Type::describe(LLVMGetCalledFunctionType(self.raw())) })
        } else if self.is(LLVMIsAFunction) {
            self.declared_type().element()
        } else {
            Err(self.mismatch("a Function or a call"))
        }
    }
}

/// Whether a data layout can give `raw` a number of bytes. LLVM exits if it is asked about any other type.
///
/// # Safety
/// `raw` is a live type.
pub(crate) unsafe fn has_fixed_size(raw: LLVMTypeRef) -> bool {
    // SAFETY: the caller's promise.
    unsafe { rllvm_has_fixed_size(raw) }
}
