//! A function's stack frame.

use serde::{Deserialize, Serialize};

/// An instruction that opens or closes a call frame of so many bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum CallFrame {
    Open(i64),
    Close(i64),
}

/// A machine block just before prologue and epilogue insertion.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MachineBlock {
    /// That of the IR block it came from.
    pub name: String,
    /// The bytes of call frame that LLVM says are open on entry.
    pub recorded: i64,
    pub returns: bool,
    pub successors: Vec<usize>,
    pub call_frames: Vec<CallFrame>,
}

#[derive(Debug, Serialize, Deserialize)]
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

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    pub routine: String,
    pub blocks: Vec<MachineBlock>,
    /// What the prologue allocates.
    pub size: i64,
    /// Negative where the call itself pushes a return address.
    pub(super) local_area: i64,
    /// The largest call frame, unless `size` has room for it.
    pub(super) call_frame: i64,
    /// The alignment to which the prologue rounds the stack pointer, or 0.
    pub(super) realignment: i64,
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
