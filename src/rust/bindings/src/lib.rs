//! What R calls: R values in, R values out, and no logic.
//!
//! A file of bindings ends in an `export!` list, and has a `mod` line and a `use` line here.

#[macro_use]
pub mod boundary;

pub mod analysis;
pub mod attributes;
pub mod build;
pub mod constants;
pub mod control_flow;
pub mod debuginfo;
pub mod evaluator;
pub mod findings;
pub mod from_r;
pub mod graphs;
pub mod handle;
pub mod instruction;
mod interrupt;
pub mod jit;
pub mod list;
pub mod loops;
pub mod metadata;
pub mod module;
pub mod must_execute;
pub mod optimise;
pub mod read;
mod recent;
pub mod scops;
pub mod signatures;
pub mod stack;
pub mod table;
pub mod target;
pub mod to_r;
pub mod types;
pub mod value;

extendr_api::extendr_module! {
    mod Rllvm;
    use attributes;
    use build;
    use constants;
    use control_flow;
    use debuginfo;
    use evaluator;
    use findings;
    use graphs;
    use instruction;
    use jit;
    use list;
    use loops;
    use metadata;
    use module;
    use must_execute;
    use optimise;
    use read;
    use scops;
    use signatures;
    use stack;
    use table;
    use target;
    use types;
    use value;
}

/// The analysis makes many small allocations, which are slow in the heap that R and LLVM have fragmented.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Called by `R_init_Rllvm` when R loads the library.
#[unsafe(no_mangle)]
extern "C" fn rllvm_init(dll: *mut extendr_ffi::DllInfo) {
    boundary::silence_panics();
    rllvm_ir::interrupt::watch(interrupt::is_pending);
    let mut routines = get_Rllvm_metadata();
    routines.functions.push(list::quick_elements_routine());
    // SAFETY: R passes the library's record, and each routine takes the arguments that it lists.
    unsafe { extendr_api::register_call_methods(dll, routines) };
}
