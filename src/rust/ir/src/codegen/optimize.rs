//! Optimising a module or one function in place, for the processor that will run it.

use std::ffi::c_void;
use std::ptr;

use crate::child::{Budget, in_child};
use crate::codegen::target::{Target, TargetMachine, architecture};
use crate::core::value::Function;
use crate::llvm_sys::LLVMLinkage;
use crate::llvm_sys::core::*;
use crate::sys::{self, rllvm_is_debug_build, rllvm_start_remarks, rllvm_stop_remarks};
use crate::{Error, ErrorKind, Module, Result};

/// What a pass did, or why it did not. Without debug information, `file` is empty and `line` is 0.
pub struct Remark {
    pub routine: String,
    pub pass: String,
    pub kind: String,
    pub name: String,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// # Safety
/// `remarks` points to a `Vec<Remark>` that nobody else is using.
unsafe extern "C" fn receive(remarks: *mut c_void, remark: sys::Remark) {
    let sys::Remark { routine, pass, kind, name, message, file, line, column } = remark;
    // SAFETY: the caller's promise, and the shim lends the texts.
    unsafe {
        let [routine, pass, kind, name, message, file] =
            [routine, pass, kind, name, message, file].map(|text| String::from_utf8_lossy(text.bytes()).into_owned());
        (*remarks.cast::<Vec<Remark>>()).push(Remark { routine, pass, kind, name, message, file, line, column });
    }
}

/// Takes off the marks by which clang's `-O0` keeps passes away. Any other `noinline` is the user's own.
pub(crate) fn unlock(function: Function) {
    // SAFETY: the function is live.
    if function.allow_passes() || unsafe { rllvm_is_debug_build(function.raw()) } {
        function.switch_attribute("noinline", false);
    }
}

/// A linkage with the same meaning under which no pass may delete the symbol or change its type.
fn undeletable_linkage(linkage: LLVMLinkage) -> Option<LLVMLinkage> {
    use LLVMLinkage::*;
    match linkage {
        LLVMInternalLinkage | LLVMPrivateLinkage => Some(LLVMExternalLinkage),
        LLVMLinkOnceAnyLinkage => Some(LLVMWeakAnyLinkage),
        LLVMLinkOnceODRLinkage | LLVMAvailableExternallyLinkage => Some(LLVMWeakODRLinkage),
        _ => None,
    }
}

/// Runs `work` while every other definition is closed to passes, so that a module's pipeline serves one function.
fn with_others_closed<T>(function: Function, work: impl FnOnce() -> T) -> T {
    let module = function.module();
    let (mut linkages, mut attributes) = (Vec::new(), Vec::new());
    for symbol in module.symbols() {
        // SAFETY: the symbol is live, and only definitions have the linkages that are replaced.
        unsafe {
            let linkage = LLVMGetLinkage(symbol.raw());
            if let Some(kept) = undeletable_linkage(linkage) {
                LLVMSetLinkage(symbol.raw(), kept);
                linkages.push((symbol.handle(), linkage));
            }
        }
    }
    for other in module.functions().filter(|other| other.raw() != function.raw() && !other.is_declaration()) {
        for (name, on) in
            [("optnone", true), ("noinline", true), ("alwaysinline", false), ("optsize", false), ("minsize", false)]
        {
            attributes.push((other.handle(), name, other.switch_attribute(name, on)));
        }
    }
    let result = work();
    // SAFETY: the handles are this module's, and each symbol gets back the linkage that it had.
    unsafe {
        for (handle, linkage) in linkages {
            if let Some(symbol) = module.resolve(handle) {
                LLVMSetLinkage(symbol.raw(), linkage);
            }
        }
        for (handle, name, had) in attributes {
            if let Some(other) = module.resolve(handle).and_then(|value| value.cast()) {
                Function::switch_attribute(other, name, had);
            }
        }
    }
    result
}

impl Module {
    /// Runs `pipeline` on the whole module, or on `only` one of its functions.
    pub fn optimize(&self, only: Option<Function>, pipeline: &str, want_remarks: bool) -> Result<Vec<Remark>> {
        self.verify()?;
        let target = Target::for_module(self, None, Some("native".into()), 2);
        let native = architecture(&target.triple) == architecture(&Target::host(2).triple);
        // Passes can do without a cost model, so a target that this LLVM lacks is no obstacle.
        let machine = match native {
            true => Some(TargetMachine::unchecked(target)?),
            false => TargetMachine::new(Target::for_module(self, None, None, 2)).ok(),
        };
        let run = || {
            if let Some(machine) = &machine {
                self.default_to(machine)?;
            }
            for function in only.map_or_else(|| self.functions().collect(), |function| vec![function]) {
                unlock(function);
                if native {
                    function.remove_string_attributes(&["target-cpu", "tune-cpu"]);
                }
            }
            let passes = || self.run_passes_for(machine.as_ref(), pipeline);
            only.map_or_else(passes, |function| with_others_closed(function, passes))
        };
        // A pass that is out of place exits, as `loop(licm)` does, and a misspelt one must leave the module alone.
        let standard = ["0", "1", "2", "3", "s", "z"].iter().any(|level| pipeline == format!("default<O{level}>"));
        if !(standard && native) {
            in_child(Budget::for_module(self), run)?
                .map_err(|why| Error::new(ErrorKind::Pass, format!("Cannot run the passes: {}", why.trim_end())))?;
        }
        let mut remarks = Vec::new();
        if !want_remarks {
            return run().map(|()| remarks);
        }
        // SAFETY: nothing else touches `remarks` until the listener is gone.
        unsafe { rllvm_start_remarks(self.raw_context(), Some(receive), ptr::from_mut(&mut remarks).cast()) };
        let outcome = run();
        // SAFETY: the context's handler is the listener.
        unsafe { rllvm_stop_remarks(self.raw_context()) };
        outcome.map(|()| remarks)
    }

    /// Passes fold sizes and offsets, so a module must first settle on a target and a layout.
    fn default_to(&self, machine: &TargetMachine) -> Result<()> {
        if self.triple().is_empty() {
            self.set_triple(&machine.target().triple)?;
        }
        if self.layout().is_empty() {
            self.set_trusted_layout(&machine.layout())?;
        }
        Ok(())
    }
}
