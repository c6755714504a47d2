//! Data layouts: the sizes and alignments that a target gives to types. LLVM exits on a malformed layout and on a type
//! of no fixed size, so a child process does the measuring.

use std::ffi::CStr;

use crate::child::{Budget, in_child};
use crate::codegen::target::{TargetMachine, c_text};
use crate::core::module::Context;
use crate::core::types::{Shape, Type};
use crate::ffi::take_message;
use crate::llvm_sys::core::{LLVMGetDataLayoutStr, LLVMSetDataLayout};
use crate::llvm_sys::target::*;
use crate::llvm_sys::target_machine::LLVMCreateTargetDataLayout;
use crate::{Error, Module, Result};

/// In bytes.
pub struct Measures {
    pub size: u64,
    pub alignment: u64,
    /// Of a struct's fields.
    pub offsets: Vec<u64>,
}

pub fn measure(layout: &str, ty: Type) -> Result<Measures> {
    if !ty.is_storable() {
        return Err(ty.unfit("has no size"));
    }
    let text = c_text(layout)?;
    let fields = if matches!(ty.shape(), Shape::Struct { .. }) { ty.parts().len() as u32 } else { 0 };
    let work = || {
        let context = Context::new();
        // SAFETY: the type is sized and has that many fields. The child's exit frees the layout.
        let numbers: Vec<u64> = unsafe {
            let (data, raw) = (LLVMCreateTargetData(text.as_ptr()), ty.realise(context.raw()));
            let offsets = (0..fields).map(|field| LLVMOffsetOfElement(data, raw, field));
            [LLVMABISizeOfType(data, raw), LLVMABIAlignmentOfType(data, raw).into()]
                .into_iter()
                .chain(offsets)
                .collect()
        };
        Ok(numbers.into_iter().flat_map(u64::to_ne_bytes).collect())
    };
    let bytes = in_child(Budget { seconds: 10, bytes: 1 << 30 }, work)?
        .map_err(|why| Error::argument(format!("Cannot use the data layout '{layout}': {}", why.trim_end())))?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|&number| u64::from_ne_bytes(number)).collect();
    Ok(Measures { size: numbers[0], alignment: numbers[1], offsets: numbers[2..].into() })
}

impl TargetMachine {
    pub fn layout(&self) -> String {
        // SAFETY: the machine is live, and the layout and its text are ours to free.
        unsafe {
            let data = LLVMCreateTargetDataLayout(self.raw());
            let text = take_message(LLVMCopyStringRepOfTargetData(data));
            LLVMDisposeTargetData(data);
            text
        }
    }
}

impl Module {
    /// Empty if the module has none.
    pub fn layout(&self) -> String {
        // SAFETY: the module owns the NUL-terminated string.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.raw())) }.to_string_lossy().into_owned()
    }

    pub fn set_layout(&self, layout: &str) -> Result<()> {
        measure(layout, Type::int(8))?;
        self.set_trusted_layout(layout)
    }

    pub(crate) fn set_trusted_layout(&self, layout: &str) -> Result<()> {
        // SAFETY: the layout is well formed, and LLVM copies it.
        unsafe { LLVMSetDataLayout(self.raw(), c_text(layout)?.as_ptr()) };
        self.mark_edited();
        Ok(())
    }
}
