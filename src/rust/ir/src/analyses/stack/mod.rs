//! Stack frames as the code generator lays them out, and the depth of stack that calls add up to.

pub mod adjustment;
pub mod depth;
mod record;

use crate::codegen::target::TargetMachine;
use crate::core::value::Function;
use crate::ffi::take_buffer;
use crate::llvm_sys::prelude::*;
use crate::llvm_sys::target_machine::LLVMTargetMachineRef;
use crate::{Error, ErrorKind, Module, Result};

unsafe extern "C" {
    fn rllvm_record_frames(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        only: LLVMValueRef,
    ) -> LLVMMemoryBufferRef;
}

/// An instruction that opens or closes a call frame of so many bytes.
#[derive(Clone, Copy, Debug)]
pub enum CallFrame {
    Open(i64),
    Close(i64),
}

/// A machine block just before prologue and epilogue insertion.
#[derive(Debug, Default)]
pub struct MachineBlock {
    /// That of the IR block it came from.
    pub name: String,
    /// The bytes of call frame that LLVM says are open on entry.
    pub recorded: i64,
    pub returns: bool,
    pub successors: Vec<usize>,
    pub call_frames: Vec<CallFrame>,
}

#[derive(Debug)]
pub struct StackObject {
    pub name: String,
    pub kind: String,
    pub size: i64,
    /// From the stack pointer before the call.
    pub offset: i64,
    pub alignment: i64,
}

impl StackObject {
    /// Whether its size is known only at run time.
    pub fn is_dynamic(&self) -> bool {
        self.kind == "dynamic"
    }
}

#[derive(Debug, Default)]
pub struct Frame {
    pub routine: String,
    pub blocks: Vec<MachineBlock>,
    /// What the prologue allocates.
    pub size: i64,
    /// Negative where the call itself pushes a return address.
    local_area: i64,
    /// The largest call frame, unless `size` has room for it.
    call_frame: i64,
    /// The alignment to which the prologue rounds the stack pointer, or 0.
    realignment: i64,
    pub objects: Vec<StackObject>,
    /// One for each machine call, so `memcpy` and the like are included. Empty for a call through a pointer.
    pub callees: Vec<String>,
}

impl Frame {
    /// The most stack that one activation takes, without its callees and dynamic objects.
    pub fn footprint(&self) -> i64 {
        // A leaf may keep objects beyond the stack pointer, in the red zone.
        let lowest = self.objects.iter().filter(|o| !o.is_dynamic()).map(|o| -o.offset).max().unwrap_or(0);
        let parts = [self.size, -self.local_area.min(0), self.call_frame];
        parts.into_iter().fold(0, i64::saturating_add).max(lowest).saturating_add(self.realignment)
    }

    pub fn is_dynamic(&self) -> bool {
        self.objects.iter().any(StackObject::is_dynamic)
    }
}

impl TargetMachine {
    /// The frame of each function that the module defines.
    pub fn frames(&self, module: &Module) -> Result<Vec<Frame>> {
        self.record_frames(module, None)
    }

    pub fn frame(&self, function: Function) -> Result<Frame> {
        let name = function.name();
        if function.is_declaration() {
            return Err(Error::argument(format!("`{name}` is only declared, so it has no stack frame.")));
        }
        // A target may add functions of its own.
        let frames = self.record_frames(function.module(), Some(function))?;
        let own = frames.into_iter().find(|frame| name.is_empty() || frame.routine == name);
        own.ok_or_else(|| Error::new(ErrorKind::Codegen, format!("The target generates no code for `{name}`.")))
    }

    fn record_frames(&self, module: &Module, only: Option<Function>) -> Result<Vec<Frame>> {
        let only = only.map_or(std::ptr::null_mut(), |function| function.raw());
        let bytes = self.generate(module, || {
            // SAFETY: the module is a verified copy that holds `only`, and the buffer is ours to free.
            unsafe {
                let buffer = rllvm_record_frames(self.raw(), module.raw(), only);
                let bytes = (!buffer.is_null()).then(|| take_buffer(buffer));
                bytes.ok_or_else(|| Error::new(ErrorKind::Codegen, "the target has no stack frames"))
            }
        })?;
        record::read(&bytes).ok_or_else(|| Error::new(ErrorKind::Internal, "The record of stack frames is damaged."))
    }
}
