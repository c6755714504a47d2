//! Runs the code generator in a child process, and gathers the frames that the shim reports.

use std::ffi::c_void;

use super::frame::{CallFrame, Frame, MachineBlock, StackObject};
use crate::codegen::target::TargetMachine;
use crate::core::value::Function;
use crate::ffi::to_text;
use crate::sys::{self, FrameSink, FrameSizes, Text, rllvm_record_frames};
use crate::{Error, ErrorKind, Module, Result};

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
        self.generate(module, || {
            let mut frames = Vec::new();
            // SAFETY: the module is a verified copy that holds `only`, and `frames` outlives the call.
            let has_frames = unsafe { rllvm_record_frames(self.raw(), module.raw(), only, sink(&raw mut frames)) };
            has_frames.then_some(frames).ok_or_else(|| Error::new(ErrorKind::Codegen, "the target has no stack frames"))
        })
    }
}

/// Callbacks that fill `frames`. The shim calls them one at a time, passing it back, and lends them each text.
fn sink(frames: *mut Vec<Frame>) -> FrameSink {
    type State = *mut c_void;

    unsafe fn owned(text: Text) -> String {
        // SAFETY: the text is copied while it is lent.
        to_text(unsafe { text.bytes() }).into_owned()
    }

    unsafe fn latest_frame<'a>(state: State) -> &'a mut Frame {
        // SAFETY: the state is `frames`, which nothing else uses meanwhile.
        unsafe { &mut *state.cast::<Vec<Frame>>() }.last_mut().expect("a function comes before its parts")
    }

    unsafe fn latest_block<'a>(state: State) -> &'a mut MachineBlock {
        // SAFETY: the state is `frames`.
        unsafe { latest_frame(state) }.blocks.last_mut().expect("a block comes before its parts")
    }

    unsafe extern "C" fn function(state: State, name: Text) {
        // SAFETY: the state is `frames`, and the name is lent.
        unsafe { (*state.cast::<Vec<Frame>>()).push(Frame { routine: owned(name), ..Frame::default() }) }
    }

    unsafe extern "C" fn block(state: State, name: Text, recorded: i64, returns: bool) {
        // SAFETY: the state is `frames`, and the name is lent.
        let (frame, name) = unsafe { (latest_frame(state), owned(name)) };
        frame.blocks.push(MachineBlock { name, recorded, returns, ..MachineBlock::default() });
    }

    unsafe extern "C" fn successor(state: State, position: usize) {
        // SAFETY: the state is `frames`.
        unsafe { latest_block(state) }.successors.push(position);
    }

    unsafe extern "C" fn call_frame(state: State, opens: bool, bytes: i64) {
        let step = if opens { CallFrame::Open(bytes) } else { CallFrame::Close(bytes) };
        // SAFETY: the state is `frames`.
        unsafe { latest_block(state) }.call_frames.push(step);
    }

    unsafe extern "C" fn sizes(state: State, sizes: FrameSizes) {
        // SAFETY: the state is `frames`.
        let frame = unsafe { latest_frame(state) };
        (frame.size, frame.local_area) = (sizes.size, sizes.local_area);
        (frame.call_frame, frame.realignment) = (sizes.call_frame, sizes.realignment);
    }

    unsafe extern "C" fn object(state: State, object: sys::StackObject) {
        let sys::StackObject { name, kind, size, offset, alignment } = object;
        // SAFETY: the state is `frames`, and the texts are lent.
        let (frame, name, kind) = unsafe { (latest_frame(state), owned(name), owned(kind)) };
        frame.objects.push(StackObject { name, kind, size, offset, alignment });
    }

    unsafe extern "C" fn callee(state: State, name: Text) {
        // SAFETY: the state is `frames`, and the name is lent.
        unsafe { latest_frame(state).callees.push(owned(name)) }
    }

    FrameSink {
        state: frames.cast(),
        function: Some(function),
        block: Some(block),
        successor: Some(successor),
        call_frame: Some(call_frame),
        sizes: Some(sizes),
        object: Some(object),
        callee: Some(callee),
    }
}
