//! Addresses of machine code and its data, as R holds them.

use extendr_api::prelude::{GetSexp, Robj};
use extendr_ffi::*;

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
        let usable =
            TYPEOF(pointer) == SEXPTYPE::EXTPTRSXP && (!is_handle || R_ExternalPtrTag(pointer) == native_tag());
        usable.then(|| R_ExternalPtrAddr(pointer) as usize).filter(|&address| address != 0)
    }
}
