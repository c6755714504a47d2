//! What is particular to the functions that flang writes.

use std::ffi::CStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rllvm_analysis::program::{Declared, Kind};

use super::types::kind_of;
use crate::Module;
use crate::core::value::Function;
use crate::sys::{
    rllvm_fortran_arity, rllvm_fortran_type, rllvm_is_fortran, rllvm_name_fortran_files, rllvm_open_descriptors,
};

/// Only a definition with debug info can be told from C.
pub(super) fn is_fortran(function: Function<'_>) -> bool {
    // SAFETY: the value is a function.
    unsafe { rllvm_is_fortran(function.raw()) }
}

/// Whether flang made the symbol from `name`, rather than take it from `bind(c)`.
pub(super) fn is_mangled(function: Function<'_>, name: &str) -> bool {
    let symbol = function.name();
    is_fortran(function) && (symbol.starts_with("_Q") || symbol.strip_suffix('_') == Some(name))
}

pub(super) fn hidden_parameters(function: Function<'_>) -> usize {
    if !is_fortran(function) {
        return 0;
    }
    // SAFETY: the function is Fortran's.
    let listed = unsafe { rllvm_fortran_arity(function.raw()) };
    let others: Vec<Kind> = function.parameters().skip(listed).map(kind_of).collect();
    others.iter().rev().take_while(|kind| matches!(kind, Kind::Integer(_))).count()
}

/// The type of the result (0) or a parameter. Debug info does not say that an argument comes by reference.
pub(super) fn declared_type(function: Function<'_>, position: u32) -> Option<Declared> {
    // SAFETY: the shim gives null or a string literal.
    let base = unsafe { CStr::from_ptr(rllvm_fortran_type(function.raw(), position).as_ref()?) };
    let parameter = position.checked_sub(1).and_then(|index| function.parameters().nth(index as usize));
    let is_reference = parameter.is_some_and(|parameter| kind_of(parameter) == Kind::Pointer);
    Some(Declared { base: base.to_string_lossy().into_owned(), pointers: is_reference.into(), is_const: false })
}

/// Shows the addresses that flang wraps up with an array's shape or a string's length. Locals must be promoted first.
pub(super) fn open_descriptors(function: Function<'_>) {
    if is_fortran(function) {
        // SAFETY: the function is a verified copy, to which no handle refers.
        unsafe { rllvm_open_descriptors(function.raw()) };
    }
}

/// Names the source files of a module that flang wrote as clang would: relative to `root`, if they are under it.
pub(crate) fn name_files(module: &Module, root: &Path) {
    let root = root.as_os_str().as_bytes();
    // SAFETY: the module is live, and the shim reads `root` only during the call.
    unsafe { rllvm_name_fortran_files(module.raw(), root.as_ptr().cast(), root.len()) };
}
