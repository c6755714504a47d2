//! Matches the arguments that a user gives for a routine to its parameters.

use std::ffi::CStr;
use std::ptr;

use extendr_ffi::*;

/// A name that fits no parameter.
pub enum Misnamed {
    Unknown(String),
    Repeated(String),
}

/// Puts the elements of `list` in `objects`, which has a place for each parameter: by exact name, then by position. A
/// place that is left over is null.
///
/// # Safety
/// `list` is a protected list.
pub unsafe fn match_arguments(
    list: SEXP,
    place_of: impl Fn(&str) -> Option<usize>,
    objects: &mut [SEXP],
) -> Result<(), Misnamed> {
    // SAFETY: the caller's promise, and a list's names are as many strings.
    unsafe {
        let (count, names) = (Rf_xlength(list), Rf_getAttrib(list, R_NamesSymbol));
        let name = |i| if names == R_NilValue { c"" } else { CStr::from_ptr(R_CHAR(STRING_ELT(names, i))) };
        objects.fill(ptr::null_mut());
        for index in (0..count).filter(|&index| !name(index).is_empty()) {
            let name = name(index).to_string_lossy();
            match place_of(&name) {
                None => return Err(Misnamed::Unknown(name.into())),
                Some(place) if !objects[place].is_null() => return Err(Misnamed::Repeated(name.into())),
                Some(place) => objects[place] = VECTOR_ELT(list, index),
            }
        }
        let unnamed = (0..count).filter(|&index| name(index).is_empty());
        for (object, index) in objects.iter_mut().filter(|object| object.is_null()).zip(unnamed) {
            *object = VECTOR_ELT(list, index);
        }
    }
    Ok(())
}
