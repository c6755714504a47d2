//! LLVM trusts debug information and loop hints. The code means the same without them, so damaged ones are dropped.

use crate::Module;
use crate::llvm_sys::debuginfo::{LLVMDebugMetadataVersion, LLVMGetModuleDebugMetadataVersion};
use crate::sys::{rllvm_drop_damaged_loop_nodes, rllvm_is_debug_info_sound};

/// For a module that has just been read.
pub(super) fn drop_damaged_metadata(module: &Module) {
    // SAFETY: the module is live, its flags have keys, and the shim checks the class of each node that it reads.
    let is_sound = unsafe {
        rllvm_drop_damaged_loop_nodes(module.raw());
        LLVMGetModuleDebugMetadataVersion(module.raw()) == LLVMDebugMetadataVersion()
            && rllvm_is_debug_info_sound(module.raw())
    };
    // The verifier comes last, because it never returns from a scope that is inside itself.
    if !is_sound || module.verify().is_err() {
        module.strip_debug_info();
    }
}
