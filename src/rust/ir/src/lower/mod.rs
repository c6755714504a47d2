//! Lowers a module to the analysis crate's `Program`. The module itself is left as it is.

mod by_value;
mod constants;
pub(crate) mod declarations;
mod declared;
pub(crate) mod fortran;
mod function;
mod instruction;
mod nested_calls;
mod types;

use rllvm_analysis::program::{Location, Program};
use rustc_hash::FxHashMap;

use crate::core::types::has_fixed_size;
use crate::llvm_sys::prelude::*;
use crate::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMPointerSize, LLVMStoreSizeOfType};
use crate::{Module, Result, Value, interrupt};

/// What all functions share while they are lowered.
struct Lowering<'m> {
    module: &'m Module,
    functions: FxHashMap<LLVMValueRef, usize>,
    globals: FxHashMap<LLVMValueRef, usize>,
    files: FxHashMap<&'m [u8], u32>,
    file_names: Vec<String>,
    nested_calls: nested_calls::NestedCalls,
}

impl Module {
    pub fn lower(&self) -> Result<Program> {
        self.verify()?;
        interrupt::check()?;
        let copy = self.scratch_copy()?;
        interrupt::check()?;
        // Promoting locals erases the difference between `f(g())` and `x = g(); f(x)`.
        let nested_calls = nested_calls::find(&copy);
        by_value::copy_parameters(&copy);
        for function in copy.functions() {
            function.allow_passes();
            // SAFETY: the function is verified, and belongs to a copy into which no handle points.
            unsafe { crate::sys::rllvm_promote_brief_locals(function.raw()) };
        }
        interrupt::check()?;
        // mem2reg is the quicker way to promote the simple locals, which are most.
        copy.run_passes("function(mem2reg,sroa<preserve-cfg>)")?;
        fortran::open_descriptors(&copy);
        let mut lowering = Lowering {
            module: &copy,
            functions: copy.functions().map(Value::raw).zip(0..).collect(),
            globals: copy.globals().map(Value::raw).zip(0..).collect(),
            files: FxHashMap::default(),
            file_names: Vec::new(),
            nested_calls,
        };
        Ok(Program {
            functions: copy
                .functions()
                .map(|function| interrupt::check().map(|()| lowering.function(function)))
                .collect::<Result<_>>()?,
            globals: copy.globals().map(|global| lowering.global(global)).collect(),
            files: lowering.file_names,
            declarations: declarations::kept(self),
            is_whole: false,
            // SAFETY: the module owns its layout.
            pointer_size: unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(copy.raw())) }.into(),
        })
    }
}

impl<'m> Lowering<'m> {
    fn location<K>(&mut self, value: Value<'m, K>) -> Location {
        let Some(at) = value.location() else { return Location::default() };
        let file = *self.files.entry(at.file).or_insert_with(|| {
            self.file_names.push(at.file_name().into_owned());
            self.file_names.len() as u32 - 1
        });
        Location { file, line: at.line, column: at.column.unwrap_or(0) }
    }

    /// Between neighbours in an array if `padded`, or else as stored. `None` when the type has no fixed size.
    fn bytes(&self, of: LLVMTypeRef, padded: bool) -> Option<i64> {
        let size = if padded { LLVMABISizeOfType } else { LLVMStoreSizeOfType };
        // SAFETY: the type belongs to the module's context, and is measured only if it has a size.
        unsafe { has_fixed_size(of).then(|| size(LLVMGetModuleDataLayout(self.module.raw()), of)) }?.try_into().ok()
    }
}
