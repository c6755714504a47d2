//! A copy of a module that holds the body of one function at a time, which bounds the memory for lowering.

use crate::core::value::Function;
use crate::sys::{Copies, rllvm_copies_drop, rllvm_copies_new, rllvm_copy_body, rllvm_copy_outline, rllvm_delete_body};
use crate::{Module, Result};

pub(super) struct Workbench<'m> {
    original: &'m Module,
    /// It shares the original's context, so it must not be handed to users.
    pub copy: Module,
    copies: *mut Copies,
}

impl<'m> Workbench<'m> {
    pub fn new(original: &'m Module) -> Result<Self> {
        original.verify()?;
        // SAFETY: the module is valid, and its copy is in the same context.
        unsafe {
            let copies = rllvm_copies_new();
            let copy = Module::from_raw(original.context.clone(), rllvm_copy_outline(original.raw(), copies));
            Ok(Self { original, copy, copies })
        }
    }

    /// Visits the copy of each function, in order. Its body lasts only for the visit.
    pub fn visit<'w>(&'w self, mut visit: impl FnMut(Function<'w>) -> Result<()>) -> Result<()> {
        for (original, copy) in self.original.functions().zip(self.copy.functions()) {
            // SAFETY: `copies` has the counterparts of this function's module, which cannot change while it is lent.
            let is_copied = unsafe { rllvm_copy_body(original.raw(), self.copies) };
            visit(copy)?;
            if is_copied {
                // SAFETY: the visitor keeps no part of the body.
                unsafe { rllvm_delete_body(copy.raw()) };
            }
        }
        Ok(())
    }
}

impl Drop for Workbench<'_> {
    fn drop(&mut self) {
        // SAFETY: the table is ours, and its context still lives.
        unsafe { rllvm_copies_drop(self.copies) };
    }
}
