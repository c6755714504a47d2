//! Reading textual IR and bitcode.

use std::ffi::{c_char, c_int};
use std::path::Path;
use std::ptr;
use std::rc::Rc;

use crate::error::Position;
use crate::ffi::take_message;
use crate::llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMModuleRef;
use crate::module::Context;
use crate::{Error, ErrorKind, Module, Result};

#[repr(C)]
struct SyntaxError {
    line: c_int,
    column: c_int,
    message: *mut c_char,
    source: *mut c_char,
}

unsafe extern "C" {
    fn rllvm_parse_assembly(
        module: LLVMModuleRef,
        text: *const u8,
        length: usize,
        error: *mut SyntaxError,
    ) -> bool;
}

impl Module {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| {
            Error::new(
                ErrorKind::File,
                format!("Cannot read '{}': {cause}.", path.display()),
            )
        })?;
        Self::parse(bytes, &path.to_string_lossy())
    }

    /// Reads textual IR or bitcode. `name` names the module, and the input in errors.
    pub fn parse(bytes: impl Into<Vec<u8>>, name: &str) -> Result<Self> {
        let mut bytes = bytes.into();
        if bytes.starts_with(b"BC\xC0\xDE") {
            return parse_bitcode(Context::new(), &bytes, name);
        }
        let module = Self::new(name);
        let length = bytes.len();
        bytes.push(0);
        let mut error = std::mem::MaybeUninit::uninit();
        // SAFETY: the text ends in a NUL, and the shim fills in `error` when it fails.
        unsafe {
            if rllvm_parse_assembly(module.raw(), bytes.as_ptr(), length, error.as_mut_ptr()) {
                return Ok(module);
            }
            let SyntaxError {
                line,
                column,
                message,
                source,
            } = error.assume_init();
            let (column, text) = (column + 1, take_message(source));
            let message = format!("{name}:{line}:{column}: {}\n{text}", take_message(message));
            let position = Some(Box::new(Position {
                file: name.into(),
                line,
                column,
                text,
            }));
            Err(Error {
                kind: ErrorKind::Parse,
                message,
                position,
            })
        }
    }
}

fn parse_bitcode(context: Rc<Context>, bytes: &[u8], name: &str) -> Result<Module> {
    let mut raw = ptr::null_mut();
    // SAFETY: the buffer borrows `bytes` and is freed here; the reader copies what it needs.
    unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRange(
            bytes.as_ptr().cast(),
            bytes.len(),
            c"".as_ptr(),
            0,
        );
        let failed = LLVMParseBitcodeInContext2(context.raw(), buffer, &mut raw);
        LLVMDisposeMemoryBuffer(buffer);
        if failed != 0 {
            return Err(Error::new(ErrorKind::Parse, context.take_errors()));
        }
        let module = Module::from_raw(context, raw);
        module.set_name(name);
        Ok(module)
    }
}
