//! References to values that outlive a call, and that know when their value is deleted.

use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Module, Value};

unsafe extern "C" {
    fn rllvm_has_weak(value: LLVMValueRef) -> bool;
    fn rllvm_weak_init(storage: *mut c_void, value: LLVMValueRef);
    fn rllvm_weak_get(handle: *const c_void) -> LLVMValueRef;
    fn rllvm_weak_drop(handle: *mut c_void);
}

/// The storage of an `llvm::WeakVH`, which LLVM writes to behind our back.
type WeakVh = UnsafeCell<MaybeUninit<[*mut c_void; 3]>>;

const CHUNK: usize = 1024;

/// One `WeakVH` for each value handed out. Its address is the value's identity: it is never moved
/// or reused, even when LLVM gives a deleted value's address to a new one.
#[derive(Default)]
pub(crate) struct HandleTable {
    /// No chunk grows past its first capacity.
    chunks: Vec<Vec<WeakVh>>,
    /// Covers the first `indexed` handles. It is filled late, because a walk that sees each value once never reads it.
    by_value: FxHashMap<LLVMValueRef, NonNull<c_void>>,
    indexed: usize,
}

impl HandleTable {
    fn handle(&mut self, value: Value) -> NonNull<c_void> {
        // SAFETY: the value is live.
        let known = if unsafe { rllvm_has_weak(value.raw()) } { self.find(value.raw()) } else { None };
        known.unwrap_or_else(|| self.track(value))
    }

    fn find(&mut self, value: LLVMValueRef) -> Option<NonNull<c_void>> {
        // SAFETY: the chunks hold only handles that `track` initialised.
        let target = |handle: NonNull<c_void>| unsafe { rllvm_weak_get(handle.as_ptr()) };
        while let Some(storage) = self.chunks.get(self.indexed / CHUNK).and_then(|all| all.get(self.indexed % CHUNK)) {
            let handle = NonNull::from(storage).cast();
            self.by_value.insert(target(handle), handle);
            self.indexed += 1;
        }
        self.by_value.get(&value).copied().filter(|&handle| target(handle) == value)
    }

    fn track(&mut self, value: Value) -> NonNull<c_void> {
        if self.chunks.last().is_none_or(|chunk| chunk.len() == CHUNK) {
            self.chunks.push(Vec::with_capacity(CHUNK));
        }
        let chunk = self.chunks.last_mut().expect("a chunk has room");
        chunk.push(UnsafeCell::new(MaybeUninit::uninit()));
        let handle = NonNull::from(&chunk[chunk.len() - 1]).cast::<c_void>();
        // SAFETY: the storage is unused, fits a WeakVH (the shim asserts it) and never moves.
        unsafe { rllvm_weak_init(handle.as_ptr(), value.raw()) };
        handle
    }
}

impl Drop for HandleTable {
    fn drop(&mut self) {
        for handle in self.chunks.iter().flatten() {
            // SAFETY: every element was initialised, and `Module` drops its table before its context.
            unsafe { rllvm_weak_drop(handle.get().cast()) };
        }
    }
}

impl<K> Value<'_, K> {
    /// An address that stands for this value for as long as its module lives.
    pub fn handle(self) -> NonNull<c_void> {
        self.module().handles.borrow_mut().handle(self.any())
    }
}

impl Module {
    /// The value behind a handle, unless it has been deleted.
    ///
    /// # Safety
    /// `handle` came from [`Value::handle`] on a value of this module.
    pub unsafe fn resolve(&self, handle: NonNull<c_void>) -> Option<Value<'_>> {
        // SAFETY: the handle lives as long as `self`, and LLVM nulls it when the value goes.
        unsafe { Value::from_nullable(self, rllvm_weak_get(handle.as_ptr())) }
    }
}
