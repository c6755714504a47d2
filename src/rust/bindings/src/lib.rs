//! What R calls: R values in, R values out.

#[macro_use]
pub mod boundary;
pub mod call;
pub mod exports;

/// Called by `R_init_Rllvm` when R loads the library.
#[unsafe(no_mangle)]
extern "C" fn rllvm_init(dll: *mut extendr_ffi::DllInfo) {
    boundary::export::silence_panics();
    rllvm_ir::interrupt::watch(boundary::interrupt::is_pending);
    let mut routines = exports::get_Rllvm_metadata();
    routines.functions.push(exports::subsetting::quick_elements_routine());
    // SAFETY: R passes the library's record, and each routine takes the arguments that it lists.
    unsafe { extendr_api::register_call_methods(dll, routines) };
}
