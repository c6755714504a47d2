//! References to values that outlive a call, and that know when their value is deleted.

use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::{WeakHandle, rllvm_has_weak, rllvm_weak_drop, rllvm_weak_get, rllvm_weak_init};

/// The address of a value's `llvm::WeakVH`.
pub type Handle = NonNull<c_void>;

/// LLVM writes to it behind our back.
type Storage = UnsafeCell<MaybeUninit<WeakHandle>>;

const CHUNK: usize = 1024;

/// One `WeakVH` for each value handed out. Its address is the value's identity: it is never moved
/// or reused, even when LLVM gives a deleted value's address to a new one.
#[derive(Default)]
pub(crate) struct HandleTable {
    /// No chunk grows past its first capacity.
    chunks: Vec<Vec<Storage>>,
    /// Covers the first `indexed` handles. It is filled late, because a walk that sees each value once never reads it.
    by_value: FxHashMap<LLVMValueRef, Handle>,
    indexed: usize,
}

impl HandleTable {
    /// # Safety
    /// `value` is live.
    pub unsafe fn handle(&mut self, value: LLVMValueRef) -> Handle {
        // SAFETY: the caller's promise.
        let known = if unsafe { rllvm_has_weak(value) } { self.find(value) } else { None };
        known.unwrap_or_else(|| self.track(value))
    }

    fn find(&mut self, value: LLVMValueRef) -> Option<Handle> {
        // SAFETY: the chunks hold only handles that `track` initialised.
        let value_of = |handle: Handle| unsafe { target(handle) };
        while let Some(storage) = self.chunks.get(self.indexed / CHUNK).and_then(|all| all.get(self.indexed % CHUNK)) {
            let handle = NonNull::from(storage).cast();
            self.by_value.insert(value_of(handle), handle);
            self.indexed += 1;
        }
        self.by_value.get(&value).copied().filter(|&handle| value_of(handle) == value)
    }

    fn track(&mut self, value: LLVMValueRef) -> Handle {
        if self.chunks.last().is_none_or(|chunk| chunk.len() == CHUNK) {
            self.chunks.push(Vec::with_capacity(CHUNK));
        }
        let chunk = self.chunks.last_mut().expect("a chunk has room");
        chunk.push(UnsafeCell::new(MaybeUninit::uninit()));
        let handle = NonNull::from(&chunk[chunk.len() - 1]).cast::<c_void>();
        // SAFETY: the storage is unused, never moves, and is for a live value.
        unsafe { rllvm_weak_init(handle.as_ptr().cast(), value) };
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

/// The value that `handle` stands for, or null once it has been deleted.
///
/// # Safety
/// `handle` came from a table that is still live.
pub(super) unsafe fn target(handle: Handle) -> LLVMValueRef {
    // SAFETY: the caller's promise.
    unsafe { rllvm_weak_get(handle.as_ptr().cast()) }
}
