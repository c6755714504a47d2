//! Bitcode. LLVM's reader trusts its input: damage can crash it, hang it or corrupt memory.

use std::ffi::c_char;
use std::path::Path;
use std::ptr;
use std::rc::Rc;

use inkwell::support::get_llvm_version;

use super::damage::drop_damaged_metadata;
use super::{blame_version, check_length, depth, leading_number, too_new, too_old};
use crate::child::{Budget, in_child};
use crate::core::module::Context;
use crate::ffi::{take_buffer, take_message};
use crate::llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use crate::llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use crate::llvm_sys::core::*;
use crate::{Error, ErrorKind, Module, Result};

unsafe extern "C" {
    fn rllvm_bitcode_producer(bytes: *const u8, length: usize) -> *mut c_char;
}

/// Bare bitcode, or bitcode in the wrapper that Apple's targets use.
pub(super) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

impl Module {
    /// Reads bitcode from any source. A child process reads, verifies and rewrites it, so this
    /// process only ever reads what its own LLVM wrote.
    pub fn parse_bitcode(bytes: &[u8], name: &str) -> Result<Self> {
        let failure = |why: &str| Error::new(ErrorKind::Parse, format!("{name}: {why}"));
        if !is_bitcode(bytes) {
            return Err(failure("this is not LLVM bitcode. For textual IR, use parseIR()."));
        }
        check_length(bytes, name)?;
        let budget = Budget { seconds: 5 + bytes.len() / 500_000, bytes: (1 << 28) + 400 * bytes.len() };
        let rewrite = || {
            let module = parse_trusted(Context::new(), bytes, name)?;
            drop_damaged_metadata(&module);
            let clean = module.bitcode()?;
            // The verifier lets through some damage that the reader or the printer then trips on.
            let text = parse_trusted(Context::new(), &clean, name)?.text();
            Ok(depth::check(text.as_bytes()).map_or_else(String::into_bytes, |()| clean))
        };
        match in_child(budget, rewrite)? {
            Ok(clean) if is_bitcode(&clean) => parse_trusted(Context::new(), &clean, name),
            Ok(too_deep) => Err(failure(&String::from_utf8_lossy(&too_deep))),
            Err(cause) => Err(match version_fault(bytes, budget) {
                Some(why) => blame_version(failure(&cause), &why),
                None => failure(&format!("cannot read the bitcode, which may be damaged: {cause}")),
            }),
        }
    }

    pub fn bitcode(&self) -> Result<Vec<u8>> {
        self.verify()?;
        // SAFETY: the module is valid, and the buffer is ours to free.
        Ok(unsafe { take_buffer(LLVMWriteBitcodeToMemoryBuffer(self.raw())) })
    }

    pub fn write_bitcode(&self, path: &Path) -> Result<()> {
        std::fs::write(path, self.bitcode()?).map_err(|cause| Error::file("write", path, &cause))
    }
}

fn version_fault(bytes: &[u8], budget: Budget) -> Option<String> {
    let producer = in_child(budget, || {
        // SAFETY: the shim reads within `bytes`, and returns null or a string for us.
        let producer = unsafe { rllvm_bitcode_producer(bytes.as_ptr(), bytes.len()) };
        if producer.is_null() {
            return Err(Error::new(ErrorKind::Parse, "no producer"));
        }
        // SAFETY: as above.
        Ok(unsafe { take_message(producer) }.into_bytes())
    });
    let producer = String::from_utf8(producer.ok()?.ok()?).ok()?;
    // LLVM has signed its bitcode since 3.8. Before that, the module block (8) came first.
    if producer.is_empty() && bytes.get(4) == Some(&(8 << 2 | 1)) {
        return Some(too_old());
    }
    let theirs = leading_number(producer.strip_prefix("LLVM")?)?;
    (theirs > get_llvm_version().0).then(|| too_new(theirs))
}

/// Reads in this process, so `bytes` must come straight from LLVM or its clang.
pub(crate) fn parse_trusted(context: Rc<Context>, bytes: &[u8], name: &str) -> Result<Module> {
    let mut raw = ptr::null_mut();
    // SAFETY: the buffer borrows `bytes` and is freed here; the reader copies what it needs.
    let module = unsafe {
        let start = bytes.as_ptr().cast();
        let buffer = LLVMCreateMemoryBufferWithMemoryRange(start, bytes.len(), c"".as_ptr(), 0);
        let failed = LLVMParseBitcodeInContext2(context.raw(), buffer, &mut raw);
        LLVMDisposeMemoryBuffer(buffer);
        if failed != 0 {
            return Err(Error::new(ErrorKind::Parse, context.take_errors()));
        }
        Module::from_raw(context, raw)
    };
    module.set_name(name);
    Ok(module)
}
