//! Targets, and code generation for them. LLVM's code generators exit or crash on what they cannot compile, so they
//! run in a child process, which also leaves the caller's module as it was.

use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;
use std::sync::{Once, OnceLock};

use inkwell::OptimizationLevel;
pub use inkwell::targets::FileType as Output;
use inkwell::targets::{CodeModel, RelocMode, Target as Backend, TargetMachine as Machine, TargetTriple};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::child::{Budget, in_child};
use crate::llvm_sys::target_machine::LLVMTargetMachineRef;
use crate::sys::{rllvm_initialize_targets, rllvm_target_has_cpu, rllvm_target_has_feature};
use crate::{Error, ErrorKind, Module, Result};

/// Registers every target that LLVM has, with its assembly printer and parser.
pub fn initialize_targets() {
    static DONE: Once = Once::new();
    // SAFETY: `Once` keeps other threads out of LLVM's registry meanwhile.
    DONE.call_once(|| unsafe { rllvm_initialize_targets() });
}

/// The name and description of each of LLVM's code generators.
pub fn backends() -> Vec<(String, String)> {
    initialize_targets();
    let all = std::iter::successors(Backend::get_first(), Backend::get_next);
    all.map(|backend| (text(backend.get_name()), text(backend.get_description()))).collect()
}

fn text(text: &CStr) -> String {
    text.to_string_lossy().into_owned()
}

pub(crate) fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Target, message)
}

fn c_text(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| failure("A target's description cannot contain a NUL."))
}

/// inkwell would cut the text at a NUL.
pub(super) fn without_nul(text: &str) -> Result<&str> {
    c_text(text).map(|_| text)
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
        let host = HOST.get_or_init(|| Self {
            triple: text(Machine::get_default_triple().as_str()),
            cpu: text(&Machine::get_host_cpu_name()),
            features: text(&Machine::get_host_cpu_features()),
            level,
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

/// Generates position-independent code, as R's shared libraries need.
pub struct TargetMachine {
    inner: Machine,
    target: Target,
}

impl TargetMachine {
    pub fn new(target: Target) -> Result<Self> {
        initialize_targets();
        // LLVM only warns of an unknown cpu or feature, and exits on some combinations.
        let rehearse = || {
            Self::create(Target { cpu: String::new(), features: String::new(), ..target.clone() })?.check(&target)?;
            Self::create(target.clone()).map(drop)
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
        initialize_targets();
        Self::create(target)
    }

    fn level(level: i32) -> Result<OptimizationLevel> {
        match level {
            0 => Ok(OptimizationLevel::None),
            1 => Ok(OptimizationLevel::Less),
            2 => Ok(OptimizationLevel::Default),
            3 => Ok(OptimizationLevel::Aggressive),
            _ => Err(Error::argument(format!("`level` must be 0, 1, 2 or 3, not {level}."))),
        }
    }

    fn create(mut target: Target) -> Result<Self> {
        let level = Self::level(target.level)?;
        let (cpu, features) = (without_nul(&target.cpu)?, without_nul(&target.features)?);
        let triple = Machine::normalize_triple(&TargetTriple::create(without_nul(&target.triple)?));
        let backend = Backend::from_triple(&triple).map_err(|_| failure("this LLVM has no such target"))?;
        let inner = backend
            .create_target_machine(&triple, cpu, features, level, RelocMode::PIC, CodeModel::Default)
            .ok_or_else(|| failure("the target has no code generator"))?;
        inner.set_asm_verbosity(true);
        target.triple = text(triple.as_str());
        Ok(Self { inner, target })
    }

    fn check(&self, target: &Target) -> Result<()> {
        // SAFETY: the machine is live, and the name outlives the call.
        if !target.cpu.is_empty() && !unsafe { rllvm_target_has_cpu(self.raw(), c_text(&target.cpu)?.as_ptr()) } {
            return Err(failure(format!("it has no cpu '{}'", target.cpu)));
        }
        for feature in target.features.split(',').filter(|feature| !feature.is_empty()) {
            let name = c_text(feature.strip_prefix(['+', '-']).unwrap_or_default())?;
            // SAFETY: as above.
            if !unsafe { rllvm_target_has_feature(self.raw(), name.as_ptr()) } {
                return Err(failure(format!("'{feature}' is not + or - and one of its features")));
            }
        }
        Ok(())
    }

    pub fn raw(&self) -> LLVMTargetMachineRef {
        self.inner.as_mut_ptr()
    }

    /// The caller must free the machine.
    pub(crate) fn into_raw(self) -> LLVMTargetMachineRef {
        ManuallyDrop::new(self.inner).as_mut_ptr()
    }

    /// The name of its code generator, as in `backends`.
    pub fn backend(&self) -> String {
        text(self.inner.get_target().get_name())
    }

    pub fn layout(&self) -> String {
        text(self.inner.get_target_data().get_data_layout().as_str())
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
    pub(crate) fn generate<T: Serialize + DeserializeOwned>(
        &self,
        module: &Module,
        generate: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        module.verify()?;
        let work = || {
            module.context.take_errors();
            self.retarget(module)?;
            let generated = generate()?;
            match module.context.take_errors() {
                errors if errors.is_empty() => Ok(generated),
                errors => Err(failure(errors)),
            }
        };
        in_child(Budget::for_module(module), work)?.map_err(|why| {
            let message = format!("Cannot generate code for '{}': {}", self.target.triple, why.trim_end());
            Error::new(ErrorKind::Codegen, message)
        })
    }

    pub fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>> {
        self.generate(module, || self.emit_here(module, output)).map(ByteBuf::into_vec)
    }

    /// Generates code in this process, from a valid module that has the machine's data layout, and ruins the module.
    pub(crate) fn emit_here(&self, module: &Module, output: Output) -> Result<ByteBuf> {
        let code = self.inner.write_to_memory_buffer(module.inkwell(), output);
        let code = code.map_err(|why| Error::new(ErrorKind::Codegen, text(&why)))?;
        Ok(ByteBuf::from(code.as_slice()))
    }
}

impl Module {
    /// Empty if the module names no target.
    pub fn triple(&self) -> String {
        text(self.inkwell().get_triple().as_str())
    }

    pub fn set_triple(&self, triple: &str) -> Result<()> {
        self.inkwell().set_triple(&TargetTriple::create(without_nul(triple)?));
        self.mark_edited();
        Ok(())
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
