//! Tests for the classes that have no alias of their own in [`crate::core::value`].

use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Error, Value};

/// One of the C API's `LLVMIsA...` functions.
pub(crate) type ClassTest = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;

impl<'m, K> Value<'m, K> {
    pub(crate) fn is(self, test: ClassTest) -> bool {
        // SAFETY: a class test accepts any live value.
        !unsafe { test(self.raw()) }.is_null()
    }

    /// The error for a value that is not `wanted`.
    pub(crate) fn mismatch(self, wanted: &str) -> Error {
        Error::argument(format!("Expected {wanted}, not a value of class {}.", self.leaf_class().name()))
    }
}
