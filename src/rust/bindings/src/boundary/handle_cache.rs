//! The handles that a module made lately. Most operands are among them, and making a handle takes four allocations.

use std::ffi::c_void;
use std::ptr::NonNull;

use extendr_ffi::*;
use rllvm_ir::Value;
use rllvm_ir::core::value::LeafClass;
use rllvm_ir::llvm_sys::prelude::LLVMValueRef;

const SLOTS: usize = 256;

/// What the handle in a slot stands for. All zeros is an empty slot.
#[repr(C)]
struct Key {
    value: LLVMValueRef,
    class: LeafClass,
    address: Option<NonNull<c_void>>,
}

/// A list of handles, whose last element is a raw vector of their keys. R holds both, so the handles do not keep their
/// module alive.
pub struct HandleCache {
    handles: SEXP,
    keys: *mut Key,
}

impl HandleCache {
    /// # Safety
    /// The element of `list` at `index` is `NULL` or was made here, and `list` is protected while the result is used.
    pub unsafe fn in_list(list: SEXP, index: isize) -> Self {
        // SAFETY: each vector is stored as soon as it is made, and R aligns its data for pointers.
        unsafe {
            let mut handles = VECTOR_ELT(list, index);
            if handles == R_NilValue {
                handles = Rf_allocVector(SEXPTYPE::VECSXP, SLOTS as isize + 1);
                SET_VECTOR_ELT(list, index, handles);
                let keys = Rf_allocVector(SEXPTYPE::RAWSXP, size_of::<[Key; SLOTS]>() as isize);
                RAW(keys).cast::<Key>().write_bytes(0, SLOTS);
                SET_VECTOR_ELT(handles, SLOTS as isize, keys);
            }
            Self { handles, keys: RAW(VECTOR_ELT(handles, SLOTS as isize)).cast() }
        }
    }

    /// The handle that was last made for `value`, or else what `make` gives for its class and address.
    pub fn handle(&mut self, value: Value, make: impl FnOnce(LeafClass, NonNull<c_void>) -> SEXP) -> SEXP {
        let (class, slot) = (value.leaf_class(), ((value.raw().addr() >> 4).wrapping_mul(0x9e37_79b9) >> 16) % SLOTS);
        // SAFETY: the slot is in range, and a key holds only addresses of this module's handles.
        unsafe {
            let key = &mut *self.keys.add(slot);
            // LLVM may have given a deleted value's address to this one.
            let is_same = |address| value.module().resolve(address).is_some();
            if (key.value, key.class) == (value.raw(), class) && key.address.is_some_and(is_same) {
                return VECTOR_ELT(self.handles, slot as isize);
            }
            let address = value.handle();
            let handle = make(class, address);
            SET_VECTOR_ELT(self.handles, slot as isize, handle);
            *key = Key { value: value.raw(), class, address: Some(address) };
            handle
        }
    }
}
