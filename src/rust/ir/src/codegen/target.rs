//! Targets, and code generation for them. LLVM's code generators exit or crash on what they cannot compile, so they
//! run in a child process, which also leaves the caller's module as it was.

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::{Once, OnceLock};

use crate::child::{Budget, in_child};
use crate::core::value::Function;
use crate::ffi::{follow, take_buffer, take_message};
use crate::llvm_sys::LLVMAttributeFunctionIndex;
use crate::llvm_sys::core::*;
use crate::llvm_sys::target_machine::*;
use crate::{Error, ErrorKind, Module, Result};

unsafe extern "C" {
    fn rllvm_initialise_targets();
    fn rllvm_target_has_cpu(machine: LLVMTargetMachineRef, cpu: *const c_char) -> bool;
    fn rllvm_target_has_feature(machine: LLVMTargetMachineRef, name: *const c_char) -> bool;
}

/// Registers every target that LLVM has, with its assembly printer and parser.
pub fn initialise_targets() {
    static DONE: Once = Once::new();
    // SAFETY: `Once` keeps other threads out of LLVM's registry meanwhile.
    DONE.call_once(|| unsafe { rllvm_initialise_targets() });
}

/// The name and description of each of LLVM's code generators.
pub fn backends() -> Vec<(String, String)> {
    initialise_targets();
    // SAFETY: the registry and its strings last for ever.
    unsafe {
        let text = |text| CStr::from_ptr(text).to_string_lossy().into_owned();
        let all = follow(LLVMGetFirstTarget(), LLVMGetNextTarget);
        all.map(|backend| (text(LLVMGetTargetName(backend)), text(LLVMGetTargetDescription(backend)))).collect()
    }
}

pub(crate) fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Target, message)
}

pub(crate) fn c_text(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| failure("A target's description cannot contain a NUL."))
}

/// What to generate code for. An empty `cpu` leaves the choice to each function's attributes, or else to the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub triple: String,
    pub cpu: String,
    /// Such as `+avx2,-fma`.
    pub features: String,
    /// The code generator's optimisation level, from 0 to 3.
    pub level: i32,
}

impl Target {
    /// This machine, with everything that its processor can do.
    pub fn host(level: i32) -> Self {
        // Asking the processor is slow in a virtual machine.
        static HOST: OnceLock<Target> = OnceLock::new();
        // SAFETY: each string is ours to free.
        let host = HOST.get_or_init(|| unsafe {
            Self {
                triple: take_message(LLVMGetDefaultTargetTriple()),
                cpu: take_message(LLVMGetHostCPUName()),
                features: take_message(LLVMGetHostCPUFeatures()),
                level,
            }
        });
        Self { level, ..host.clone() }
    }

    /// `triple` defaults to the module's, and then to the host's. The `cpu` "native" is the host's.
    pub fn for_module(module: &Module, triple: Option<String>, cpu: Option<String>, level: i32) -> Self {
        let host = Self::host(level);
        let triple = triple.into_iter().chain([module.triple()]).find(|t| !t.is_empty()).unwrap_or(host.triple);
        match cpu.unwrap_or_default() {
            cpu if cpu == "native" => Self { triple, ..host },
            cpu => Self { triple, cpu, features: String::new(), level },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Assembly,
    Object,
}

/// Generates position-independent code, as R's shared libraries need.
pub struct TargetMachine {
    raw: LLVMTargetMachineRef,
    target: Target,
}

impl Drop for TargetMachine {
    fn drop(&mut self) {
        // SAFETY: the machine is ours alone.
        unsafe { LLVMDisposeTargetMachine(self.raw) }
    }
}

impl TargetMachine {
    pub fn new(target: Target) -> Result<Self> {
        initialise_targets();
        // LLVM only warns of an unknown cpu or feature, and exits on some combinations.
        let rehearse = || {
            Self::create(Target { cpu: String::new(), features: String::new(), ..target.clone() })?.check(&target)?;
            Self::create(target.clone()).map(|_| Vec::new())
        };
        Self::level(target.level)?;
        in_child(Budget { seconds: 10, bytes: 1 << 30 }, rehearse)?
            .map_err(|why| failure(format!("Cannot generate code for '{}': {why}.", target.triple)))?;
        Self::create(target)
    }

    pub fn host(level: i32) -> Result<Self> {
        Self::unchecked(Target::host(level))
    }

    /// For a cpu and features that LLVM itself has named.
    pub(crate) fn unchecked(target: Target) -> Result<Self> {
        initialise_targets();
        Self::create(target)
    }

    fn level(level: i32) -> Result<LLVMCodeGenOptLevel> {
        match level {
            0 => Ok(LLVMCodeGenOptLevel::LLVMCodeGenLevelNone),
            1 => Ok(LLVMCodeGenOptLevel::LLVMCodeGenLevelLess),
            2 => Ok(LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault),
            3 => Ok(LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive),
            _ => Err(Error::argument(format!("`level` must be 0, 1, 2 or 3, not {level}."))),
        }
    }

    fn create(mut target: Target) -> Result<Self> {
        let level = Self::level(target.level)?;
        let (cpu, features) = (c_text(&target.cpu)?, c_text(&target.features)?);
        // SAFETY: LLVM copies the strings that it is given, and those that it returns are ours to free.
        unsafe {
            target.triple = take_message(LLVMNormalizeTargetTriple(c_text(&target.triple)?.as_ptr()));
            let triple = c_text(&target.triple)?;
            let (mut backend, mut message) = (ptr::null_mut(), ptr::null_mut());
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut backend, &mut message) != 0 {
                LLVMDisposeMessage(message);
                return Err(failure("this LLVM has no such target"));
            }
            let (reloc, model) = (LLVMRelocMode::LLVMRelocPIC, LLVMCodeModel::LLVMCodeModelDefault);
            let raw =
                LLVMCreateTargetMachine(backend, triple.as_ptr(), cpu.as_ptr(), features.as_ptr(), level, reloc, model);
            if raw.is_null() {
                return Err(failure("the target has no code generator"));
            }
            LLVMSetTargetMachineAsmVerbosity(raw, 1);
            Ok(Self { raw, target })
        }
    }

    fn check(&self, target: &Target) -> Result<()> {
        // SAFETY: the machine is live, and the name outlives the call.
        if !target.cpu.is_empty() && !unsafe { rllvm_target_has_cpu(self.raw, c_text(&target.cpu)?.as_ptr()) } {
            return Err(failure(format!("it has no cpu '{}'", target.cpu)));
        }
        for feature in target.features.split(',').filter(|feature| !feature.is_empty()) {
            let name = c_text(feature.strip_prefix(['+', '-']).unwrap_or_default())?;
            // SAFETY: as above.
            if !unsafe { rllvm_target_has_feature(self.raw, name.as_ptr()) } {
                return Err(failure(format!("'{feature}' is not + or - and one of its features")));
            }
        }
        Ok(())
    }

    pub fn raw(&self) -> LLVMTargetMachineRef {
        self.raw
    }

    /// The caller must free the machine.
    pub(crate) fn into_raw(self) -> LLVMTargetMachineRef {
        let mut machine = std::mem::ManuallyDrop::new(self);
        // SAFETY: nothing reads the description again.
        unsafe { ptr::drop_in_place(&raw mut machine.target) };
        machine.raw
    }

    /// The name of its code generator, as in `backends`.
    pub fn backend(&self) -> String {
        // SAFETY: the machine is live, and the registry's strings last for ever.
        unsafe { CStr::from_ptr(LLVMGetTargetName(LLVMGetTargetMachineTarget(self.raw))) }.to_string_lossy().into()
    }

    /// With its triple normalised.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Gives `module` this machine's triple and data layout, and drops the attributes that would overrule the machine.
    pub fn retarget(&self, module: &Module) -> Result<()> {
        let old = module.triple();
        let foreign = !old.is_empty() && architecture(&old) != architecture(&self.target.triple);
        let overruled: &[&str] = if foreign || !self.target.features.is_empty() {
            &["target-cpu", "tune-cpu", "target-features"]
        } else if self.target.cpu.is_empty() {
            &[]
        } else {
            &["target-cpu", "tune-cpu"]
        };
        module.functions().for_each(|function| function.remove_string_attributes(overruled));
        module.set_triple(&self.target.triple)?;
        module.set_trusted_layout(&self.layout())
    }

    /// Runs `generate` in a child process, where `module` is a retargeted copy that it may ruin.
    pub(crate) fn generate(&self, module: &Module, generate: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        module.verify()?;
        let work = || {
            module.context.take_errors();
            self.retarget(module)?;
            let bytes = generate()?;
            match module.context.take_errors() {
                errors if errors.is_empty() => Ok(bytes),
                errors => Err(failure(errors)),
            }
        };
        in_child(Budget::for_module(module), work)?.map_err(|why| {
            let message = format!("Cannot generate code for '{}': {}", self.target.triple, why.trim_end());
            Error::new(ErrorKind::Codegen, message)
        })
    }

    pub fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>> {
        let kind = match output {
            Output::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            Output::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        self.generate(module, || {
            let (mut message, mut buffer) = (ptr::null_mut(), ptr::null_mut());
            // SAFETY: the module is a verified copy, and the message or the buffer is ours to free.
            unsafe {
                match LLVMTargetMachineEmitToMemoryBuffer(self.raw, module.raw(), kind, &mut message, &mut buffer) {
                    0 => Ok(take_buffer(buffer)),
                    _ => Err(failure(take_message(message))),
                }
            }
        })
    }
}

impl Module {
    /// Empty if the module names no target.
    pub fn triple(&self) -> String {
        // SAFETY: the module owns the NUL-terminated string.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw())) }.to_string_lossy().into_owned()
    }

    pub fn set_triple(&self, triple: &str) -> Result<()> {
        // SAFETY: the module is live, and LLVM copies the string.
        unsafe { LLVMSetTarget(self.raw(), c_text(triple)?.as_ptr()) };
        self.mark_edited();
        Ok(())
    }
}

impl Function<'_> {
    pub(crate) fn remove_string_attributes(self, keys: &[&str]) {
        for key in keys {
            let (key, length) = (key.as_ptr().cast(), key.len() as u32);
            // SAFETY: the function is live, and removing an absent attribute does nothing.
            unsafe { LLVMRemoveStringAttributeAtIndex(self.raw(), LLVMAttributeFunctionIndex, key, length) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn x86(features: &str) -> Result<TargetMachine> {
        let (triple, cpu) = ("x86_64-linux-gnu".into(), String::new());
        TargetMachine::new(Target { triple, cpu, features: features.into(), level: 2 })
    }

    #[test]
    fn an_object_file_comes_from_a_copy() {
        let module = Module::parse(b"define i32 @f() { ret i32 1 }", "m").unwrap();
        assert!(x86("+avx2,-fma").unwrap().emit(&module, Output::Object).unwrap().starts_with(b"\x7fELF"));
        assert!(!TargetMachine::host(0).unwrap().emit(&module, Output::Object).unwrap().is_empty());
        assert_eq!(module.triple(), "");
    }

    #[test]
    fn a_feature_must_be_known_and_signed() {
        for features in ["+nonsense", "avx2"] {
            assert!(x86(features).is_err_and(|e| e.kind == ErrorKind::Target && e.message.contains(features)));
        }
    }
}
