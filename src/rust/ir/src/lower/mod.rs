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

use std::ops::Range;

use rllvm_analysis::program::{Function, Location, Program};
use rustc_hash::FxHashMap;

use crate::core::types::has_fixed_size;
use crate::llvm_sys::prelude::*;
use crate::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMPointerSize, LLVMStoreSizeOfType};
use crate::sys::rllvm_promote_brief_locals;
use crate::{Module, Result, Value, interrupt};

/// A module is copied and lowered in parts of about this many instructions, which bounds the memory for the copy.
const PART_SIZE: usize = 40_000;
/// Each part repeats the globals and declarations.
const MOST_PARTS: usize = 12;

/// What the functions of a part share while they are lowered.
struct Lowering<'m> {
    module: &'m Module,
    functions: FxHashMap<LLVMValueRef, usize>,
    globals: FxHashMap<LLVMValueRef, usize>,
    files: &'m mut FxHashMap<Vec<u8>, u32>,
    file_names: &'m mut Vec<String>,
    nested_calls: nested_calls::NestedCalls,
}

impl Module {
    pub fn lower(&self) -> Result<Program> {
        self.verify()?;
        let mut program = Program {
            functions: self.functions().map(|_| Function::default()).collect(),
            declarations: declarations::kept(self),
            // SAFETY: the module owns its layout.
            pointer_size: unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.raw())) }.into(),
            ..Program::default()
        };
        let (own, mut files) = (program.functions.len(), FxHashMap::default());
        for part in self.parts() {
            interrupt::check()?;
            let copy = self.scratch_part(part.clone())?;
            let nested_calls = prepare(&copy)?;
            let Program { functions, globals, files: file_names, .. } = &mut program;
            // Preparing a part may have declared intrinsics, which come last.
            let mut ids = Vec::from_iter(0..own);
            for added in copy.functions().skip(own) {
                let known = functions[own..].iter().position(|function| function.name == added.name());
                ids.push(known.map_or(functions.len(), |at| own + at));
                functions.extend(known.is_none().then(Function::default));
            }
            let mut lowering = Lowering {
                module: &copy,
                functions: copy.functions().map(Value::raw).zip(ids.iter().copied()).collect(),
                globals: copy.globals().map(Value::raw).zip(0..).collect(),
                files: &mut files,
                file_names,
                nested_calls,
            };
            for (function, id) in copy.functions().zip(ids).filter(|(_, id)| part.contains(id) || *id >= own) {
                interrupt::check()?;
                functions[id] = lowering.function(function);
            }
            if part.end == own {
                *globals = copy.globals().map(|global| lowering.global(global)).collect();
            }
        }
        Ok(program)
    }

    /// The positions of the functions in each part. There is at least one.
    fn parts(&self) -> Vec<Range<usize>> {
        let sizes: Vec<usize> = self.functions().map(|function| function.instructions().count()).collect();
        let most = PART_SIZE.max(sizes.iter().sum::<usize>() / MOST_PARTS);
        let (mut starts, mut size) = (vec![0], 0);
        for (position, own) in sizes.iter().enumerate() {
            if size >= most {
                starts.push(position);
                size = 0;
            }
            size += own;
        }
        starts.push(sizes.len());
        starts.windows(2).map(|ends| ends[0]..ends[1]).collect()
    }
}

/// Promotes the locals of a copy. That erases the difference between `f(g())` and `x = g(); f(x)`, which is given.
fn prepare(copy: &Module) -> Result<nested_calls::NestedCalls> {
    let nested_calls = nested_calls::find(copy);
    by_value::copy_parameters(copy);
    for function in copy.functions() {
        function.allow_passes();
        // SAFETY: the function is valid, and belongs to a copy into which no handle points.
        unsafe { rllvm_promote_brief_locals(function.raw()) };
    }
    interrupt::check()?;
    // mem2reg is the quicker way to promote the simple locals, which are most.
    // SAFETY: each body is valid. The verifier would object only to an alias of a function that has been left out.
    unsafe { copy.run_passes_unverified(None, "function(mem2reg,sroa<preserve-cfg>)") }?;
    fortran::open_descriptors(copy);
    Ok(nested_calls)
}

impl<'m> Lowering<'m> {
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
