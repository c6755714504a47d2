//! Running pipelines of LLVM's new pass manager.

use std::ffi::{CStr, CString};
use std::ptr;

use crate::codegen::target::TargetMachine;
use crate::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use crate::llvm_sys::transforms::pass_builder::*;
use crate::{Error, ErrorKind, Module, Result};

impl Module {
    /// Runs a pipeline such as `"function(mem2reg)"` in place, with no target's cost model.
    pub fn run_passes(&self, pipeline: &str) -> Result<()> {
        self.run_passes_for(None, pipeline)
    }

    pub(crate) fn run_passes_for(&self, machine: Option<&TargetMachine>, pipeline: &str) -> Result<()> {
        let machine = machine.map_or(ptr::null_mut(), TargetMachine::raw);
        let failure = |why: &str| Error::new(ErrorKind::Pass, format!("`{pipeline}`: {why}"));
        let passes = CString::new(pipeline).map_err(|_| failure("contains a NUL"))?;
        self.verify()?;
        self.mark_edited();
        // SAFETY: the module is verified, the target may be null, and each result is freed once.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetSLPVectorization(options, 1);
            let error = LLVMRunPasses(self.raw(), passes.as_ptr(), machine, options);
            LLVMDisposePassBuilderOptions(options);
            if !error.is_null() {
                let message = LLVMGetErrorMessage(error);
                let error = failure(&CStr::from_ptr(message).to_string_lossy());
                LLVMDisposeErrorMessage(message);
                return Err(error);
            }
        }
        match self.context.take_errors().as_str() {
            "" => Ok(()),
            errors => Err(failure(errors)),
        }
    }
}
