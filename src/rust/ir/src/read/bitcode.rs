//! Bitcode. LLVM's reader trusts its input: damage can crash it, hang it or corrupt memory.

use std::path::Path;
use std::ptr;
use std::rc::Rc;

use inkwell::support::get_llvm_version;
use serde_bytes::ByteBuf;

use super::damage::drop_damaged_metadata;
use super::depth;
use super::size::check_length;
use super::version::{blame_version, leading_number, too_new, too_old};
use crate::child::{Budget, in_child};
use crate::core::module::Context;
use crate::ffi::take_message;
use crate::llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use crate::llvm_sys::core::*;
use crate::sys::rllvm_bitcode_producer;
use crate::{Error, ErrorKind, Module, Result};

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
            Ok(depth::check(text.as_bytes()).map(|()| ByteBuf::from(clean)))
        };
        match in_child(budget, rewrite)? {
            Ok(Ok(clean)) => parse_trusted(Context::new(), &clean, name),
            Ok(Err(too_deep)) => Err(failure(&too_deep)),
            Err(cause) => Err(match version_fault(bytes, budget) {
                Some(why) => blame_version(failure(&cause), &why),
                None => failure(&format!("cannot read the bitcode, which may be damaged: {cause}")),
            }),
        }
    }

    pub fn bitcode(&self) -> Result<Vec<u8>> {
        self.verify()?;
        Ok(self.inkwell().write_bitcode_to_memory().as_slice().into())
    }

    pub fn write_bitcode(&self, path: &Path) -> Result<()> {
        std::fs::write(path, self.bitcode()?).map_err(|cause| Error::file("write", path, &cause))
    }
}

fn version_fault(bytes: &[u8], budget: Budget) -> Option<String> {
    let producer = in_child(budget, || {
        // SAFETY: the shim reads within `bytes`, and returns null or a string for us.
        let producer = unsafe { rllvm_bitcode_producer(bytes.as_ptr().cast(), bytes.len()) };
        if producer.is_null() {
            return Err(Error::new(ErrorKind::Parse, "no producer"));
        }
        // SAFETY: as above.
        Ok(unsafe { take_message(producer) })
    });
    let producer = producer.ok()?.ok()?;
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
