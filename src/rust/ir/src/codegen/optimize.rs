//! Optimising a module or one function in place, for the processor that will run it.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use crate::child::{Budget, in_child};
use crate::codegen::target::{Target, TargetMachine, architecture};
use crate::core::value::Function;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::*;
use crate::llvm_sys::{LLVMAttributeFunctionIndex as WHOLE, LLVMLinkage};
use crate::{Error, ErrorKind, Module, Result};

type Receiver = extern "C" fn(&mut Vec<Remark>, &[*const c_char; 6], u32, u32);

#[allow(improper_ctypes, reason = "the shim only hands the vector back")]
unsafe extern "C" {
    fn rllvm_start_remarks(context: LLVMContextRef, receive: Receiver, remarks: *mut c_void);
    fn rllvm_stop_remarks(context: LLVMContextRef);
    fn rllvm_is_debug_build(function: LLVMValueRef) -> bool;
}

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

extern "C" fn receive(remarks: &mut Vec<Remark>, texts: &[*const c_char; 6], line: u32, column: u32) {
    // SAFETY: the shim passes NUL-terminated strings.
    let texts = texts.map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned());
    let [routine, pass, kind, name, message, file] = texts;
    remarks.push(Remark { routine, pass, kind, name, message, file, line, column });
}

/// Gives `function` the attribute `name`, or takes it away, and tells whether it had it.
fn switch(function: Function, name: &str, on: bool) -> bool {
    // SAFETY: the function is live, and `name` is one of LLVM's attributes without a value.
    unsafe {
        let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
        let had = !LLVMGetEnumAttributeAtIndex(function.raw(), WHOLE, kind).is_null();
        if on {
            let attribute = LLVMCreateEnumAttribute(function.module().raw_context(), kind, 0);
            LLVMAddAttributeAtIndex(function.raw(), WHOLE, attribute);
        } else {
            LLVMRemoveEnumAttributeAtIndex(function.raw(), WHOLE, kind);
        }
        had
    }
}

/// Takes off the marks by which clang's `-O0` keeps passes away. Any other `noinline` is the user's own.
pub(crate) fn unlock(function: Function) {
    // SAFETY: the function is live.
    if switch(function, "optnone", false) || unsafe { rllvm_is_debug_build(function.raw()) } {
        switch(function, "noinline", false);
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
            attributes.push((other.handle(), name, switch(other, name, on)));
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
                switch(other, name, had);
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
            in_child(Budget::for_module(self), || run().map(|()| Vec::new()))?
                .map_err(|why| Error::new(ErrorKind::Pass, format!("Cannot run the passes: {}", why.trim_end())))?;
        }
        let mut remarks = Vec::new();
        if !want_remarks {
            return run().map(|()| remarks);
        }
        // SAFETY: nothing else touches `remarks` until the listener is gone.
        unsafe { rllvm_start_remarks(self.raw_context(), receive, ptr::from_mut(&mut remarks).cast()) };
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
