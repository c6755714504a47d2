//! Running pipelines of LLVM's new pass manager.

use std::ffi::CString;
use std::ptr;

use inkwell::passes::PassBuilderOptions;

use crate::codegen::target::TargetMachine;
use crate::ffi::take_error;
use crate::llvm_sys::transforms::pass_builder::LLVMRunPasses;
use crate::{Error, ErrorKind, Module, Result};

impl Module {
    /// Runs a pipeline such as `"function(mem2reg)"` in place, with no target's cost model.
    pub fn run_passes(&self, pipeline: &str) -> Result<()> {
        self.run_passes_for(None, pipeline)
    }

    pub(crate) fn run_passes_for(&self, machine: Option<&TargetMachine>, pipeline: &str) -> Result<()> {
        self.verify()?;
        // SAFETY: the module has just been verified.
        unsafe { self.run_passes_unverified(machine, pipeline) }?;
        match self.context.take_errors().as_str() {
            "" => Ok(()),
            errors => Err(failure(pipeline, errors)),
        }
    }

    /// Leaves the errors that the passes report in the context. inkwell's `run_passes` cannot do without a machine, and
    /// frees an error's message with the wrong function.
    ///
    /// # Safety
    /// The module is valid.
    pub(crate) unsafe fn run_passes_unverified(&self, machine: Option<&TargetMachine>, pipeline: &str) -> Result<()> {
        let machine = machine.map_or(ptr::null_mut(), TargetMachine::raw);
        let passes = CString::new(pipeline).map_err(|_| failure(pipeline, "contains a NUL"))?;
        let options = PassBuilderOptions::create();
        options.set_loop_slp_vectorization(true);
        self.mark_edited();
        // SAFETY: the caller's promise. The machine may be null, and the error is ours.
        let why = unsafe { take_error(LLVMRunPasses(self.raw(), passes.as_ptr(), machine, options.as_mut_ptr())) };
        why.map_or(Ok(()), |why| Err(failure(pipeline, &why)))
    }
}

fn failure(pipeline: &str, why: &str) -> Error {
    Error::new(ErrorKind::Pass, format!("`{pipeline}`: {why}"))
}
