//! A module's named contents: variables, aliases and functions.

use crate::core::value::{Class, Function, GlobalValue, GlobalVariable};
use crate::ffi::follow;
use crate::llvm_sys::LLVMLinkage;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::rllvm_named_value;
use crate::{Module, Value};

impl Module {
    /// Definitions and declarations.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        // SAFETY: the pair walks this module's functions.
        unsafe { self.values(LLVMGetFirstFunction(self.raw()), LLVMGetNextFunction) }
    }

    pub fn globals(&self) -> impl Iterator<Item = GlobalVariable<'_>> {
        // SAFETY: the pair walks this module's variables.
        unsafe { self.values(LLVMGetFirstGlobal(self.raw()), LLVMGetNextGlobal) }
    }

    /// # Safety
    /// `first` and `next` walk values of class `K` in this module.
    pub(crate) unsafe fn values<K: Class>(
        &self,
        first: LLVMValueRef,
        next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
    ) -> impl Iterator<Item = Value<'_, K>> {
        // SAFETY: the caller's promise.
        unsafe { follow(first, next).map(|raw| Value::from_raw(self, raw)) }
    }

    /// Variables, aliases and indirect functions, then functions.
    pub fn symbols(&self) -> impl Iterator<Item = GlobalValue<'_>> {
        let raw = self.raw();
        // SAFETY: each pair walks one of this module's lists of global values.
        unsafe {
            self.values(LLVMGetFirstGlobal(raw), LLVMGetNextGlobal)
                .chain(self.values(LLVMGetFirstGlobalAlias(raw), LLVMGetNextGlobalAlias))
                .chain(self.values(LLVMGetFirstGlobalIFunc(raw), LLVMGetNextGlobalIFunc))
                .chain(self.values(LLVMGetFirstFunction(raw), LLVMGetNextFunction))
        }
    }

    pub fn symbol(&self, name: &str) -> Option<GlobalValue<'_>> {
        // SAFETY: the shim reads within `name`, and returns null or a global value of this module.
        let exact =
            unsafe { Value::from_nullable(self, rllvm_named_value(self.raw(), name.as_ptr().cast(), name.len())) };
        // A name that is not UTF-8 is spelt with escapes, which LLVM's table does not hold.
        exact.or_else(|| name.contains('\\').then(|| self.symbols().find(|symbol| symbol.name() == name))?)
    }
}

impl<K> Value<'_, K> {
    /// Whether this is a symbol that the compiler made up, such as a string literal.
    pub fn is_private(self) -> bool {
        self.has_linkage(LLVMLinkage::LLVMPrivateLinkage)
    }

    /// Whether this is a symbol that other modules cannot refer to, such as a `static` one in C.
    pub fn is_local(self) -> bool {
        self.is_private() || self.has_linkage(LLVMLinkage::LLVMInternalLinkage)
    }

    fn has_linkage(self, wanted: LLVMLinkage) -> bool {
        // SAFETY: only a global value is asked.
        self.cast().is_some_and(|symbol: GlobalValue| unsafe { LLVMGetLinkage(symbol.raw()) } == wanted)
    }
}
