//! References to values that outlive a call, and that know when their value is deleted.

use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Module, Value};

unsafe extern "C" {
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
    by_value: FxHashMap<LLVMValueRef, NonNull<c_void>>,
}

impl HandleTable {
    fn handle(&mut self, value: Value) -> NonNull<c_void> {
        let raw = value.raw();
        let chunks = &mut self.chunks;
        let known = self.by_value.entry(raw).or_insert_with(|| track(chunks, value));
        // SAFETY: the map holds only handles that `track` initialised.
        if unsafe { rllvm_weak_get(known.as_ptr()) } != raw {
            *known = track(chunks, value);
        }
        *known
    }
}

fn track(chunks: &mut Vec<Vec<WeakVh>>, value: Value) -> NonNull<c_void> {
    if chunks.last().is_none_or(|chunk| chunk.len() == CHUNK) {
        chunks.push(Vec::with_capacity(CHUNK));
    }
    let chunk = chunks.last_mut().expect("a chunk has room");
    chunk.push(UnsafeCell::new(MaybeUninit::uninit()));
    let handle = NonNull::from(&chunk[chunk.len() - 1]).cast::<c_void>();
    // SAFETY: the storage is unused, fits a WeakVH (the shim asserts it) and never moves.
    unsafe { rllvm_weak_init(handle.as_ptr(), value.raw()) };
    handle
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
