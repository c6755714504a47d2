//! A live LLVM value, whose class is part of its Rust type.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use crate::Module;
use crate::core::weak_handles::{self, Handle};
use crate::ffi::{borrow_text, take_message};
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::rllvm_value_class;

/// One of LLVM's subclasses of `Value`.
pub trait Class {
    /// LLVM's name for it, which is also the R class.
    const NAME: &'static str;
    fn includes(value: Value) -> bool;
}

/// A value of class `K` in a module's context. It must not be kept across an edit, which may
/// delete it: keep its [`Value::handle`] instead.
pub struct Value<'m, K = class::Any> {
    raw: LLVMValueRef,
    module: &'m Module,
    class: PhantomData<K>,
}

macro_rules! classes {
    ($($alias:ident = $name:literal, $test:ident;)*) => {
        /// The markers behind [`Function`], [`Block`] and the other aliases of [`Value`].
        pub mod class {
            pub enum Any {}
            $(pub enum $alias {})*
        }
        $(
            pub type $alias<'m> = Value<'m, class::$alias>;

            impl Class for class::$alias {
                const NAME: &'static str = $name;
                fn includes(value: Value) -> bool {
                    // SAFETY: the test accepts any live value.
                    !unsafe { $test(value.raw) }.is_null()
                }
            }
        )*
    };
}

classes! {
    Alloca = "AllocaInst", LLVMIsAAllocaInst;
    Argument = "Argument", LLVMIsAArgument;
    Block = "BasicBlock", LLVMIsABasicBlock;
    Branch = "BranchInst", LLVMIsABranchInst;
    Call = "CallBase", is_a_call;
    Compare = "CmpInst", LLVMIsACmpInst;
    Constant = "Constant", LLVMIsAConstant;
    Function = "Function", LLVMIsAFunction;
    GlobalValue = "GlobalValue", LLVMIsAGlobalValue;
    GlobalVariable = "GlobalVariable", LLVMIsAGlobalVariable;
    Instruction = "Instruction", LLVMIsAInstruction;
    InlineAsm = "InlineAsm", LLVMIsAInlineAsm;
    Invoke = "InvokeInst", LLVMIsAInvokeInst;
    Phi = "PHINode", LLVMIsAPHINode;
    Select = "SelectInst", LLVMIsASelectInst;
    Switch = "SwitchInst", LLVMIsASwitchInst;
    User = "User", LLVMIsAUser;
}

/// The C API has no test for `CallBase`.
unsafe fn is_a_call(value: LLVMValueRef) -> LLVMValueRef {
    [LLVMIsACallInst, LLVMIsAInvokeInst, LLVMIsACallBrInst]
        .into_iter()
        // SAFETY: the caller passes a live value.
        .map(|test| unsafe { test(value) })
        .find(|found| !found.is_null())
        .unwrap_or(std::ptr::null_mut())
}

impl Class for class::Any {
    const NAME: &'static str = "Value";
    fn includes(_: Value) -> bool {
        true
    }
}

/// The most derived class of a value. It is cheap to hash, for use as the key of a cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LeafClass(*const c_char);

impl LeafClass {
    pub fn name(self) -> &'static str {
        // SAFETY: the shim returns string literals.
        unsafe { CStr::from_ptr(self.0) }.to_str().expect("class names are ASCII")
    }
}

impl<'m, K> Value<'m, K> {
    /// # Safety
    /// `raw` is a live value of class `K` in `module`'s context.
    pub unsafe fn from_raw(module: &'m Module, raw: LLVMValueRef) -> Self {
        Self { raw, module, class: PhantomData }
    }

    /// # Safety
    /// `raw` is null, or as for [`Value::from_raw`].
    pub unsafe fn from_nullable(module: &'m Module, raw: LLVMValueRef) -> Option<Self> {
        // SAFETY: the caller's promise.
        (!raw.is_null()).then(|| unsafe { Self::from_raw(module, raw) })
    }

    pub fn raw(self) -> LLVMValueRef {
        self.raw
    }

    pub fn module(self) -> &'m Module {
        self.module
    }

    /// An address that stands for this value for as long as its module lives.
    pub fn handle(self) -> Handle {
        // SAFETY: the value is live.
        unsafe { self.module.handles.borrow_mut().handle(self.raw) }
    }

    /// Forgets the class.
    pub fn any(self) -> Value<'m> {
        Value { raw: self.raw, module: self.module, class: PhantomData }
    }

    /// The same value as another class, if it is one: `let call: Call = value.cast()?`.
    pub fn cast<T: Class>(self) -> Option<Value<'m, T>> {
        let Self { raw, module, .. } = self;
        T::includes(self.any()).then_some(Value { raw, module, class: PhantomData })
    }

    pub fn leaf_class(self) -> LeafClass {
        // SAFETY: the value is live.
        LeafClass(unsafe { rllvm_value_class(self.raw) })
    }

    /// The name without its `%` or `@`. Empty for an unnamed value.
    pub fn name(self) -> Cow<'m, str> {
        // SAFETY: the value owns its name.
        unsafe { borrow_text(|length| LLVMGetValueName2(self.raw, length)) }
    }

    /// The value as textual IR.
    pub fn text(self) -> String {
        // LLVM's printer can look for an instruction's module without checking that it has one.
        if self.cast().is_some_and(|instruction: Instruction| instruction.block().is_none()) {
            return format!("  ; a removed {}", self.leaf_class().name());
        }
        // SAFETY: the value is live, and the string is ours to free.
        unsafe { take_message(LLVMPrintValueToString(self.raw)) }
    }
}

impl Module {
    /// The value behind a handle, unless it has been deleted.
    ///
    /// # Safety
    /// `handle` came from [`Value::handle`] on a value of this module.
    pub unsafe fn resolve(&self, handle: Handle) -> Option<Value<'_>> {
        // SAFETY: the handle lives as long as `self`, and LLVM nulls it when the value goes.
        unsafe { Value::from_nullable(self, weak_handles::target(handle)) }
    }
}

impl<K> Clone for Value<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Value<'_, K> {}

impl<K, T> PartialEq<Value<'_, T>> for Value<'_, K> {
    fn eq(&self, other: &Value<T>) -> bool {
        self.raw == other.raw
    }
}

impl<K> Eq for Value<'_, K> {}

impl<K> std::hash::Hash for Value<'_, K> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.raw.hash(state);
    }
}
