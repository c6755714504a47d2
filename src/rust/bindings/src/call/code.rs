//! Machine code as R holds it.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use extendr_api::prelude::{GetSexp, Robj};
use rllvm_ir::Result;
use rllvm_ir::core::value::Function;
use rllvm_ir::jit::Image;
use rllvm_ir::jit::engine::HostedCode;
use rllvm_ir::jit::exception::Task;
use rllvm_ir::jit::signature::{Kind, Signature};
use rllvm_ir::llvm_sys::prelude::LLVMValueRef;
use rustc_hash::FxHashMap;

use super::jumps::THUNKS;
use super::native::{native_pointer, own};
use super::routine::Routine;
use crate::boundary::memory::count_native_bytes;
use crate::boundary::to_r::{ToR, named_list};

unsafe extern "C" {
    fn R_ToplevelExec(run: Task, data: *mut c_void) -> i32;
}

/// About what LLJIT takes for a small module.
const IMAGE_BYTES: usize = 200_000;

/// An image, with the entry points that have been made for it. It must not refer to a module's handle: a module caches
/// one, and would then never be freed.
pub struct Code {
    pub image: Rc<Image>,
    /// Keeps the image alive.
    pub owner: Robj,
    entries: RefCell<FxHashMap<LLVMValueRef, Robj>>,
}

impl HostedCode for Code {
    const BORROWERS: &'static [&'static str] = &[
        "REprintf",
        "Rf_error",
        "Rf_errorcall",
        "Rf_install",
        "Rf_mkChar",
        "Rf_mkCharCE",
        "Rf_mkNamed",
        "Rf_mkString",
        "Rf_warning",
        "Rprintf",
    ];

    unsafe fn runs_to_end(task: Task, data: *mut c_void) -> bool {
        // SAFETY: the caller's promise, and bindings run on R's thread. R stops any jump here, short of Rust's frames.
        unsafe { R_ToplevelExec(task, data) != 0 }
    }

    fn new(image: Image) -> Self {
        count_native_bytes(IMAGE_BYTES);
        let image = Rc::new(image);
        Self { owner: own(image.clone(), &Robj::default()), image, entries: RefCell::default() }
    }

    fn image(&self) -> &Image {
        &self.image
    }
}

impl Code {
    /// What R needs to call `function`.
    pub fn entry(&self, function: Function) -> Result<Robj> {
        if let Some(entry) = self.entries.borrow().get(&function.raw()) {
            return Ok(entry.clone());
        }
        let address = self.image.address(function.cast().expect("a function is a global"))?;
        let signature = Signature::of(function)?;
        let read_only = (0..signature.parameters.len()).map(|index| self.image.only_reads(function, index)).collect();
        let routine =
            Rc::new(Routine { signature, read_only, owner: Cell::new(ptr::null_mut()), thunks: Cell::default() });
        let owner = own(routine.clone(), &self.owner);
        // SAFETY: the pointer owns the routine, so the routine never outlives it.
        routine.owner.set(unsafe { owner.get() });
        let Signature { parameters, result, .. } = &routine.signature;
        let thunks = self.image.thunks(&routine.signature, address, &routine.hooks())?;
        routine.thunks.set([thunks.listed, thunks.direct]);
        THUNKS.with_borrow_mut(|all| all.extend(routine.thunks.get()));
        let entry = named_list([
            ("listed", native_pointer(thunks.listed, &owner)),
            ("direct", native_pointer(thunks.direct, &owner)),
            ("parameters", parameters.iter().map(|p| p.name.clone()).collect::<Vec<_>>().to_r()?),
            ("void", (*result == Kind::Void).to_r()?),
        ]);
        self.entries.borrow_mut().insert(function.raw(), entry.clone());
        Ok(entry)
    }
}
