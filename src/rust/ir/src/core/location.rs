//! Where a value came from in the source, according to debug info.

use std::borrow::Cow;

use crate::Value;
use crate::core::value::{Argument, Block, class};
use crate::llvm_sys::core::*;

#[derive(Clone, Copy)]
pub struct Location<'m> {
    /// As the compiler was given it, so it may be relative.
    pub file: &'m [u8],
    pub line: u32,
    /// Only instructions have one.
    pub column: Option<u32>,
}

impl<'m> Location<'m> {
    pub fn file_name(self) -> Cow<'m, str> {
        crate::ffi::to_text(self.file)
    }
}

impl<'m, K> Value<'m, K> {
    /// A block is where its first located instruction is, and a parameter where its function is.
    pub fn location(self) -> Option<Location<'m>> {
        if self.cast::<class::Instruction>().is_some() {
            // SAFETY: the value is an instruction.
            return unsafe { self.recorded_location() }.map(|at| {
                // SAFETY: as above.
                let column = unsafe { LLVMGetDebugLocColumn(self.raw()) };
                Location { column: (column != 0).then_some(column), ..at }
            });
        }
        if self.cast::<class::Function>().is_some() || self.cast::<class::GlobalVariable>().is_some() {
            // SAFETY: the value is a function or a global variable.
            return unsafe { self.recorded_location() };
        }
        let of_block = self.cast().and_then(|b: Block| b.instructions().find_map(Value::location));
        of_block.or_else(|| self.cast().map(Argument::function)?.location())
    }

    /// # Safety
    /// The value is an instruction, a function or a global variable.
    unsafe fn recorded_location(self) -> Option<Location<'m>> {
        // SAFETY: the caller's promise. The context owns the name, which may be absent.
        unsafe {
            // Line 0 marks code that the compiler made up.
            let line = Some(LLVMGetDebugLocLine(self.raw())).filter(|&line| line != 0)?;
            let mut length = 0;
            let start = LLVMGetDebugLocFilename(self.raw(), &mut length).cast::<u8>();
            let file = if length == 0 { &[] } else { std::slice::from_raw_parts(start, length as usize) };
            Some(Location { file, line, column: None })
        }
    }
}
