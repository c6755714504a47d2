//! ORC's LLJIT, used to link object files into this process.

use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::ptr;

use crate::codegen::target::TargetMachine;
use crate::ffi::take_error;
use crate::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use crate::llvm_sys::error::LLVMErrorRef;
use crate::llvm_sys::orc2::lljit::*;
use crate::llvm_sys::orc2::*;
use crate::{Error, ErrorKind, Result};

/// LLJIT defines these itself, so that nothing calls freed code when the process exits.
pub(super) const PROVIDED: [&str; 3] = ["__dso_handle", "__cxa_atexit", "atexit"];

thread_local! {
    /// The causes of a failure, which ORC reports apart from the failure itself.
    static REPORTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn report(_: *mut c_void, error: LLVMErrorRef) {
    // SAFETY: ORC hands over a failure.
    let message = unsafe { take_error(error) };
    REPORTS.with_borrow_mut(|reports| reports.extend(message));
}

fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    report(ptr::null_mut(), error);
    Err(Error::new(ErrorKind::Link, format!("Cannot load the code: {}", REPORTS.take()[0])))
}

fn c_name(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

pub(super) struct Linker(LLVMOrcLLJITRef);

impl Drop for Linker {
    fn drop(&mut self) {
        // SAFETY: the JIT is ours alone.
        _ = check(unsafe { LLVMOrcDisposeLLJIT(self.0) });
    }
}

impl Linker {
    pub fn new() -> Result<Self> {
        let mut jit = ptr::null_mut();
        // Without a machine, LLJIT would ask the processor again.
        let machine = TargetMachine::host(0)?.into_raw();
        // SAFETY: each call takes over what the one before it made, and the JIT is used only if it was made.
        unsafe {
            let builder = LLVMOrcCreateLLJITBuilder();
            let description = LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine);
            LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder, description);
            check(LLVMOrcCreateLLJIT(&mut jit, builder))?;
            LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), report, ptr::null_mut());
        }
        Ok(Self(jit))
    }

    pub fn define(&self, name: &str, address: usize) -> Result<()> {
        let exported = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8;
        let flags = LLVMJITSymbolFlags { GenericFlags: exported, TargetFlags: 0 };
        // SAFETY: the unit takes over the interned name, and the library takes over the unit unless it refuses it.
        unsafe {
            let mut pair = LLVMOrcCSymbolMapPair {
                Name: LLVMOrcLLJITMangleAndIntern(self.0, c_name(name).as_ptr()),
                Sym: LLVMJITEvaluatedSymbol { Address: address as u64, Flags: flags },
            };
            let unit = LLVMOrcAbsoluteSymbols(&mut pair, 1);
            check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.0), unit))
                .inspect_err(|_| LLVMOrcDisposeMaterializationUnit(unit))
        }
    }

    pub fn add_object(&self, code: &[u8]) -> Result<()> {
        // SAFETY: the JIT takes over the buffer, which is a copy.
        unsafe {
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(code.as_ptr().cast(), code.len(), c"module".as_ptr());
            check(LLVMOrcLLJITAddObjectFile(self.0, LLVMOrcLLJITGetMainJITDylib(self.0), buffer))
        }
    }

    /// Links whatever the symbol needs.
    pub fn look_up(&self, name: &str) -> Result<usize> {
        let mut address = 0;
        // SAFETY: the JIT is live, and the name outlives the call.
        check(unsafe { LLVMOrcLLJITLookup(self.0, &mut address, c_name(name).as_ptr()) })?;
        Ok(address as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_definition_leaves_the_first_in_place() {
        let linker = Linker::new().unwrap();
        linker.define("twice", 8).unwrap();
        assert!(linker.define("twice", 16).is_err_and(|error| error.kind == ErrorKind::Link));
        assert_eq!(linker.look_up("twice").unwrap(), 8);
    }
}
