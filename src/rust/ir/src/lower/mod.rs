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
mod workbench;

use rllvm_analysis::program::{Location, Program};
use rustc_hash::FxHashMap;

use self::workbench::Workbench;
use crate::core::types::has_fixed_size;
use crate::core::value::Function;
use crate::llvm_sys::core::{LLVMGetLastFunction, LLVMGetPreviousFunction};
use crate::llvm_sys::prelude::*;
use crate::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMPointerSize, LLVMStoreSizeOfType};
use crate::sys::rllvm_promote_locals;
use crate::{Module, Result, Value, interrupt};

/// What the functions of a module share while they are lowered.
struct Lowering<'m> {
    module: &'m Module,
    functions: FxHashMap<LLVMValueRef, usize>,
    globals: FxHashMap<LLVMValueRef, usize>,
    files: FxHashMap<Vec<u8>, u32>,
    file_names: Vec<String>,
    nested_calls: nested_calls::NestedCalls,
}

impl Module {
    pub fn lower(&self) -> Result<Program> {
        let workbench = Workbench::new(self)?;
        let copy = &workbench.copy;
        let mut lowering = Lowering {
            module: copy,
            functions: copy.functions().map(Value::raw).zip(0..).collect(),
            globals: copy.globals().map(Value::raw).zip(0..).collect(),
            files: FxHashMap::default(),
            file_names: Vec::new(),
            nested_calls: nested_calls::NestedCalls::default(),
        };
        let mut functions = Vec::with_capacity(lowering.functions.len());
        workbench.visit(|function| {
            interrupt::check()?;
            if function.blocks().next().is_some() {
                lowering.prepare(function);
            }
            functions.push(lowering.function(function));
            Ok(())
        })?;
        functions.extend(copy.functions().skip(functions.len()).map(|intrinsic| lowering.function(intrinsic)));
        Ok(Program {
            functions,
            globals: copy.globals().map(|global| lowering.global(global)).collect(),
            files: lowering.file_names,
            declarations: declarations::kept(self),
            // SAFETY: the module owns its layout.
            pointer_size: unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.raw())) }.into(),
            ..Program::default()
        })
    }
}

impl<'m> Lowering<'m> {
    /// Promotes the locals of a copy. That erases the difference between `f(g())` and `x = g(); f(x)`, which is noted.
    fn prepare(&mut self, function: Function<'m>) {
        self.nested_calls = nested_calls::find(function);
        by_value::copy_parameters(self.module, function);
        // SAFETY: the function has a valid body, and belongs to a copy into which no handle points.
        unsafe { rllvm_promote_locals(function.raw()) };
        fortran::open_descriptors(function);
        self.number_new_intrinsics();
    }

    /// Those that preparing has declared come last in the module.
    fn number_new_intrinsics(&mut self) {
        // SAFETY: the walk starts at the module's last function, of which there is one, and stops at one that is known.
        let from_last = std::iter::successors(Some(unsafe { LLVMGetLastFunction(self.module.raw()) }), |later| {
            Some(unsafe { LLVMGetPreviousFunction(*later) })
        });
        let new: Vec<_> = from_last.take_while(|function| !self.functions.contains_key(function)).collect();
        self.functions.extend(new.into_iter().rev().zip(self.functions.len()..));
    }

    fn location<K>(&mut self, value: Value<'m, K>) -> Location {
        let Some(at) = value.location() else { return Location::default() };
        let file = self.files.get(at.file).copied().unwrap_or_else(|| {
            self.files.insert(at.file.to_vec(), self.file_names.len() as u32);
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
