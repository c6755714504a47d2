//! Addresses of machine code and its data, and the pointers that keep them alive.

use std::any::Any;
use std::rc::Rc;

use extendr_api::prelude::{GetSexp, Robj};
use extendr_ffi::*;

use crate::boundary::handle::tag_of;

/// `.Call` takes an external pointer with this tag as a routine's address.
fn native_tag() -> SEXP {
    // SAFETY: the name is not empty.
    unsafe { Rf_install(c"native symbol".as_ptr()) }
}

pub fn native_pointer(address: usize, owner: &Robj) -> Robj {
    // SAFETY: the owner is protected.
    unsafe { Robj::from_sexp(R_MakeExternalPtr(address as _, native_tag(), owner.get())) }
}

/// The address in an external pointer, or in the handle of an address. It is `None` once R has cleared it.
pub unsafe fn address(object: SEXP) -> Option<usize> {
    // SAFETY: the caller protects the object, and each accessor follows a test of the type.
    unsafe {
        let is_handle = Rf_isS4(object) == Rboolean::TRUE;
        let pointer = if is_handle { Rf_getAttrib(object, Rf_install(c"ref".as_ptr())) } else { object };
        let usable = tag_of(pointer).is_some_and(|tag| !is_handle || tag == native_tag());
        usable.then(|| R_ExternalPtrAddr(pointer) as usize).filter(|&address| address != 0)
    }
}

pub fn owner_tag() -> SEXP {
    // SAFETY: the name is not empty.
    unsafe { Rf_install(c"Rllvm::Code".as_ptr()) }
}

/// An external pointer that owns `value`, and protects `kept`.
pub fn own(value: Rc<dyn Any>, kept: &Robj) -> Robj {
    unsafe extern "C" fn free(owner: SEXP) {
        // SAFETY: R runs this once, on the pointer made below.
        unsafe {
            let value = Box::from_raw(R_ExternalPtrAddr(owner).cast::<Rc<dyn Any>>());
            R_ClearExternalPtr(owner);
            drop(value);
        }
    }
    // SAFETY: the finalizer alone frees the box.
    unsafe {
        let owner = Robj::from_sexp(R_MakeExternalPtr(Box::into_raw(Box::new(value)).cast(), owner_tag(), kept.get()));
        R_RegisterCFinalizerEx(owner.get(), Some(free), Rboolean::FALSE);
        owner
    }
}
